package rdbparse

import (
	"context"
	"io"
	"io/fs"
)

// chunksAhead is how far decompression may run ahead of the parser, in batches.
const chunksAhead = 8

// readAhead decompresses on a goroutine of its own, so that this overlaps with the analysis.
type readAhead struct {
	ctx     context.Context
	stop    context.CancelFunc
	stopped <-chan struct{}
	full    chan chunk
	empty   chan []byte
	current chunk
	unread  []byte
}

type chunk struct {
	data []byte
	err  error // what follows the data
}

func startReadAhead(c codec, compressed io.Reader) *readAhead {
	running, stop := context.WithCancel(context.Background())
	a := &readAhead{
		ctx: context.Background(), stop: stop, stopped: running.Done(),
		full: make(chan chunk, chunksAhead), empty: make(chan []byte, chunksAhead),
	}
	for range chunksAhead {
		a.empty <- nil
	}
	go a.decompress(c, compressed)
	return a
}

func (a *readAhead) decompress(c codec, compressed io.Reader) {
	src, err := c.open(compressed)
	if err != nil {
		a.full <- chunk{err: c.explain(err)}
		return
	}
	defer src.Close()
	for err == nil {
		var buf []byte
		select {
		case buf = <-a.empty:
		case <-a.stopped:
			return
		}
		if buf == nil {
			buf = make([]byte, 0, batchBytes)
		}
		// io.ReadFull would make a clean end look like a cut one.
		for len(buf) < cap(buf) && err == nil {
			var n int
			n, err = src.Read(buf[len(buf):cap(buf)])
			buf = buf[:len(buf)+n]
		}
		a.full <- chunk{buf, c.explain(err)}
	}
}

func (a *readAhead) Read(p []byte) (int, error) {
	for len(a.unread) == 0 {
		if a.current.err != nil {
			return 0, a.current.err
		}
		if a.current.data != nil {
			a.empty <- a.current.data[:0]
		}
		select {
		case a.current = <-a.full:
		case <-a.ctx.Done():
			a.current = chunk{err: inputError{a.ctx.Err()}}
		case <-a.stopped:
			a.current = chunk{err: inputError{fs.ErrClosed}}
		}
		a.unread = a.current.data
	}
	n := copy(p, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}
