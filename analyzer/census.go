package analyzer

import (
	"context"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Taker takes the priced keys that one goroutine reads from one shard.
type Taker interface {
	Take(r *keyspace.Record, cost *costmodel.Cost) error
	// Done follows the last key.
	Done()
}

// Census is a Scan that hands each priced key to a taker in place of the
// analyses. Its state describes the shards and their tables, and no family.
func Census(ctx context.Context, shards []Opener, pricing costmodel.Options, newTaker func(keyspace.Origin) Taker) (*State, error) {
	diverted := make([]Opener, len(shards))
	for i, open := range shards {
		diverted[i] = func() (keyspace.Source, error) {
			source, err := open()
			return divertedSource{source, newTaker}, err
		}
	}
	return Scan(ctx, diverted, ScanOptions{Settings: Settings{Pricing: pricing}})
}

type divertedSource struct {
	keyspace.Source
	newTaker func(keyspace.Origin) Taker
}

// Read leaves a scan's collectors only the counting that sizes the tables.
func (s divertedSource) Read(ctx context.Context, collectors []keyspace.Visitor) error {
	visitors := make([]keyspace.Visitor, len(collectors))
	for i, visitor := range collectors {
		c, taker := visitor.(*collector), s.newTaker(s.Origin())
		defer taker.Done()
		c.meter = c.meter.Server().NewMeter() // one that prices no what-ifs
		visitors[i] = &diversion{c, taker}
	}
	return s.Source.Read(ctx, visitors)
}

type diversion struct {
	*collector
	taker Taker
}

func (d *diversion) Visit(r *keyspace.Record) error {
	cost, err := d.meter.Price(r)
	if err != nil {
		return err
	}
	if cost.Dropped {
		d.dropped++
		return nil
	}
	d.count(r, cost)
	return d.taker.Take(r, cost)
}
