package rdbparse

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rdbcost/rdbcost/keyspace"
)

// crew is the workers of one Read. They take turns with the parser to fill a
// batch, and then checksum and visit their batches side by side.
type crew struct {
	reader   *Reader
	visitors []keyspace.Visitor
	// ordered says that batches must end in order, for the sake of a Flusher.
	ordered bool

	parserLock sync.Mutex
	filled     int // batches so far
	exhausted  bool

	endLock  sync.Mutex
	turn     sync.Cond
	ended    int // batches so far, if ordered
	err      error
	errBatch int
}

func newCrew(r *Reader, visitors []keyspace.Visitor) *crew {
	c := &crew{reader: r, visitors: visitors}
	c.turn.L = &c.endLock
	for _, visitor := range visitors {
		if _, flushes := visitor.(keyspace.Flusher); flushes {
			c.ordered = true
		}
	}
	return c
}

// run returns the error of the earliest batch that has one, which at best is errEnd.
func (c *crew) run(ctx context.Context) error {
	var workers sync.WaitGroup
	for _, visitor := range c.visitors[1:] {
		workers.Go(func() { c.work(ctx, visitor) })
	}
	c.work(ctx, c.visitors[0])
	workers.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return c.err
}

func (c *crew) work(ctx context.Context, visitor keyspace.Visitor) {
	b := c.reader.newBatch()
	for {
		c.takeParser()
		if c.exhausted || c.failed() || ctx.Err() != nil {
			c.parserLock.Unlock()
			return
		}
		number := c.filled
		c.filled++
		c.end(number, visitor, c.fillAndVisit(b, visitor))
	}
}

// takeParser spins for about as long as a batch takes to fill, since a thread
// that goes to sleep takes longer than that to wake.
func (c *crew) takeParser() {
	for start := time.Now(); !c.parserLock.TryLock(); {
		if time.Since(start) > longestSpin {
			c.parserLock.Lock()
			return
		}
	}
}

const longestSpin = 100 * time.Microsecond

// fillAndVisit is called with parserLock, and releases it as soon as it can.
func (c *crew) fillAndVisit(b *batch, visitor keyspace.Visitor) (err error) {
	r := c.reader
	if r.fill(b); b.oversized {
		defer func() {
			c.exhausted = err != nil
			c.parserLock.Unlock()
		}()
	} else {
		c.exhausted = b.err != nil
		c.parserLock.Unlock()
	}
	r.sum.Add(b.decoder.buf, b.decoder.base)
	if err := b.visit(visitor, !c.ordered && len(c.visitors) > 1); err != nil {
		return err
	}
	if !b.oversized {
		return b.err
	}
	if r.stream(b) && r.parser.err == nil {
		if err := visitor.Visit(&b.record); err != nil {
			return err
		}
	}
	return r.endStream(b)
}

func (c *crew) failed() bool {
	c.endLock.Lock()
	defer c.endLock.Unlock()
	return c.err != nil
}

// end flushes a batch, unless an earlier one failed, and notes its error.
func (c *crew) end(number int, visitor keyspace.Visitor, err error) {
	c.endLock.Lock()
	defer c.endLock.Unlock()
	for c.ordered && c.ended != number {
		c.turn.Wait()
	}
	if flusher, flushes := visitor.(keyspace.Flusher); flushes && c.err == nil && keepsEarlierKeys(err) {
		c.endLock.Unlock()
		if flushErr := flusher.Flush(); flushErr != nil {
			err = flushErr
		}
		c.endLock.Lock()
	}
	if err != nil && (c.err == nil || number < c.errBatch) {
		c.err, c.errBatch = err, number
	}
	c.ended++
	c.turn.Broadcast()
}

// keepsEarlierKeys reports whether the keys of a batch that ended with err still count.
func keepsEarlierKeys(err error) bool {
	_, isDamage := errors.AsType[*FormatError](err)
	return err == nil || isDamage || errors.Is(err, errEnd)
}
