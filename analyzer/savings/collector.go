package savings

import (
	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Collector gathers from the keys that one goroutine reads from one shard.
type Collector struct {
	server *costmodel.Server
	limits costmodel.Limits
	meter  *costmodel.Meter
	rivals []rival

	shard       uint32
	now         int64 // in Unix milliseconds, or 0 if not known
	idleSeconds int64

	// mostCompact is the highest limit on the entries of a compact encoding.
	mostCompact int64

	pairs *costmodel.PairSizes
	marks [markSlots]int64
	state State
}

// NewCollector returns a collector for a shard's server.
func NewCollector(server *costmodel.Server, origin keyspace.Origin, options Options) (*Collector, error) {
	c := &Collector{
		server: server, limits: server.Limits(),
		shard: shardID(origin.Label), now: origin.Time * 1000, idleSeconds: options.idleSeconds(),
	}
	var companions []*costmodel.Meter
	if options.Compare {
		for _, profile := range rivalProfiles() {
			other, err := server.With(costmodel.Options{Target: profile})
			if err != nil {
				return nil, err
			}
			companions = append(companions, other.NewMeter())
			c.rivals = append(c.rivals, rival{meter: companions[len(companions)-1]})
		}
	}
	c.meter = server.NewMeter(companions...)
	c.pairs = c.meter.MeasurePairs()
	l := &c.limits
	c.mostCompact = max(l.HashEntries.Value, l.ZSetEntries.Value, l.SetEntries.Value, l.IntsetEntries.Value)
	return c, nil
}

// Meter is what must price the keys that the collector is given.
func (c *Collector) Meter() *costmodel.Meter { return c.meter }

// Pass notes a key that the filter leaves out.
func (c *Collector) Pass(r *keyspace.Record) { c.noteMarks(r.Name) }

// Add counts the key that the meter priced last. It is on the hot path of a scan.
func (c *Collector) Add(t *Tally, r *keyspace.Record, cost *costmodel.Cost, id families.ID) error {
	c.noteMarks(r.Name)
	t.Places.add(place{c.shard, r.DB, 1})
	if c.rivals != nil {
		c.compare(r, cost)
	}
	if r.HasExpiry && r.ExpiredAt(c.now) {
		t.Expired.add(r, cost)
		return nil
	}
	if r.HasIdle && r.Idle >= c.idleSeconds && !cost.SharedValue {
		t.Idle.add(r, cost)
	}

	lazy := &t.Lasting
	if r.HasExpiry {
		lazy = &t.Expiring
	}
	cohort := made(lazy)
	if r.Value == nil && cost.Estimated {
		return nil // a live server only measured it
	}
	if r.Type != keyspace.String {
		cohort.OtherNames.add(min(int64(len(r.Name)), longName), 1)
		cohort.OtherBytes += cost.Bytes
		c.addCollection(t, r, cost)
		return nil
	}
	t.addSlack(cost)
	c.addString(t, &cohort.Strings, r, cost.Bytes, id)
	if r.String.Len >= largeValue {
		return c.addLarge(t, r, cost)
	}
	return nil
}

// State returns what has been gathered beside the tallies.
func (c *Collector) State() State {
	state := State{}
	state.Merge(&c.state)
	for slot, run := range c.marks {
		state.Marks.raise(uint8(slot), run)
	}
	for _, rival := range c.rivals {
		state.Merge(&State{Elsewhere: map[string]int64{rival.meter.Server().Spec().Profile: rival.extra}})
	}
	return state
}
