package budget

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Run is how a budget is checked.
type Run struct {
	Shards  []analyzer.Opener
	Pricing costmodel.Options
	// Baseline is what growth is measured from. Without one, growth limits are skipped.
	Baseline *Baseline
	// Offenders is how many keys each broken limit names.
	Offenders int
	// AllowOverlap adds up shards that seem to hold the same keys.
	AllowOverlap bool
}

// Check judges every key of the shards, on all cores. Where it cannot see and
// price them all, it gives an error and no verdict.
func (b Budget) Check(ctx context.Context, run Run) (*Verdict, error) {
	if err := run.Baseline.covers(b); err != nil {
		return nil, err
	}
	all := &fleetCount{tally: b.NewTally(run.Offenders)}
	state, err := analyzer.Census(ctx, run.Shards, run.Pricing, func(origin keyspace.Origin) analyzer.Taker {
		return &workerCount{fleet: all, source: origin.Label, tally: b.NewTally(run.Offenders)}
	})
	if err != nil {
		return nil, err
	}
	if err := state.CheckDistinct(); err != nil && !run.AllowOverlap {
		return nil, err
	}
	if state.Sampled() {
		return nil, ErrSampled
	}
	fleet := Fleet{
		Sources: state.Labels(), PricedFor: state.PricedFor(), Total: Total(state.Total()), TableBytes: state.Tables(), Notes: state.PricingNotes(),
	}
	if all.estimated > 0 {
		fleet.Notes = append(fleet.Notes, fmt.Sprintf("Sizes are estimates for %d of the keys, such as module values.", all.estimated))
	}
	return all.tally.Judge(fleet, run.Baseline)
}

// ErrSampled refuses a verdict on some of the keys.
var ErrSampled = errors.New("a sample can miss the key that breaks a limit, so check never judges one: leave out --sample")

type fleetCount struct {
	sync.Mutex
	tally     *Tally
	estimated int64
}

type workerCount struct {
	fleet     *fleetCount
	source    string
	tally     *Tally
	estimated int64
}

func (w *workerCount) Take(r *keyspace.Record, cost *costmodel.Cost) error {
	// No flag makes a server show the inside of a module value and its like.
	if r.Value == nil && r.Type < keyspace.Module {
		return fmt.Errorf("%s lets keys be measured but not read, which is too rough for a verdict: pass --touch, or check a dump", w.source)
	}
	if cost.Estimated {
		w.estimated++
	}
	w.tally.Add(r, cost.Encoding, cost.Bytes, cost.Elements)
	return nil
}

func (w *workerCount) Done() {
	w.fleet.Lock()
	defer w.fleet.Unlock()
	w.fleet.tally.Merge(w.tally)
	w.fleet.estimated += w.estimated
}
