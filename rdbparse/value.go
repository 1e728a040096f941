package rdbparse

import (
	"errors"

	"github.com/rdbcost/rdbcost/keyspace"
)

var errWalkedTwice = errors.New("rdbparse: a value can be walked only once")

// value is the keyspace.Value of a record. Its decoder stands at the value's first byte.
type value struct {
	record   *keyspace.Record
	decoder  *decoder
	typeByte byte
	walked   bool
	// streaming says that the value is still in the input, where it can be read only once.
	streaming bool
	// head is the start of a streamed string.
	head []byte
}

// start also sets what the type byte says about the record.
func (v *value) start(d *decoder, typeByte byte) {
	l := &d.grammar.layouts[typeByte]
	v.decoder, v.typeByte, v.walked = d, typeByte, false
	v.record.Type, v.record.Encoding, v.record.Module = l.typ, l.encoding, ""
	if l.typ == keyspace.Module {
		v.nameModule()
	}
}

func (v *value) nameModule() {
	const longestLength = 9
	id := cursor{buf: v.decoder.peek(longestLength)}
	v.record.Module = v.decoder.moduleName(id.length())
}

// startStreaming reads a string at once, since its record must be complete.
func (v *value) startStreaming() {
	d := v.decoder
	if v.streaming = true; v.typeByte != typeString {
		return
	}
	start, s := d.offset(), d.span()
	v.head = append(v.head[:0], d.head(s, keyspace.MaxHead)...)
	d.describe(&v.record.String, s)
	v.record.RDBBytes += d.offset() - start
}

// endStreaming skips the value if nobody has walked it.
func (v *value) endStreaming() error {
	if !v.walked {
		_ = v.Walk(nil) // the error sticks
	}
	v.streaming = false
	return v.err()
}

func (v *value) err() error {
	if v.decoder.err == nil {
		return nil
	}
	return v.decoder.failure(v.record)
}

// Walk implements keyspace.Value.
func (v *value) Walk(sink keyspace.Sink) error {
	if v.typeByte == typeString {
		return nil
	}
	if v.walked {
		return errWalkedTwice
	}
	v.walked = true
	d := v.decoder
	start := d.offset()
	d.walk(&d.grammar.layouts[v.typeByte], sink)
	if v.streaming {
		v.record.RDBBytes += d.offset() - start
	}
	return v.err()
}

// Head implements keyspace.Value.
func (v *value) Head(limit int) ([]byte, error) {
	limit = min(max(limit, 0), keyspace.MaxHead)
	switch {
	case v.typeByte != typeString:
		return nil, nil
	case v.streaming:
		return v.head[:min(limit, len(v.head))], nil
	}
	d := v.decoder
	start := d.pos
	head := d.head(d.span(), limit)
	d.pos = start
	return head, v.err()
}
