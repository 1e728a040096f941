package analyzer

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// ScanOptions steer a Scan.
type ScanOptions struct {
	Settings
	// BigKeys lengthens the rankings of keys beyond SavedBigKeys.
	BigKeys int
	// Tolerates, if set, says which read errors give a partial result.
	Tolerates func(error) bool
}

// Opener opens a shard when its turn comes, so that only a few are open at once.
type Opener func() (keyspace.Source, error)

type scanner struct {
	ScanOptions
	selector *Selector
	rules    []*keyspace.Glob
	bigKeys  int
	workers  int // for each shard
}

// Scan reads, prices and tallies every key of the shards, on all cores.
func Scan(ctx context.Context, shards []Opener, options ScanOptions) (*State, error) {
	cores := runtime.GOMAXPROCS(0)
	s, err := newScanner(options, len(shards), cores)
	if err != nil {
		return nil, err
	}
	var merging sync.Mutex
	all := newState(options.Settings)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cores)
	for _, open := range shards {
		group.Go(func() error {
			state, err := s.scan(ctx, open)
			if err != nil {
				return err
			}
			merging.Lock()
			defer merging.Unlock()
			return all.Merge(state)
		})
	}
	return all, group.Wait()
}

func newScanner(options ScanOptions, shards, cores int) (s *scanner, err error) {
	// Two workers a shard keep the cores busy while the largest shard finishes.
	s = &scanner{ScanOptions: options, bigKeys: max(options.BigKeys, SavedBigKeys), workers: min(cores, max(cores/max(shards, 1), 2))}
	if options.Tolerates != nil {
		s.workers = 1 // or one could tally keys past the damage before another meets it
	}
	for _, rule := range options.Families {
		s.rules = append(s.rules, keyspace.CompileGlob(rule))
	}
	if !options.Filter.IsZero() {
		s.selector, err = options.Filter.Compile()
	}
	return s, err
}

func (s *scanner) scan(ctx context.Context, open Opener) (*State, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	source, err := open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	server, err := costmodel.Resolve(source.Origin(), s.Pricing)
	if err != nil {
		return nil, err
	}

	collectors, visitors := make([]*collector, s.workers), make([]keyspace.Visitor, s.workers)
	for i := range collectors {
		if collectors[i], err = newCollector(s, server, source.Origin()); err != nil {
			return nil, err
		}
		visitors[i] = collectors[i]
	}
	shard := Shard{Server: server.Spec()}
	if err := source.Read(ctx, visitors); err != nil {
		if s.Tolerates == nil || !s.Tolerates(err) {
			return nil, err
		}
		shard.Damage = err.Error()
	}
	shard.Origin = source.Origin()

	state := newState(s.Settings)
	var spreads []*spread
	var slotIndex *costmodel.SlotIndex
	for _, c := range collectors {
		c.finish(&shard, state)
		spreads, slotIndex = append(spreads, &c.spread), slotIndex.Merge(c.meter.SlotIndex())
	}
	recordSpread(spreads, &shard, state)
	for i := range state.Slots {
		shard.All.Add(state.Slots[i].Sum)
	}
	shard.Tables = tables(server, &shard, state.Slots, slotIndex)
	state.Shards = []Shard{shard}
	state.trimRankings(s.bigKeys)
	return state, nil
}

// tables prices what holds a shard's keys together.
func tables(server *costmodel.Server, shard *Shard, slots *Slots, index *costmodel.SlotIndex) (bytes int64) {
	if dbs := shard.Databases; server.HasSlotTables() && len(dbs) == 1 && !shard.Sampled() {
		keys, expires := slots.columns()
		return server.SlotTables(keys, expires, nil) + server.Tables(costmodel.Population{WithFieldTTLs: dbs[0].WithFieldTTLs})
	}
	// The tables of a sampled server are sized for all of its keys.
	weight := shard.Weight()
	for _, db := range shard.Databases {
		bytes += server.Tables(costmodel.Population{
			Keys: scaled(db.Keys, weight), Expires: scaled(db.Expires, weight), WithFieldTTLs: scaled(db.WithFieldTTLs, weight),
			SlotIndex: index,
		})
	}
	return bytes
}
