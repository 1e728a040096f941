package livescan

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Source is one shard of a deployment, as a [keyspace.Source].
type Source struct {
	shard  shard
	node   *node
	origin keyspace.Origin
	// fraction is the share of the keys to draw at random, or 0 for all of them.
	fraction float64
}

// Origin implements keyspace.Source.
func (s *Source) Origin() keyspace.Origin { return s.origin }

// Keys is how many keys the shard held when it was opened.
func (s *Source) Keys() int64 { return s.node.keyCount() }

// Sample makes Read visit a random fraction of the keys, if that is below 1.
// Shards that go into one report need the same fraction.
func (s *Source) Sample(fraction float64) {
	if fraction < 1 {
		s.fraction, s.origin.Population = fraction, s.Keys()
	}
}

// Close implements keyspace.Source. Connections last no longer than a read.
func (s *Source) Close() error { return nil }

// Read implements keyspace.Source. It visits each key that exists throughout
// the read once, and others at most once.
func (s *Source) Read(ctx context.Context, visitors []keyspace.Visitor) error {
	if s.fraction == 0 {
		return s.readShard(ctx, visitors, func(l *link, _ int64) feed { return scanFeed(l) })
	}
	p := newPass(visitors, func(l *link, keys int64) feed {
		// Rounding at random keeps a small database from weighing too much or too little.
		return sampleFeed(l, int64(s.fraction*float64(keys)+rand.Float64()))
	})
	return p.readNode(ctx, s.node, nil)
}

// Lookup visits the key of that name in each database of the shard that has one.
func (s *Source) Lookup(ctx context.Context, name []byte, visitor keyspace.Visitor) error {
	return s.readShard(ctx, []keyspace.Visitor{visitor}, func(*link, int64) feed { return nameFeed(string(name)) })
}

// readShard reads the shard's node, and then follows any slots that have left
// it. The other shards leave those slots alone, so that each key has one reader.
func (s *Source) readShard(ctx context.Context, visitors []keyspace.Visitor, newFeed feedMaker) error {
	p := newPass(visitors, newFeed)
	if s.shard.slots == nil {
		return p.readNode(ctx, s.node, nil)
	}
	p.counted = new(ledger)
	if err := p.readNode(ctx, s.node, s.shard.slots); err != nil {
		return err
	}
	return p.follow(ctx, s.node.deployment, s.shard, 0)
}

// unlimitedWorkers keep a server busy while their replies are decoded and visited.
const unlimitedWorkers = 4

// pass is one read of a shard.
type pass struct {
	newFeed  feedMaker
	visitors *visitorPool
	counted  *ledger // nil where keys cannot move
}

func newPass(visitors []keyspace.Visitor, newFeed feedMaker) *pass {
	return &pass{newFeed: newFeed, visitors: newVisitorPool(visitors)}
}

func (p *pass) follow(ctx context.Context, d *deployment, from shard, moves int) error {
	const mostMoves = 8
	destinations, err := d.departures(ctx, from)
	if err != nil {
		return err
	}
	for _, to := range destinations {
		if moves == mostMoves {
			return fmt.Errorf("%s: its slots keep moving: scan again once the resharding has ended", d.label(from.primary))
		}
		// Only a primary answers for a slot that is still on its way.
		n, err := d.survey(ctx, to.primary)
		if err != nil {
			return err
		}
		n.importing = true
		p.counted.follow(to.slots)
		if err := p.readNode(ctx, n, to.slots); err != nil {
			return err
		}
		if err := p.follow(ctx, d, to, moves+1); err != nil {
			return err
		}
	}
	return nil
}

// readNode reads the keys in some slots, or all keys if slots is nil.
func (p *pass) readNode(ctx context.Context, n *node, slots *slotSet) error {
	for _, db := range slices.Sorted(maps.Keys(n.keys)) {
		if err := p.readDatabase(ctx, n, db, slots); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) readDatabase(ctx context.Context, n *node, db int, slots *slotSet) error {
	group, ctx := errgroup.WithContext(ctx)
	l := n.connect(ctx, db)
	defer l.close()
	next := shared(p.newFeed(l, n.keys[db]))
	workers := 1
	if n.pacer.unlimited {
		workers = unlimitedWorkers
	}
	for range workers {
		r := &reader{pass: p, node: n, link: l, db: db, singly: n.inCluster()}
		group.Go(func() error {
			for {
				names, more, err := next(ctx, n.keyRate.trim(n.pacer.nextBatch()))
				if slots != nil {
					names = p.counted.uncounted(slots, db, names)
				}
				if err == nil {
					err = r.read(ctx, names)
				}
				if err != nil || !more {
					return err
				}
			}
		})
	}
	return group.Wait()
}
