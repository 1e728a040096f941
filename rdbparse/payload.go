package rdbparse

import (
	"encoding/binary"
	"errors"

	"github.com/rdbcost/rdbcost/internal/crc64"
	"github.com/rdbcost/rdbcost/keyspace"
)

// PayloadDecoder reads the replies of the DUMP command:
//
//	[key metadata] <type> <value> <RDB version, 2 bytes> <CRC-64>
//
// The zero value is ready to use, by one goroutine at a time.
type PayloadDecoder struct {
	decoder decoder
	value   value
}

// Decode sets the record's Type, Encoding, String, Module and Value from
// payload. The Value is valid until the next call, and reads from payload.
func (p *PayloadDecoder) Decode(payload []byte, record *keyspace.Record) error {
	const footerBytes = 2 + 8
	end := len(payload) - footerBytes
	if end < 1 {
		return &FormatError{Offset: int64(len(payload)), Err: ErrTruncated}
	}
	if stored := binary.LittleEndian.Uint64(payload[end+2:]); stored != 0 && stored != crc64.Checksum(payload[:end+2]) {
		return &FormatError{Offset: int64(end + 2), Err: ErrChecksum}
	}
	d := &p.decoder
	if version := int(binary.LittleEndian.Uint16(payload[end:])); d.grammar == nil || d.grammar.version != version {
		d.grammar = newGrammar(version >= firstValkeyVersion, version)
	}
	d.cursor = cursor{buf: payload[:end]}
	typeByte := d.byte()
	if typeByte == opKeyMetadata && !d.grammar.valkey {
		d.keyMetadata()
		typeByte = d.byte()
	}
	if !d.grammar.isType(typeByte) {
		d.failAt(d.offset()-1, d.grammar.unknown(typeByte))
	}
	if d.err != nil {
		return d.failure(nil)
	}
	start := d.pos
	p.value.record, record.Value, record.String = record, &p.value, keyspace.Text{}
	p.value.start(d, typeByte)
	if typeByte == typeString {
		d.text(&record.String)
	} else {
		d.walk(&d.grammar.layouts[typeByte], nil)
	}
	if d.pos != end {
		d.fail(errors.New("more bytes follow the value"))
	}
	d.pos = start
	return p.value.err()
}
