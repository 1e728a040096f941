package livescan

import (
	"sync"

	"github.com/rdbcost/rdbcost/keyspace"
)

// visitorPool lends each visitor to one worker at a time.
type visitorPool struct {
	idle     chan keyspace.Visitor
	flushing sync.Mutex
}

func newVisitorPool(visitors []keyspace.Visitor) *visitorPool {
	p := &visitorPool{idle: make(chan keyspace.Visitor, len(visitors))}
	for _, visitor := range visitors {
		p.idle <- visitor
	}
	return p
}

// lend has a visitor take one run of keys. A server's keys have no order, so
// runs are flushed as they end.
func (p *visitorPool) lend(run func(keyspace.Visitor) error) error {
	visitor := <-p.idle
	defer func() { p.idle <- visitor }()
	err := run(visitor)
	if flusher, ok := visitor.(keyspace.Flusher); ok && err == nil {
		p.flushing.Lock()
		defer p.flushing.Unlock()
		return flusher.Flush()
	}
	return err
}
