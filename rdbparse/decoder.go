package rdbparse

import (
	"math"
	"strconv"

	"github.com/rdbcost/rdbcost/internal/lzf"
	"github.com/rdbcost/rdbcost/keyspace"
)

// elementsPerCall keeps the elements on their way to a sink in the first-level cache.
const elementsPerCall = 128

// decoder walks values. With no sink it only finds where they end.
type decoder struct {
	cursor
	grammar *grammar

	sink     keyspace.Sink
	previews func(member, value []byte)
	queued   int
	elements [elementsPerCall]keyspace.Element

	packed  packed
	lzf     lzf.Decoder
	ids     []keyspace.StreamID
	name    []byte
	preview [2][]byte // of the member and of the value
	digits  [keyspace.MaxIntLen]byte
	// modules spares each key of a module the allocation of its name.
	modules map[uint64]string
}

// walk reads one value into sink.
func (d *decoder) walk(l *layout, sink keyspace.Sink) {
	d.sink = sink
	l.walk(d, l)
	d.flush()
	d.sink, d.previews = nil, nil
}

// sinking reports whether what has just been read is wanted and sound.
func (d *decoder) sinking() bool { return d.sink != nil && d.err == nil }

func (d *decoder) begin(count int64) {
	if d.sinking() {
		d.previews = d.sink.Begin(count).Previews
		d.preview[0], d.preview[1] = d.preview[0][:0], d.preview[1][:0]
	}
}

// element returns a blank element to fill in and then emit.
func (d *decoder) element() *keyspace.Element {
	e := &d.elements[d.queued]
	*e = keyspace.Element{}
	return e
}

func (d *decoder) emit() {
	d.queued++
	if d.queued == elementsPerCall || d.previews != nil {
		d.deliver()
	}
}

func (d *decoder) deliver() {
	if d.previews != nil && d.err == nil {
		d.previews(d.preview[0], d.preview[1])
		d.preview[0], d.preview[1] = d.preview[0][:0], d.preview[1][:0]
	}
	if d.queued == elementsPerCall {
		d.flush()
	}
}

func (d *decoder) flush() {
	if d.queued > 0 && d.sinking() {
		d.sink.Elements(d.elements[:d.queued])
	}
	d.queued = 0
}

// The parts of an element.
const (
	memberPart = iota
	valuePart
)

// part reads a string that is a part of an element.
func (d *decoder) part(part int, t *keyspace.Text) {
	if d.previews == nil {
		d.text(t)
	} else {
		d.previewedPart(part, t)
	}
}

func (d *decoder) previewedPart(part int, t *keyspace.Text) {
	s := d.span()
	d.preview[part] = append(d.preview[part][:0], d.head(s, keyspace.PreviewBytes)...)
	d.describe(t, s)
}

// keepPreview notes a part that is t, and starts with text unless it is an integer.
func (d *decoder) keepPreview(part int, t *keyspace.Text, text []byte) {
	if t.IsInt {
		d.preview[part] = strconv.AppendInt(d.preview[part][:0], t.Int, 10)
	} else {
		d.preview[part] = append(d.preview[part][:0], text[:min(len(text), keyspace.PreviewBytes)]...)
	}
}

// table reads a collection that is stored element by element:
//
//	[earliest expiry] <count> { [expiry] <member> [value] [score or expiry] }
func (d *decoder) table(l *layout) {
	var minExpiry int64
	if l.hasMinExpiry {
		minExpiry = int64(d.uint64()) - 1
	}
	count := d.count()
	switch {
	case d.sink == nil && l.extra == noExtra:
		d.skipStrings(count*int64(l.texts), 0)
		return
	case d.sink == nil && l.extra == binaryScore:
		d.skipStrings(count, 8)
		return
	}
	d.begin(count)
	for ; count > 0 && d.err == nil; count-- {
		e := d.element()
		if l.extra == expiryBefore {
			if expiry := int64(d.length()); expiry != 0 {
				e.ExpiresAt = minExpiry + expiry
			}
		}
		d.part(memberPart, &e.Member)
		if l.texts == 2 {
			d.part(valuePart, &e.Value)
		}
		switch l.extra {
		case binaryScore:
			e.Score = math.Float64frombits(d.uint64())
		case textScore:
			e.Score = d.textScore()
		case expiryAfter:
			e.ExpiresAt = max(0, int64(d.uint64()))
		}
		d.emit()
	}
}

// textScore reads one byte of length and that much text, or one of three special bytes.
func (d *decoder) textScore() float64 {
	const notANumber, infinity, minusInfinity = 253, 254, 255
	switch size := int(d.byte()); size {
	case notANumber:
		return math.NaN()
	case infinity:
		return math.Inf(1)
	case minusInfinity:
		return math.Inf(-1)
	default:
		if !d.need(size) {
			return 0
		}
		d.pos += size
		return d.parseScore(d.buf[d.pos-size : d.pos])
	}
}

// quicklist reads a list of packed nodes. Since revision 2 a node may instead
// be one large item, stored plain:
//
//	<nodes> { [container] <string> }
func (d *decoder) quicklist(l *layout) {
	const plainNode, packedNode = 1, 2
	nodes := d.count()
	d.begin(nodes)
	for ; nodes > 0 && d.err == nil; nodes-- {
		container := uint64(packedNode)
		if l.revision >= 2 {
			container = d.length()
		}
		switch container {
		case packedNode:
			d.packedElements(l)
		case plainNode:
			d.plainNode()
		default:
			d.failf("unknown kind of list node %d", container)
		}
	}
}

func (d *decoder) plainNode() {
	s := d.span()
	block := s.block(keyspace.Raw)
	block.Entries, block.Count = 1, 1
	if !d.sinking() || !d.sink.Block(block) {
		d.skip(s.stored)
		return
	}
	d.preview[memberPart] = append(d.preview[memberPart][:0], d.head(s, keyspace.PreviewBytes)...)
	d.describe(&d.element().Member, s)
	d.emit()
	d.flush()
}

// array reads a sparse array:
//
//	<count> <has insert index> [insert index] { <index> <tag> <value> }
func (d *decoder) array(*layout) {
	const tagString, tagInteger, tagDouble, tagShortString = 0, 1, 2, 3
	count := d.count()
	if d.length() != 0 {
		d.length()
	}
	d.begin(count)
	for ; count > 0 && d.err == nil; count-- {
		e := d.element()
		index := d.length()
		e.Member.Int = int64(index)
		switch tag := d.length(); tag {
		case tagString, tagShortString:
			d.part(valuePart, &e.Value)
		case tagInteger:
			e.Value = keyspace.IntText(int64(d.uint64()))
			if d.previews != nil {
				d.keepPreview(valuePart, &e.Value, nil)
			}
		case tagDouble:
			e.Score = math.Float64frombits(d.uint64())
			if d.previews != nil {
				d.preview[valuePart] = strconv.AppendFloat(d.preview[valuePart][:0], e.Score, 'g', -1, 64)
			}
		default:
			d.failf("unknown tag %d of an array value", tag)
		}
		if d.previews != nil {
			d.preview[memberPart] = strconv.AppendUint(d.preview[memberPart][:0], index, 10)
		}
		d.emit()
	}
}
