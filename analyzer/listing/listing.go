// Package listing prices keys one by one and passes them on as rows, in the
// order of their sources, however many cores do the work.
package listing

import (
	"context"
	"runtime"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Row is one key. It is valid only during the call that receives it.
type Row struct {
	// Key is the name as it may be shown, not yet escaped.
	Key    []byte
	Record *keyspace.Record
	Cost   *costmodel.Cost
	// Slot is -1 where names are hidden, as it would help to guess them.
	Slot int
	// Estimated marks a size that the source does not determine, or that comes
	// from a profile never checked against that server.
	Estimated bool
	// Sampled marks a row of a source whose other keys were not all read.
	Sampled bool
}

// KnowsElements reports whether they were counted, as those of a module's key are not.
func (r *Row) KnowsElements() bool { return r.Cost.Elements > 0 || !r.Cost.Estimated }

// KnowsLargest reports whether the elements were measured, as those of a stream are not.
func (r *Row) KnowsLargest() bool {
	return r.Cost.LargestElement > 0 || r.Record.Type != keyspace.Stream && !r.Cost.Estimated
}

// Output takes the rows of one source after another.
type Output interface {
	// NewBatch returns a buffer for one goroutine's rows from a source.
	NewBatch(source string) Batch
	// End follows the last row of a source.
	End(source Source) error
}

// Batch gathers rows side by side with other batches. Flushes are made one at
// a time, in the order of the rows.
type Batch interface {
	Add(row *Row)
	keyspace.Flusher
}

// Source sums up what was listed from one shard.
type Source struct {
	Label   string           `json:"source"`
	Rows    int64            `json:"rows"`
	Pricing analyzer.Pricing `json:"pricing"`
	// Population is the number of keys on a server that was only sampled.
	Population int64 `json:"population,omitempty"`
	// Dropped counts the expired keys that the target would not load.
	Dropped int64 `json:"dropped_keys,omitempty"`
	// Damage is the error that cut the read short.
	Damage string `json:"damage,omitempty"`

	origin keyspace.Origin
}

// Overlaps returns the sources whose origins show that they hold the same keys.
func Overlaps(sources []Source) []analyzer.Overlap {
	var state analyzer.State
	for _, source := range sources {
		state.Shards = append(state.Shards, analyzer.Shard{Origin: source.origin, All: analyzer.Sum{Keys: source.Rows}})
	}
	return state.Overlaps()
}

// Options steer a listing.
type Options struct {
	Pricing costmodel.Options
	Filter  analyzer.Filter
	// Tolerates, if set, says which read errors give a partial listing.
	Tolerates func(error) bool
	// Hide, if set, returns what stands for a name. It is called concurrently.
	Hide func(name []byte) []byte
}

// List sends a row for each selected key of the shards to out.
func List(ctx context.Context, shards []analyzer.Opener, options Options, out Output) ([]Source, error) {
	sources := make([]Source, len(shards))
	for i, open := range shards {
		var err error
		if sources[i], err = options.list(ctx, open, out); err != nil {
			return nil, err
		}
		if err := out.End(sources[i]); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func (o Options) list(ctx context.Context, open analyzer.Opener, out Output) (Source, error) {
	selector, err := o.Filter.Compile()
	if err != nil {
		return Source{}, err
	}
	shard, err := open()
	if err != nil {
		return Source{}, err
	}
	defer shard.Close()
	origin := shard.Origin()
	server, err := costmodel.Resolve(origin, o.Pricing)
	if err != nil {
		return Source{}, err
	}
	confidence, _ := server.Confidence()

	listers := make([]*lister, runtime.GOMAXPROCS(0))
	visitors := make([]keyspace.Visitor, len(listers))
	for i := range listers {
		listers[i] = &lister{
			Batch: out.NewBatch(origin.Label), meter: server.NewMeter(), selector: selector, hide: o.Hide,
			unchecked: confidence != costmodel.Checked, row: Row{Sampled: origin.Population > 0},
		}
		listers[i].meter.Inspect(0, 0) // for the largest element
		visitors[i] = listers[i]
	}
	source := Source{Label: origin.Label}
	if err := shard.Read(ctx, visitors); err != nil {
		if o.Tolerates == nil || !o.Tolerates(err) {
			return source, err
		}
		if source.Damage = err.Error(); o.Hide != nil {
			source.Damage = origin.Label + " is damaged" // the cause names a key
		}
	}
	for _, l := range listers {
		source.Rows += l.flushed.rows
		source.Dropped += l.flushed.dropped
	}
	source.origin = shard.Origin() // reading has added to it
	source.Pricing, source.Population = analyzer.PricingOf(server, source.origin), source.origin.Population
	return source, nil
}

// lister makes rows of the keys that one goroutine reads.
type lister struct {
	Batch
	meter     *costmodel.Meter
	selector  *analyzer.Selector
	hide      func(name []byte) []byte
	unchecked bool
	row       Row
	// Keys that were read ahead of some damage are seen, but never flushed.
	seen, flushed struct{ rows, dropped int64 }
	_             [64]byte // keeps another core's lister off these cache lines
}

// Visit implements keyspace.Visitor.
func (l *lister) Visit(r *keyspace.Record) error {
	if !l.selector.Wants(r) {
		return nil
	}
	cost, err := l.meter.Price(r)
	switch {
	case err != nil:
		return err
	case cost.Dropped:
		l.seen.dropped++
		return nil
	case !l.selector.LargeEnough(cost.Bytes):
		return nil
	}
	row := &l.row
	row.Record, row.Cost, row.Estimated = r, cost, cost.Estimated || l.unchecked
	if l.hide == nil {
		row.Key, row.Slot = r.Name, keyspace.Slot(r.Name)
	} else {
		row.Key, row.Slot = l.hide(r.Name), -1
	}
	l.seen.rows++
	l.Add(row)
	return nil
}

// Flush implements keyspace.Flusher.
func (l *lister) Flush() error {
	l.flushed = l.seen
	return l.Batch.Flush()
}
