package rdbparse

import (
	"encoding/binary"
	"strconv"

	"github.com/rdbcost/rdbcost/internal/lzf"
	"github.com/rdbcost/rdbcost/keyspace"
)

// A length, and a string, which starts like one:
//
//	00LLLLLL                     6 bits
//	01LLLLLL LLLLLLLL            14 bits, big-endian
//	0x80, 0x81                   32 or 64 bits follow, big-endian
//	0xC0, 0xC1, 0xC2             strings only: an integer of 1, 2 or 4 bytes, little-endian
//	0xC3 <stored> <size> <LZF>   strings only
//
// So 02 'h' 'i' is "hi", and C1 39 30 is "12345".
const (
	length14  = 0x40
	length32  = 0x80
	length64  = 0x81
	string8   = 0xC0
	string32  = 0xC2
	stringLZF = 0xC3
)

const (
	// maxCount bounds each declared size and count, so that sums cannot overflow.
	maxCount = 1 << 40
	// maxNameBytes bounds the strings that are kept whole.
	maxNameBytes = 4 << 20
)

func (c *cursor) length() uint64 { return c.lengthFrom(c.byte()) }

func (c *cursor) lengthFrom(first byte) uint64 {
	switch {
	case first < length14:
		return uint64(first)
	case first < length32:
		return uint64(first-length14)<<8 | uint64(c.byte())
	case first == length32:
		return uint64(binary.BigEndian.Uint32(c.fixed(4)))
	case first == length64:
		return binary.BigEndian.Uint64(c.fixed(8))
	}
	c.failf("0x%02x does not start a length", first)
	return 0
}

// count reads a length that is a size or a number of items.
func (c *cursor) count() int64 { return c.bounded(c.length()) }

func (c *cursor) bounded(n uint64) int64 {
	if n > maxCount {
		c.failf("a length of %d is beyond the limit of 2^40", n)
		return 0
	}
	return int64(n)
}

func (c *cursor) skipLengths(n int64) {
	for ; n > 0 && c.err == nil; n-- {
		c.length()
	}
}

// span is a string whose stored bytes come next.
type span struct {
	size    int64 // of the text
	stored  int64
	integer int64
	form    form
}

type form uint8

const (
	plain form = iota
	integer
	compressed
)

func (c *cursor) span() span {
	switch first := c.byte(); {
	case string8 <= first && first <= string32:
		n := c.signed(1 << (first - string8))
		return span{size: keyspace.IntText(n).Len, integer: n, form: integer}
	case first == stringLZF:
		stored, size := c.count(), c.count()
		if size > stored*lzf.MaxRatio || stored > 2*size {
			c.failf("%d bytes of LZF cannot hold a string of %d", stored, size)
			return span{}
		}
		return span{size: size, stored: stored, form: compressed}
	default:
		size := c.bounded(c.lengthFrom(first))
		return span{size: size, stored: size}
	}
}

// skipString returns the size of the text.
func (c *cursor) skipString() int64 {
	s := c.span()
	c.skip(s.stored)
	return s.size
}

// skipStrings skips n strings that are each followed by tail more bytes.
func (c *cursor) skipStrings(n int64, tail int) {
	for n > 0 && c.err == nil {
		buf, pos := c.buf, c.pos
		for ; n > 0 && pos+length14+tail <= len(buf); n-- {
			if first := buf[pos]; first < length14 {
				pos += 1 + int(first) + tail
			} else if first-string8 <= string32-string8 {
				pos += 1 + 1<<(first&3) + tail
			} else {
				break
			}
		}
		if c.pos = pos; n > 0 {
			c.skip(c.span().stored + int64(tail))
			n--
		}
	}
}

// head returns up to limit bytes of the text of s, until the next read. It
// leaves the cursor where it is.
func (d *decoder) head(s span, limit int) []byte {
	n := int(min(s.size, int64(limit)))
	switch s.form {
	case integer:
		return strconv.AppendInt(d.digits[:0], s.integer, 10)[:n]
	case compressed:
		stored := int(min(s.stored, int64(lzf.InputFor(n))))
		if !d.need(stored) {
			return nil
		}
		text, err := d.lzf.Prefix(d.buf[d.pos:d.pos+stored], n)
		if err != nil {
			d.fail(err)
		}
		return text
	}
	if !d.need(n) {
		return nil
	}
	return d.buf[d.pos : d.pos+n]
}

// appendString reads a string, and appends up to limit bytes of it to dst.
func (d *decoder) appendString(dst []byte, limit int) []byte {
	s := d.span()
	dst = append(dst, d.head(s, limit)...)
	d.skip(s.stored)
	return dst
}

// nameSpan starts on a string that is wanted whole.
func (c *cursor) nameSpan() span {
	s := c.span()
	if s.size > maxNameBytes {
		c.failf("a name of %d bytes is beyond the limit of %d MiB", s.size, maxNameBytes>>20)
		return span{}
	}
	return s
}

func (d *decoder) appendName(dst []byte) []byte {
	s := d.nameSpan()
	dst = append(dst, d.head(s, maxNameBytes)...)
	d.skip(s.stored)
	return dst
}

// text reads a string and describes it in t.
func (d *decoder) text(t *keyspace.Text) {
	if rest := d.buf[d.pos:]; len(rest) >= length14 && rest[0] < length14 {
		size := int(rest[0])
		d.pos += 1 + size
		setText(t, rest[1:1+size])
		return
	}
	d.describe(t, d.span())
}

// describe reads the rest of s.
func (d *decoder) describe(t *keyspace.Text, s span) {
	if s.form != integer && s.size <= int64(keyspace.MaxIntLen) {
		setText(t, d.head(s, keyspace.MaxIntLen))
	} else {
		t.Len, t.Int, t.IsInt = s.size, s.integer, s.form == integer
	}
	d.skip(s.stored)
}

func setText(t *keyspace.Text, text []byte) {
	if len(text) > 0 && text[0] <= '9' {
		t.Int, t.IsInt = keyspace.ParseInt(text)
	} else {
		t.Int, t.IsInt = 0, false
	}
	t.Len = int64(len(text))
}
