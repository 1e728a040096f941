package rdbparse

import (
	"errors"
	"fmt"
	"io"

	"github.com/rdbcost/rdbcost/internal/lzf"
	"github.com/rdbcost/rdbcost/keyspace"
)

const (
	// maxWholeBytes is the largest packed block that is expanded in one piece.
	maxWholeBytes = 1 << 20
	// maxUncountedBytes bounds a block whose header has no count, since that
	// is held whole to be read twice. Servers pack at most this much.
	maxUncountedBytes = 1 << 30
)

// packed reads the entries inside one string: a listpack, ziplist, zipmap or intset.
type packed struct {
	cursor
	format keyspace.Encoding
	size   int64
	// width is the size of an intset's integers.
	width int
	// atValue says that a zipmap's next entry is a value.
	atValue bool
	// first holds the start of the last entry, where that was not all in the buffer.
	first []byte

	// These stream a block of more than maxWholeBytes.
	window   []byte
	stored   io.LimitedReader
	expander *lzf.Reader
}

func (s span) block(format keyspace.Encoding) keyspace.Block {
	block := keyspace.Block{Format: format, Bytes: s.size}
	if s.form == compressed {
		block.Compressed = s.stored
	}
	return block
}

// compact reads a collection that is one packed block.
func (d *decoder) compact(l *layout) {
	if l.hasMinExpiry {
		d.skip(8)
	}
	d.packedElements(l)
}

// packedElements reads a block whose entries make up whole elements.
func (d *decoder) packedElements(l *layout) {
	s := d.span()
	if d.sink == nil {
		d.skip(s.stored)
		return
	}
	block := s.block(l.format)
	block.Entries = d.countEntries(s, l.format)
	switch {
	case l.extra == expiryAfter:
		block.Count = d.elementsIn(block.Entries, int64(l.texts)+1)
	case l.texts == 2:
		block.Count = d.elementsIn(block.Entries, 2)
	default:
		block.Count = block.Entries
	}
	if l.encoding != keyspace.Quicklist {
		d.begin(block.Count)
	}
	if d.err != nil || !d.sink.Block(block) {
		d.skip(s.stored)
		return
	}
	p := d.open(s, l.format)
	for n := block.Count; n > 0 && p.err == nil; n-- {
		d.packedElement(l)
	}
	d.close()
}

func (d *decoder) elementsIn(entries, perElement int64) int64 {
	if entries%perElement != 0 {
		d.failf("%d packed entries do not make whole elements of %d", entries, perElement)
	}
	return entries / perElement
}

func (d *decoder) packedElement(l *layout) {
	p, e := &d.packed, d.element()
	if text := p.next(&e.Member); d.previews != nil {
		d.keepPreview(memberPart, &e.Member, text)
	}
	if l.texts == 2 {
		text := p.next(&e.Value)
		if d.previews != nil {
			d.keepPreview(valuePart, &e.Value, text)
		}
		if l.typ == keyspace.ZSet {
			if e.Score = float64(e.Value.Int); !e.Value.IsInt {
				e.Score = p.parseScore(text)
			}
		}
	}
	if l.extra == expiryAfter {
		e.ExpiresAt = p.nextInt()
	}
	if p.err == nil {
		d.emit()
	}
}

// countEntries returns the number of entries in s, and leaves the cursor where it is.
func (d *decoder) countEntries(s span, format keyspace.Encoding) int64 {
	entries := d.openHead(s, format, headerBytes(format))
	if d.adoptError(); entries != uncounted || d.err != nil {
		return entries
	}
	if s.size > maxUncountedBytes {
		d.failf("a %s of %d bytes is beyond the limit of 1 GiB", format, s.size)
	}
	if d.err != nil || !d.need(int(s.stored)) {
		return 0
	}
	start := d.pos
	p := d.open(s, format)
	var entry keyspace.Text
	for entries = 0; p.err == nil && !p.atEnd(); entries++ {
		p.next(&entry)
	}
	d.close()
	d.pos = start
	return entries
}

// openHead starts on the first n bytes of s alone, and returns the count in its header.
func (d *decoder) openHead(s span, format keyspace.Encoding, n int) int64 {
	d.packed.reset(d.head(s, n), nil)
	return d.packed.header(format, s.size)
}

// open starts on the entries of s. The decoder is not to be used until close.
func (d *decoder) open(s span, format keyspace.Encoding) *packed {
	p := &d.packed
	p.stored = io.LimitedReader{R: &d.cursor, N: s.stored}
	switch {
	case s.size > maxWholeBytes:
		p.stream(s.form)
	case s.form == compressed && d.need(int(s.stored)):
		whole, err := d.lzf.Expand(d.buf[d.pos:d.pos+int(s.stored)], int(s.size))
		if p.reset(whole, nil); err != nil {
			p.fail(err)
		}
	default:
		p.reset(d.head(s, maxWholeBytes), nil)
	}
	p.header(format, s.size)
	return p
}

// close checks that the entries filled the block, and moves on past it.
func (d *decoder) close() {
	p := &d.packed
	if p.format != keyspace.Intset && p.byte() != endMark || p.offset() != p.size || len(p.peek(1)) > 0 {
		p.fail(errors.New("it does not end after its last entry"))
	}
	d.adoptError()
	d.skip(p.stored.N)
	d.flush()
}

// adoptError makes damage inside the block the decoder's own.
func (d *decoder) adoptError() {
	switch p := &d.packed; {
	case errors.Is(p.err, io.ErrUnexpectedEOF):
		d.failf("damaged %s: an entry runs past its end", p.format)
	case p.err != nil:
		d.fail(fmt.Errorf("damaged %s: %w", p.format, p.err))
	}
}

func (p *packed) reset(buf []byte, src io.Reader) {
	p.buf, p.pos, p.base, p.err, p.src, p.srcErr, p.atValue = buf, 0, 0, nil, src, nil, false
}

func (p *packed) stream(form form) {
	if p.window == nil {
		p.window, p.expander = make([]byte, 0, bufferBytes), new(lzf.Reader)
	}
	if p.reset(p.window, &p.stored); form == compressed {
		p.expander.Reset(&p.stored)
		p.src = p.expander
	}
}

// nextInt reads an entry that has to be an integer.
func (p *packed) nextInt() int64 {
	var entry keyspace.Text
	if p.next(&entry); !entry.IsInt {
		p.fail(errors.New("text stands where a number belongs"))
	}
	return entry.Int
}
