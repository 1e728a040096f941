package rdbparse

import (
	"encoding/binary"
	"math/bits"

	"github.com/rdbcost/rdbcost/keyspace"
)

const (
	endMark = 0xFF
	// uncounted stands for a count that has outgrown its place in the header.
	uncounted = -1
	// maxEntryHead is as much of an entry as a score or a preview needs.
	maxEntryHead = 512
)

// The headers, little-endian, with their sizes in bytes:
//
//	listpack   size 4, entries 2
//	ziplist    size 4, offset of the last entry 4, entries 2
//	zipmap     pairs 1
//	intset     width 4, entries 4
//
// All but the intset close with endMark.
func headerBytes(format keyspace.Encoding) int {
	if format == keyspace.Listpack {
		return 6
	}
	return 10
}

// header starts on a block of size bytes and returns its number of entries.
func (p *packed) header(format keyspace.Encoding, size int64) int64 {
	p.format, p.size = format, size
	if format == keyspace.Zipmap {
		pairs := int64(p.byte())
		if pairs >= zipmapBig {
			return uncounted
		}
		return p.fitting(2*pairs, 3*pairs)
	}
	declared := int64(binary.LittleEndian.Uint32(p.fixed(4)))
	if format == keyspace.Intset {
		entries := int64(binary.LittleEndian.Uint32(p.fixed(4)))
		if p.width = int(declared); declared != 2 && declared != 4 && declared != 8 || 8+declared*entries != size {
			p.failf("%d integers of %d bytes do not make %d bytes", entries, declared, size)
		}
		return entries
	}
	if format == keyspace.Ziplist {
		p.skip(4)
	}
	entries := int64(binary.LittleEndian.Uint16(p.fixed(2)))
	switch {
	case declared != size:
		p.failf("it claims %d bytes and has %d", declared, size)
	case entries == 0xFFFF:
		return uncounted
	}
	return p.fitting(entries, 2*entries)
}

// fitting checks that the least bytes that the entries need fit between the header and the end mark.
func (p *packed) fitting(entries, least int64) int64 {
	if p.offset()+least+1 > p.size {
		p.failf("%d entries do not fit in %d bytes", entries, p.size)
	}
	return entries
}

func (p *packed) atEnd() bool { return !p.need(1) || p.buf[p.pos] == endMark }

// A listpack entry is one of these, then its own size in 1 to 5 bytes:
//
//	0IIIIIII                     an integer of 7 bits
//	10LLLLLL <text>
//	110IIIII IIIIIIII            an integer of 13 bits, signed
//	1110LLLL LLLLLLLL <text>
//	0xF0 <4-byte length> <text>
//	0xF1 to 0xF4                 an integer of 2, 3, 4 or 8 bytes follows
//
// So 82 'h' 'i' 03 is "hi", and 07 01 is 7.
const (
	listpackText6  = 0x80
	listpackInt13  = 0xC0
	listpackText12 = 0xE0
	listpackText32 = 0xF0
	listpackInt16  = 0xF1
	listpackInt32  = 0xF3
	listpackInt64  = 0xF4
)

// next describes the next entry in t. Unless that is an integer, it returns
// the text, or the first maxEntryHead bytes of it, until the next read.
func (p *packed) next(t *keyspace.Text) []byte {
	if rest := p.buf[p.pos:]; p.format == keyspace.Listpack && len(rest) >= 2 {
		first := int(rest[0])
		if size := first - listpackText6; uint(size) < listpackInt13-listpackText6 && size+2 <= len(rest) {
			p.pos += size + 2
			setText(t, rest[1:1+size])
			return rest[1 : 1+size]
		}
		if first < listpackText6 {
			p.pos += 2
			setInt(t, int64(first))
			return nil
		}
	}
	switch p.format {
	case keyspace.Listpack:
		return p.listpackEntry(t)
	case keyspace.Ziplist:
		return p.ziplistEntry(t)
	case keyspace.Zipmap:
		return p.zipmapEntry(t)
	}
	setInt(t, p.signed(p.width))
	return nil
}

func setInt(t *keyspace.Text, n int64) {
	t.Len, t.Int, t.IsInt = keyspace.IntText(n).Len, n, true
}

func (p *packed) listpackEntry(t *keyspace.Text) []byte {
	var size, header int64
	switch first := p.byte(); {
	case first < listpackText6:
		return p.listpackInt(t, int64(first))
	case first < listpackInt13:
		size, header = int64(first-listpackText6), 1
	case first < listpackText12:
		return p.listpackInt(t, (int64(first)<<8|int64(p.byte()))<<51>>51)
	case first < listpackText32:
		size, header = int64(first-listpackText12)<<8|int64(p.byte()), 2
	case first == listpackText32:
		size, header = int64(binary.LittleEndian.Uint32(p.fixed(4))), 5
	case first <= listpackInt32:
		return p.listpackInt(t, p.signed(int(first-listpackInt16)+2))
	case first == listpackInt64:
		return p.listpackInt(t, p.signed(8))
	default:
		p.failf("0x%02x does not start an entry", first)
	}
	tail := backLengthBytes(header + size)
	if backLengthBytes(header+size+1) == tail {
		return p.entryText(t, size, tail)
	}
	// Before Redis 8.8 and Valkey 9.1, a size that just fits, such as 16,383, has a zero in front.
	p.first = append(p.first[:0], p.entryText(t, size, 0)...)
	if p.byte() != 0 {
		tail--
	}
	p.skip(tail)
	return p.first
}

func (p *packed) listpackInt(t *keyspace.Text, n int64) []byte {
	setInt(t, n)
	p.skip(1)
	return nil
}

// backLengthBytes is the room that an entry's size takes at seven bits a byte.
func backLengthBytes(size int64) int64 { return int64(uint(bits.Len64(uint64(size))+6) / 7) }

// A ziplist entry is the previous entry's size (one byte, or 0xFE and four), then:
//
//	00LLLLLL <text>
//	01LLLLLL LLLLLLLL <text>
//	0x80 <4-byte length, big-endian> <text>
//	0xFE, 0xC0, 0xF0, 0xD0, 0xE0     an integer of 1, 2, 3, 4 or 8 bytes follows
//	0xF1 to 0xFD                     the integers 0 to 12
//
// So 00 02 'h' 'i' 04 F8 is "hi", then 7.
func (p *packed) ziplistEntry(t *keyspace.Text) []byte {
	switch p.byte() {
	case 0xFE:
		p.skip(4)
	case endMark:
		p.failf("0x%02x does not start an entry", endMark)
	}
	switch first := p.byte(); {
	case first <= length32:
		return p.entryText(t, int64(p.lengthFrom(first)), 0)
	case 0xF1 <= first && first <= 0xFD:
		setInt(t, int64(first-0xF1))
	case ziplistWidths[first] != 0:
		setInt(t, p.signed(int(ziplistWidths[first])))
	default:
		p.failf("0x%02x is no kind of entry", first)
	}
	return nil
}

var ziplistWidths = [256]uint8{0xFE: 1, 0xC0: 2, 0xF0: 3, 0xD0: 4, 0xE0: 8}

// zipmapBig as a length says that the real one follows in four bytes.
const zipmapBig = 254

// A zipmap pair is <length> <field> <length> <unused> <value> <unused bytes>.
//
// So 01 'f' 02 00 'h' 'i' maps "f" to "hi".
func (p *packed) zipmapEntry(t *keyspace.Text) []byte {
	size, unused := int64(p.byte()), int64(0)
	switch size {
	case zipmapBig:
		size = int64(binary.LittleEndian.Uint32(p.fixed(4)))
	case endMark:
		p.failf("0x%02x does not start an entry", endMark)
	}
	if p.atValue {
		unused = int64(p.byte())
	}
	p.atValue = !p.atValue
	return p.entryText(t, size, unused)
}

// entryText reads size bytes of text and skips the tail bytes after them.
func (p *packed) entryText(t *keyspace.Text, size, tail int64) []byte {
	text := p.peek(int(min(size, maxEntryHead)))
	if size+tail > int64(len(p.buf)-p.pos) {
		p.first = append(p.first[:0], text...)
		text = p.first
	}
	setText(t, text)
	t.Len = size
	p.skip(size + tail)
	return text
}
