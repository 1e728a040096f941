package rdbparse

import (
	"context"
	"errors"
	"io"

	"github.com/rdbcost/rdbcost/internal/crc64"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Reader reads one dump, either through Read or through Next.
type Reader struct {
	input  *input
	parser decoder
	sum    crc64.Sum
	origin keyspace.Origin
	// endMark is the text that must follow a diskless transfer.
	endMark []byte
	isAOF   bool

	// started says that the first key has been reached.
	started   bool
	db        int32
	databases map[int32]struct{}
	// pending holds what is known of the next key.
	pending key

	// The state of Next.
	batch   *batch
	nextKey int
	err     error
}

var _ keyspace.Source = (*Reader)(nil)

// NewReader reads up to the first key of the dump in src, which may be
// compressed with gzip, zstd or LZ4. The caller should Close the reader.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{input: &input{src: src}, databases: map[int32]struct{}{}}
	if err := r.open(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) open() error {
	d := &r.parser
	d.buf, d.src = make([]byte, 0, bufferBytes), r.input
	r.unwrap()
	if err := r.header(); err != nil {
		return err
	}
	for d.err == nil && d.need(1) && !d.grammar.isType(d.buf[d.pos]) && d.buf[d.pos] != opEnd {
		r.opcode(d.byte(), &r.pending)
	}
	if d.err != nil {
		return r.stopped()
	}
	d.drop()
	r.started = true
	return nil
}

// Origin describes the server that wrote the dump. It has no label, and has a
// checksum only once the whole dump has been read.
func (r *Reader) Origin() keyspace.Origin { return r.origin }

// Close ends any decompression. It does not close the underlying reader.
func (r *Reader) Close() error {
	r.input.close()
	return nil
}

// Next returns the next key, which is valid until the next call. After the
// last key it verifies the checksum and returns io.EOF. An error repeats.
func (r *Reader) Next() (*keyspace.Record, error) {
	if r.batch == nil {
		r.batch = r.newBatch()
	}
	for b := r.batch; r.err == nil; {
		if r.advance(b) {
			if r.err = b.value.err(); r.err == nil {
				return &b.record, nil
			}
		}
	}
	return nil, r.err
}

// advance takes one step for Next, and reports whether that gave a record.
func (r *Reader) advance(b *batch) bool {
	switch {
	case b.decoder.err != nil:
		r.err = b.value.err()
	case r.nextKey < len(b.keys):
		b.load(&b.keys[r.nextKey])
		r.nextKey++
		return true
	case b.oversized && !b.value.streaming && r.stream(b):
		return true
	case b.oversized:
		_ = r.endStream(b) // the next step finds it in b.err
	case errors.Is(b.err, errEnd):
		if r.err = r.trailer(); r.err == nil {
			r.err = io.EOF
		}
	case b.err != nil:
		r.err = b.err
	default:
		r.fill(b)
		r.sum.Add(b.decoder.buf, b.decoder.base)
		r.nextKey = 0
	}
	return false
}

// stopped explains why the parser stopped outside a value.
func (r *Reader) stopped() error {
	if errors.Is(r.parser.err, errEnd) {
		return errEnd
	}
	return r.parser.failure(nil)
}

// Read implements keyspace.Source. It returns the first damage in the dump as
// a *FormatError, once every key before it has been visited and flushed. With
// several visitors, keys after it may have been visited too, but never flushed.
// Keys come in the dump's order only to a single visitor, or to Flushers.
//
// Cancellation is noticed between reads of the underlying reader. To end one
// that blocks, close that reader.
func (r *Reader) Read(ctx context.Context, visitors []keyspace.Visitor) error {
	if len(visitors) == 0 {
		return errors.New("rdbparse: Read needs a visitor")
	}
	if r.err != nil || r.batch != nil {
		return errors.New("rdbparse: the dump has been read already")
	}
	r.input.watch(ctx)
	if r.err = newCrew(r, visitors).run(ctx); errors.Is(r.err, errEnd) {
		r.err = r.trailer()
	}
	err := r.err
	if err == nil {
		r.err = io.EOF
	}
	return err
}
