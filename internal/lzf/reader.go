package lzf

import (
	"errors"
	"io"
)

const chunkBytes = 64 << 10

// Reader expands a stream of any length in fixed memory.
type Reader struct {
	src     io.Reader
	pending []byte // of input: read but not expanded
	unread  []byte // of window: expanded but not read
	out     int

	input  [chunkBytes]byte
	window [maxDistance + chunkBytes + slack]byte
}

// Reset starts on the stream in src.
func (r *Reader) Reset(src io.Reader) {
	r.src, r.pending, r.unread, r.out = src, nil, nil, 0
}

// Read implements io.Reader.
func (r *Reader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if err := r.advance(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *Reader) advance() error {
	start := copy(r.window[:], r.window[max(0, r.out-maxDistance):r.out])
	out, in := expand(r.window[:], start, r.pending)
	r.out, r.unread, r.pending = out, r.window[start:out], r.pending[in:]
	switch {
	case in > 0:
		return nil
	case len(r.pending) > maxLiteral:
		return ErrCorrupt
	}
	kept := copy(r.input[:], r.pending)
	n, err := io.ReadAtLeast(r.src, r.input[kept:], 1)
	r.pending = r.input[:kept+n]
	if kept > 0 && errors.Is(err, io.EOF) {
		return ErrCorrupt
	}
	return err
}
