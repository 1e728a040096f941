package livescan

import (
	"context"
	"sync"
	"time"
)

const (
	// burst is how long one round trip should hold up the server's other clients.
	burst = 2 * time.Millisecond

	// The scan rests for a multiple of the time that it keeps the server busy.
	usualRest   = 3
	longestRest = 12
	longestNap  = 2 * time.Second

	smallestBatch = 16
	largestBatch  = 1000

	// These bound the bytes that one pipeline or page makes a server go through.
	leastWork = 32 << 10
	mostWork  = 256 << 10
)

// pacer keeps a scan to a quarter of one server's time, and to less while the
// server is slow. An unlimited pacer holds no state, so workers may share it.
//
// All of a round trip counts as the server's time, apart from the network's
// part. That errs on the server's side: it includes our own decoding, and any
// wait behind other clients.
type pacer struct {
	unlimited bool
	batch     int
	work      int64
	rest      float64
	quickest  time.Duration // of all round trips
	longest   time.Duration // the server's part, in the current batch
	resume    time.Time
}

func newPacer(rate int) *pacer {
	return &pacer{unlimited: rate == Unlimited, batch: smallestBatch, work: mostWork, rest: usualRest, quickest: time.Hour}
}

// wait lets short rests add up until they are worth a sleep.
func (p *pacer) wait(ctx context.Context) error {
	if nap := time.Until(p.resume); nap > time.Millisecond {
		return sleep(ctx, min(nap, longestNap))
	}
	return ctx.Err()
}

func (p *pacer) observe(start time.Time, roundTrip time.Duration) {
	if p.unlimited {
		return
	}
	const leastServerTime = 200 * time.Microsecond
	p.quickest = min(p.quickest, roundTrip)
	busy := roundTrip - max(0, p.quickest-leastServerTime)
	p.longest = max(p.longest, busy)

	if busy > p.tolerance() {
		p.work = max(p.work*2/3, leastWork)
	} else if busy < p.tolerance()/2 {
		p.work = min(p.work*9/8, mostWork)
	}
	if busy > 4*p.tolerance() {
		p.rest = min(2*p.rest, longestRest)
	} else {
		p.rest = max(0.8*p.rest, usualRest)
	}
	owed := min(max(0, p.resume.Sub(start)), time.Millisecond)
	p.resume = start.Add(owed + busy + time.Duration(p.rest*float64(busy)))
}

// tolerance allows for jitter, which grows with the distance to the server.
func (p *pacer) tolerance() time.Duration { return burst + p.quickest }

// nextBatch is how many keys to take next, judged by how the last batch went.
func (p *pacer) nextBatch() int {
	switch {
	case p.unlimited:
		return largestBatch
	case p.longest > p.tolerance():
		p.batch = max(p.batch*2/3, smallestBatch)
	case p.longest < p.tolerance()/2:
		p.batch = min(p.batch*5/4, largestBatch)
	}
	p.longest = 0
	return p.batch
}

// rateLimit caps keys a second, if perSecond is positive.
type rateLimit struct {
	perSecond int

	mutex sync.Mutex
	free  time.Time // when the keys taken so far are paid for
}

// trim keeps a batch to a tenth of a second's keys, so that the load is even.
func (r *rateLimit) trim(batch int) int {
	if r.perSecond <= 0 {
		return batch
	}
	return min(batch, r.perSecond/10+1)
}

// take waits until the earlier keys are paid for.
func (r *rateLimit) take(ctx context.Context, keys int) error {
	if r.perSecond <= 0 {
		return nil
	}
	r.mutex.Lock()
	now := time.Now()
	wait := max(0, r.free.Sub(now))
	r.free = now.Add(wait + time.Duration(keys)*time.Second/time.Duration(r.perSecond))
	r.mutex.Unlock()
	return sleep(ctx, wait)
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
