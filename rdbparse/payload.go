package rdbparse

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/rdbcost/rdbcost/internal/crc64"
	"github.com/rdbcost/rdbcost/keyspace"
)

// PayloadDecoder reads the replies of the DUMP command:
//
//	<type> <value> <RDB version, 2 bytes> <CRC-64>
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
		return &FormatError{Offset: int64(len(payload)), Err: io.ErrUnexpectedEOF}
	}
	if stored := binary.LittleEndian.Uint64(payload[end+2:]); stored != 0 && stored != crc64.Checksum(payload[:end+2]) {
		return &FormatError{Offset: int64(end + 2), Err: ErrChecksum}
	}
	d := &p.decoder
	if version := int(binary.LittleEndian.Uint16(payload[end:])); d.grammar == nil || d.grammar.version != version {
		d.grammar = newGrammar(version >= firstValkeyVersion, version)
	}
	typeByte := payload[0]
	if !d.grammar.isType(typeByte) {
		return &FormatError{Err: d.grammar.unknown(typeByte)}
	}
	d.cursor = cursor{buf: payload[:end], pos: 1}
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
	d.pos = 1
	return p.value.err()
}
