package costmodel

import (
	"math"

	"github.com/rdbcost/rdbcost/keyspace"
)

// The packed formats:
//
//	listpack  [bytes 4][count 2]          [tag, data, length backwards]...  [end 1]
//	ziplist   [bytes 4][tail 4][count 2]  [previous length, tag, data]...   [end 1]
//	intset    [width 4][count 4]          [2, 4 or 8 bytes]...
const (
	// ListpackOverhead is the size of an empty listpack.
	ListpackOverhead = 7
	ziplistOverhead  = 11
	intsetOverhead   = 8
	// entryFraming is the least that an entry spends on its tag and a length.
	entryFraming = 2
	// largestPacked is the size past which a server packs nothing, whatever its limits.
	largestPacked = 1 << 30
)

// ListpackEntrySize is the bytes that a text takes in a listpack.
func ListpackEntrySize(text keyspace.Text) int64 {
	if text.IsInt {
		return listpackIntSize(text.Int)
	}
	switch n := text.Len; {
	case n < 1<<6:
		return 1 + n + 1
	case n < 1<<12:
		return withBackLength(2 + n)
	default:
		return withBackLength(5 + n)
	}
}

func withBackLength(n int64) int64 {
	switch {
	case n < 1<<7:
		return n + 1
	case n < 1<<14-1:
		return n + 2
	case n < 1<<21-1:
		return n + 3
	case n < 1<<28-1:
		return n + 4
	}
	return n + 5
}

// fillsBackLength reports whether n is the most that two, three or four bytes of a
// backward length can hold. Older releases spend one more on it.
func fillsBackLength(n int64) bool { return n == 1<<14-1 || n == 1<<21-1 || n == 1<<28-1 }

func listpackIntSize(n int64) int64 {
	switch {
	case uint64(n) < 1<<7:
		return 2
	case fitsBits(n, 13):
		return 3
	}
	return entryFraming + intBytes(n)
}

func fitsBits(n int64, bits uint) bool { return uint64(n+1<<(bits-1)) < 1<<bits }

// intBytes is the least of 2, 3, 4 and 8 bytes that holds n.
func intBytes(n int64) int64 {
	switch {
	case fitsBits(n, 16):
		return 2
	case fitsBits(n, 24):
		return 3
	case fitsBits(n, 32):
		return 4
	}
	return 8
}

// ziplistEntrySize is the bytes that a text takes after an entry of the previous size.
func ziplistEntrySize(text keyspace.Text, previous int64) int64 {
	size := ziplistPreviousSize(previous)
	switch {
	case !text.IsInt:
		return size + ziplistTagSize(text.Len) + text.Len
	case uint64(text.Int) <= 12:
		return size + 1
	case fitsBits(text.Int, 8):
		return size + 2
	}
	return size + 1 + intBytes(text.Int)
}

func ziplistPreviousSize(previous int64) int64 {
	if previous < 254 {
		return 1
	}
	return 5
}

func ziplistTagSize(length int64) int64 {
	switch {
	case length < 1<<6:
		return 1
	case length < 1<<14:
		return 2
	}
	return 5
}

// packer measures a listpack or ziplist as entries are appended.
type packer struct {
	format                   keyspace.Encoding
	fullBackLength           bool
	bytes, entries, previous int64
}

func (p *profile) newPacker(format keyspace.Encoding) packer {
	return packer{format: format, fullBackLength: p.fullBackLength, bytes: overheadOf(format)}
}

func (p *packer) append(text keyspace.Text) {
	if p.format == keyspace.Ziplist {
		p.previous = ziplistEntrySize(text, p.previous)
		p.bytes += p.previous
	} else {
		p.bytes += ListpackEntrySize(text)
		if text.Len >= 1<<12 && p.fullBackLength && fillsBackLength(5+text.Len) {
			p.bytes--
		}
	}
	p.entries++
}

func (p *packer) block() keyspace.Block {
	return keyspace.Block{Format: p.format, Bytes: p.bytes, Entries: p.entries, Count: p.entries}
}

func overheadOf(format keyspace.Encoding) int64 {
	if format == keyspace.Ziplist {
		return ziplistOverhead
	}
	return ListpackOverhead
}

func intsetBlock(count, least, greatest int64) keyspace.Block {
	width := int64(8)
	if least >= math.MinInt16 && greatest <= math.MaxInt16 {
		width = 2
	} else if least >= math.MinInt32 && greatest <= math.MaxInt32 {
		width = 4
	}
	return keyspace.Block{Format: keyspace.Intset, Bytes: intsetOverhead + count*width, Entries: count, Count: count}
}

// payloadOf is the data in a block: its bytes less its header and framing.
func payloadOf(b *keyspace.Block) int64 {
	switch b.Format {
	case keyspace.Raw:
		return b.Bytes
	case keyspace.Intset:
		return max(b.Bytes-intsetOverhead, 0)
	}
	return max(b.Bytes-overheadOf(b.Format)-entryFraming*b.Entries, 0)
}

// block books a packed block that is one allocation of its own size.
func (t *tally) block(label string, b *keyspace.Block, c charge) {
	t.add(label, Structure, 1, b.Bytes, c)
	t.move(Structure, Payload, payloadOf(b))
}
