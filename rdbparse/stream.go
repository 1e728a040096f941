package rdbparse

import (
	"encoding/binary"
	"errors"

	"github.com/rdbcost/rdbcost/keyspace"
)

const streamIDBytes = 16

// stream reads a stream. A number marks the revision that added a part.
//
//	<nodes> { <first id> <listpack> }
//	<length> <last id> 2[ <first id> <last deleted id> <entries added> ]
//	<groups> { group }
//	4[ producers ]
func (d *decoder) stream(l *layout) {
	nodes := d.count()
	d.begin(nodes)
	for ; nodes > 0 && d.err == nil; nodes-- {
		d.streamNode()
	}
	d.skipLengths(3)
	if l.revision >= 2 {
		d.skipLengths(5)
	}
	for groups := d.count(); groups > 0 && d.err == nil; groups-- {
		d.group(l.revision)
	}
	if l.revision >= 4 {
		d.producers()
	}
}

func parseStreamID(raw []byte) keyspace.StreamID {
	return keyspace.StreamID{Millis: binary.BigEndian.Uint64(raw), Seq: binary.BigEndian.Uint64(raw[8:])}
}

// streamNode reads one node. Its listpack holds
//
//	<live> <deleted> <fields> { <field> } 0
//	{ <flags> <ms> <seq> ( { <value> } or <fields> { <field> <value> } ) <entries used> }
//
// where an entry that has the first line's fields holds only its values.
func (d *decoder) streamNode() {
	if d.name = d.appendString(d.name[:0], streamIDBytes+1); len(d.name) != streamIDBytes {
		d.fail(errors.New("the id of a stream node is not 16 bytes long"))
	}
	s := d.span()
	if !d.sinking() {
		d.skip(s.stored)
		return
	}
	const headerAndCount = 6 + 10
	block := s.block(keyspace.Listpack)
	block.ID = parseStreamID(d.name)
	block.Entries = d.countEntries(s, keyspace.Listpack)
	d.openHead(s, keyspace.Listpack, headerAndCount)
	if block.Count = d.packed.nextInt(); block.Count < 0 || block.Count > block.Entries {
		d.packed.failf("%d stream entries do not fit in it", block.Count)
	}
	if d.adoptError(); d.err != nil || !d.sink.Block(block) {
		d.skip(s.stored)
		return
	}
	d.open(s, keyspace.Listpack)
	d.streamEntries(block.Count)
	d.close()
}

func (d *decoder) streamEntries(live int64) {
	const deleted, sameFields = 1, 2
	p := &d.packed
	p.nextInt()
	p.nextInt()
	fields := p.nextInt()
	fieldBytes := d.sumEntries(fields, memberPart)
	d.name = append(d.name[:0], d.preview[memberPart]...)
	p.nextInt()
	for p.err == nil && !p.atEnd() {
		flags := p.nextInt()
		p.nextInt()
		p.nextInt()
		var size int64
		if flags&sameFields != 0 {
			d.preview[memberPart] = append(d.preview[memberPart][:0], d.name...)
			size = fieldBytes + d.sumEntries(fields, valuePart)
		} else {
			size = d.sumEntries(2*p.nextInt(), memberPart)
		}
		if p.nextInt(); flags&deleted == 0 && p.err == nil {
			d.element().Member.Len = size
			d.emit()
			live--
		}
	}
	if live != 0 {
		p.fail(errors.New("its count of stream entries is wrong"))
	}
}

// sumEntries returns the size of the next n entries. The first ones are
// previewed, as the given part and any after it.
func (d *decoder) sumEntries(n int64, part int) (size int64) {
	var entry keyspace.Text
	for p := &d.packed; n > 0 && p.err == nil; n, part = n-1, part+1 {
		if text := p.next(&entry); d.previews != nil && part <= valuePart {
			d.keepPreview(part, &entry, text)
		}
		size += entry.Len
	}
	return size
}

// group reads a consumer group:
//
//	<name> <last id> 2[ <entries read> ]
//	<pending> { <raw id> <delivery time> <deliveries> }
//	<consumers> { <name> <seen time> 3[ <active time> ] <pending> { <raw id> } }
//	5[ <refused> { <raw id> } ]
func (d *decoder) group(revision int) {
	if d.name = d.appendName(d.name[:0]); d.sinking() {
		d.sink.Group(d.name)
	}
	d.skipLengths(2)
	if revision >= 2 {
		d.length()
	}
	d.pending(true)
	for consumers := d.count(); consumers > 0 && d.err == nil; consumers-- {
		if d.name = d.appendName(d.name[:0]); d.sinking() {
			d.sink.Consumer(d.name)
		}
		d.skip(8)
		if revision >= 3 {
			d.skip(8)
		}
		d.pending(false)
	}
	if revision >= 5 {
		d.skip(d.count() * streamIDBytes)
	}
}

func (d *decoder) pending(withDeliveries bool) {
	for left := d.count(); left > 0 && d.err == nil; left -= int64(len(d.ids)) {
		d.ids = d.ids[:0]
		for range min(left, elementsPerCall) {
			d.ids = append(d.ids, parseStreamID(d.fixed(streamIDBytes)))
			if withDeliveries {
				d.skip(8)
				d.length()
			}
		}
		if d.sinking() {
			d.sink.Pending(d.ids)
		}
	}
}

// producers reads what a stream remembers to make XADD idempotent:
//
//	<duration> <most entries> <producers> { <name> <ids> { <id> <entry id> } } <added> <duplicates>
func (d *decoder) producers() {
	d.skipLengths(2)
	d.previews = nil // these ids are no data of the stream's
	for producers := d.count(); producers > 0 && d.err == nil; producers-- {
		if d.name = d.appendName(d.name[:0]); d.sinking() {
			d.sink.Producer(d.name)
		}
		for ids := d.count(); ids > 0 && d.err == nil; ids-- {
			d.text(&d.element().Member)
			d.skipLengths(2)
			d.emit()
		}
		d.flush()
	}
	d.skipLengths(2)
}
