package rdbparse

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/rdbcost/rdbcost/internal/crc64"
)

const (
	// batchBytes is where a batch of keys ends, unless a key runs past it.
	batchBytes = 64 << 10
	// maxBatchBytes is how far a batch may grow to hold a large key.
	maxBatchBytes = 8 << 20
	// minRead keeps system calls few, and the bytes left over for the next batch too.
	minRead = 16 << 10
	// bufferBytes is a buffer's size until a large key needs more.
	bufferBytes = 2 * batchBytes
)

// errOversized stops the framing of something that no batch can hold.
var errOversized = errors.New("larger than a batch")

// cursor reads from a buffer that it refills from src, if there is one. The
// first error sticks and later reads return anything, so a caller need only
// check before it loops or hands something out.
type cursor struct {
	buf  []byte
	pos  int
	base int64 // the offset of buf[0] in the stream

	err   error
	errAt int64

	src    io.Reader
	srcErr error
	// hold keeps the bytes before pos in buf. Otherwise a refill drops them
	// into sum, if there is one.
	hold bool
	sum  *crc64.Sum
}

func (c *cursor) offset() int64 { return c.base + int64(c.pos) }

func (c *cursor) fail(err error) { c.failAt(c.offset(), err) }

func (c *cursor) failf(format string, args ...any) { c.fail(fmt.Errorf(format, args...)) }

func (c *cursor) failAt(offset int64, err error) {
	if c.err == nil {
		c.err, c.errAt = err, offset
	}
}

// peek returns the next n bytes, or as many as there are, until the next read.
func (c *cursor) peek(n int) []byte {
	if len(c.buf)-c.pos < n {
		c.refill(n)
	}
	return c.buf[c.pos:min(c.pos+n, len(c.buf))]
}

// need makes buf hold the next n bytes, or fails.
func (c *cursor) need(n int) bool { return len(c.buf)-c.pos >= n || c.demand(n) }

func (c *cursor) demand(n int) bool {
	if c.refill(n); len(c.buf)-c.pos >= n {
		return true
	}
	cause := c.srcErr
	if cause == nil || errors.Is(cause, io.EOF) {
		cause = io.ErrUnexpectedEOF
	}
	c.failAt(c.base+int64(len(c.buf)), cause)
	return false
}

// refill tries to make buf hold the next n bytes. It grows only as bytes arrive.
func (c *cursor) refill(n int) {
	switch {
	case c.src == nil || c.err != nil:
		return
	case !c.hold:
		c.drop()
	case c.pos+n > maxBatchBytes:
		c.fail(errOversized)
		return
	}
	for len(c.buf) < c.pos+n && c.srcErr == nil {
		if len(c.buf) == cap(c.buf) {
			c.buf = append(make([]byte, 0, max(min(2*cap(c.buf), c.pos+n+minRead), maxBatchBytes)), c.buf...)
		}
		end := min(cap(c.buf), max(c.pos+n, batchBytes+minRead/16, len(c.buf)+minRead))
		var got int
		got, c.srcErr = c.src.Read(c.buf[len(c.buf):end])
		c.buf = c.buf[:len(c.buf)+got]
	}
}

// drop forgets the bytes before pos.
func (c *cursor) drop() {
	if c.pos == 0 {
		return
	}
	if c.sum != nil {
		c.sum.Add(c.buf[:c.pos], c.base)
	}
	c.moveTo(c.buf)
}

// moveTo carries on at the start of buf, and leaves the bytes before pos behind.
func (c *cursor) moveTo(buf []byte) {
	c.buf, c.base, c.pos = append(buf[:0], c.buf[c.pos:]...), c.offset(), 0
}

func (c *cursor) skip(n int64) {
	if n <= int64(len(c.buf)-c.pos) {
		c.pos += int(n)
	} else {
		c.skipPastBuffer(n)
	}
}

func (c *cursor) skipPastBuffer(n int64) {
	if c.hold && int64(c.pos)+n > maxBatchBytes {
		c.fail(errOversized)
	}
	for n > 0 && c.err == nil && c.need(1) {
		step := min(n, int64(len(c.buf)-c.pos))
		c.pos += int(step)
		n -= step
	}
}

// zeros stands in for a fixed-size field that is missing.
var zeros [16]byte

// fixed returns the next n bytes, at most 16, until the next read.
func (c *cursor) fixed(n int) []byte {
	if !c.need(n) {
		return zeros[:n]
	}
	c.pos += n
	return c.buf[c.pos-n : c.pos]
}

func (c *cursor) byte() byte {
	if c.pos >= len(c.buf) && !c.demand(1) {
		return 0
	}
	c.pos++
	return c.buf[c.pos-1]
}

func (c *cursor) uint64() uint64 { return binary.LittleEndian.Uint64(c.fixed(8)) }

// signed reads a little-endian integer of the given width in bytes.
func (c *cursor) signed(width int) int64 {
	var bits uint64
	if len(c.buf)-c.pos >= 8 {
		bits = binary.LittleEndian.Uint64(c.buf[c.pos:])
		c.pos += width
	} else {
		for i, b := range c.fixed(width) {
			bits |= uint64(b) << (8 * i)
		}
	}
	unused := (64 - 8*width) & 63
	return int64(bits<<unused) >> unused
}

// Read implements io.Reader, for the contents of a string too large to buffer.
func (c *cursor) Read(p []byte) (int, error) {
	if !c.need(1) {
		return 0, c.err
	}
	n := copy(p, c.buf[c.pos:])
	c.pos += n
	return n, nil
}
