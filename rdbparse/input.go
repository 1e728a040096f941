package rdbparse

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// maxWindowBytes is the most history that zstd may ask for: what its own tool allows by default.
const maxWindowBytes = 128 << 20

// input is the underlying reader. It marks its errors as no fault of the dump's.
type input struct {
	src io.Reader
	// ctx is set while a decompressor may already be reading.
	ctx   atomic.Pointer[context.Context]
	ahead *readAhead
}

func (in *input) Read(p []byte) (int, error) {
	if ctx := in.ctx.Load(); ctx != nil && (*ctx).Err() != nil {
		return 0, inputError{(*ctx).Err()}
	}
	n, err := io.ReadAtLeast(in.src, p, min(1, len(p)))
	if err != nil && !errors.Is(err, io.EOF) {
		err = inputError{err}
	}
	return n, err
}

func (in *input) watch(ctx context.Context) {
	in.ctx.Store(&ctx)
	if in.ahead != nil {
		in.ahead.ctx = ctx
	}
}

func (in *input) close() {
	if in.ahead != nil {
		in.ahead.stop()
	}
}

// codec is a compression that a whole dump may be wrapped in.
type codec struct {
	name  string
	magic string
	// skip is the size of a wrapper before the compressed stream.
	skip int
	open func(io.Reader) (io.ReadCloser, error)
}

var codecs = []codec{
	{name: "gzip", magic: "\x1f\x8b", open: openGzip},
	{name: "zstd", magic: "\x28\xb5\x2f\xfd", open: openZstd},
	{name: "zstd", magic: "\x50\x2a\x4d\x18", open: openZstd}, // pzstd starts with a skippable frame
	{name: "LZ4", magic: "\x04\x22\x4d\x18", open: openLZ4},
	{name: "LZ4", magic: "\x02\x21\x4c\x18", open: openLZ4},             // lz4 -l
	{name: "LZ4", magic: "VCS\x01\x01\x00\x01", skip: 7, open: openLZ4}, // Valkey: version, codec, flags, kind
}

func openGzip(src io.Reader) (io.ReadCloser, error) {
	return gzip.NewReader(bufio.NewReaderSize(src, minRead))
}

func openZstd(src io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(src, zstd.WithDecoderMaxWindow(maxWindowBytes))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}

func openLZ4(src io.Reader) (io.ReadCloser, error) { return io.NopCloser(lz4.NewReader(src)), nil }

// unwrap puts a decompressor before the parser if the input needs one.
func (r *Reader) unwrap() {
	d := &r.parser
	start := d.peek(magicBytes)
	for _, c := range codecs {
		if !bytes.HasPrefix(start, []byte(c.magic)) {
			continue
		}
		d.skip(int64(c.skip))
		compressed := d.cursor
		d.cursor = cursor{buf: make([]byte, 0, bufferBytes)}
		r.input.ahead = startReadAhead(c, compressed.rest())
		d.src = r.input.ahead
		return
	}
}

// rest returns all that the cursor has not read, in its buffer and beyond.
func (c *cursor) rest() io.Reader {
	buffered := bytes.NewReader(c.buf[c.pos:])
	if errors.Is(c.srcErr, io.EOF) {
		return buffered
	}
	return io.MultiReader(buffered, c.src)
}

// explain names the codec in an error of its own.
func (c codec) explain(err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the zstd window is beyond the limit of %d MiB: pipe the file in through zstd -dc --long=31",
			maxWindowBytes>>20)
	}
	return fmt.Errorf("damaged %s data: %w", c.name, err)
}
