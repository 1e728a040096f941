package rdbparse

import (
	"cmp"
	"errors"

	"github.com/rdbcost/rdbcost/keyspace"
)

// key is what framing found out about one key. It is small and free of
// pointers, since there are thousands in a batch.
type key struct {
	text      keyspace.Text // a string's value
	expiresAt int64
	idle      int64
	bytes     int64 // in the dump
	// The name is at buf[nameAt:valueAt], in its stored form if nameEncoded.
	nameAt, valueAt int32
	db              int32

	typeByte, freq, group       uint8
	hasExpiry, hasIdle, hasFreq bool
	nameEncoded                 bool
}

// batch is a run of whole keys and their bytes. Filling one needs the parser;
// handing out its keys does not, so batches are visited in parallel.
type batch struct {
	keys  []key
	order []int32
	// decoder reads the bytes, which its buffer holds.
	decoder decoder
	value   value
	record  keyspace.Record
	name    []byte
	// oversized says that the keys are followed by something that no batch can
	// hold, which has to be streamed before the parser is given up.
	oversized bool
	// err is what follows the keys: errEnd or damage.
	err error
}

func (r *Reader) newBatch() *batch {
	b := new(batch)
	b.decoder.grammar = r.parser.grammar
	b.value.record, b.record.Value = &b.record, &b.value
	return b
}

// fill frames the next keys into b. The bytes that it reads beyond them stay
// in b's buffer until the next fill moves them, so b only ever reads from it.
func (r *Reader) fill(b *batch) {
	d := &r.parser
	if b.decoder.buf == nil {
		b.decoder.buf = make([]byte, 0, bufferBytes)
	}
	d.moveTo(b.decoder.buf)
	d.hold = true
	damaged := r.frame(b)
	d.hold = false
	b.decoder.buf, b.decoder.base = d.buf[:d.pos], d.base
	b.oversized, b.err = errors.Is(d.err, errOversized), nil
	switch {
	case b.oversized:
		d.err = nil
	case damaged:
		b.decoder.buf = d.buf
		b.load(&r.pending)
		b.decoder.err = nil
		b.err = d.failure(&b.record)
	case d.err != nil:
		b.err = r.stopped()
	}
}

// frame lists the whole keys up to batchBytes. It reports whether it stopped
// inside a value, whose key is then pending.
func (r *Reader) frame(b *batch) (inValue bool) {
	d, g := &r.parser, r.parser.grammar
	keys := b.keys[:0]
	keys = append(keys, r.pending)
	k, start := &keys[0], 0
	for d.pos < batchBytes && d.err == nil {
		start = d.pos
		op := d.byte()
		if !g.isType(op) {
			r.opcode(op, k)
			continue
		}
		k.typeByte, k.db = op, r.db
		if d.frameName(k); d.err != nil {
			break
		}
		if op == typeString {
			d.text(&k.text)
		} else {
			l := &g.layouts[op]
			l.walk(d, l)
		}
		if inValue = d.err != nil; !inValue {
			k.bytes += int64(d.pos - start)
			keys = append(keys, key{})
			k = &keys[len(keys)-1]
		}
	}
	if errors.Is(d.err, errOversized) {
		d.pos = start
	}
	b.keys, r.pending = keys[:len(keys)-1], *k
	return inValue
}

func (d *decoder) frameName(k *key) {
	if rest := d.buf[d.pos:]; len(rest) >= length14 && rest[0] < length14 {
		k.nameAt = int32(d.pos + 1)
		d.pos += 1 + int(rest[0])
	} else {
		k.nameAt, k.nameEncoded = int32(d.pos), true
		d.skip(d.nameSpan().stored)
	}
	k.valueAt = int32(d.pos)
}

// visit hands out b's keys. After damage it hands out only those that come
// before it in the dump, and returns the first damage of all.
func (b *batch) visit(visitor keyspace.Visitor, grouped bool) (damage error) {
	sound := int32(len(b.keys))
	for _, i := range b.arrange(grouped) {
		if i >= sound {
			continue
		}
		var err error
		if b.load(&b.keys[i]); b.decoder.err == nil {
			err = visitor.Visit(&b.record)
		}
		if b.decoder.err != nil {
			damage, sound = cmp.Or(err, b.value.err()), i
			b.decoder.err = nil
		} else if err != nil {
			return err
		}
	}
	return damage
}

// load makes k the batch's record. The batch's decoder fails if the name is damaged.
func (b *batch) load(k *key) {
	d := &b.decoder
	if k.nameEncoded {
		d.pos = int(k.nameAt)
		b.name = d.appendName(b.name[:0])
		b.record.Name = b.name
	} else {
		b.record.Name = d.buf[k.nameAt:k.valueAt:k.valueAt]
	}
	d.pos = int(k.valueAt)
	b.setRecord(k, d)
}

// setRecord completes the record of k, whose value d is about to read.
func (b *batch) setRecord(k *key, d *decoder) {
	r := &b.record
	r.DB, r.RDBBytes, r.String = int(k.db), k.bytes, k.text
	r.HasExpiry, r.ExpiresAt = k.hasExpiry, k.expiresAt
	r.HasIdle, r.Idle, r.HasFreq, r.Freq = k.hasIdle, k.idle, k.hasFreq, k.freq
	b.value.start(d, k.typeByte)
}

// stream starts on the oversized item after b's keys, whose bytes it takes
// over. It reports whether that is a key, which is then b's record.
func (r *Reader) stream(b *batch) bool {
	d, k := &r.parser, &r.pending
	d.moveTo(d.buf)
	start, op := d.offset(), d.byte()
	if !d.grammar.isType(op) {
		r.opcode(op, k)
		return false
	}
	if b.name = d.appendName(b.name[:0]); d.err != nil {
		return false
	}
	b.record.Name = b.name
	k.typeByte, k.db = op, r.db
	k.bytes += d.offset() - start
	b.setRecord(k, d)
	*k = key{}
	b.value.startStreaming()
	return true
}

// endStream skips what is left of the oversized item, and returns what b.err then is.
func (r *Reader) endStream(b *batch) error {
	d := &r.parser
	b.oversized = false
	if b.value.streaming {
		b.err = b.value.endStreaming()
	}
	b.decoder.buf = d.buf
	if b.err == nil && d.err != nil {
		b.err = r.stopped()
	}
	d.drop()
	return b.err
}
