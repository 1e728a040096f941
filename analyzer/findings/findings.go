// Package findings tells what is wrong with a keyspace.
package findings

import (
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Options shape what is gathered. The zero value is the default.
type Options struct{}

// Tally is what findings need to know about the keys of one tracked pattern.
type Tally struct{}

// Merge adds other's keys. It shares no memory with other afterwards.
func (t *Tally) Merge(other *Tally) {}

// Validate checks a tally that was read from a file.
func (t *Tally) Validate() error { return nil }

// State is what findings need to know about all keys together.
type State struct {
	Ages
}

// Merge adds other's keys.
func (s *State) Merge(other *State) { s.Ages.merge(&other.Ages) }

// Validate checks a state that was read from a file.
func (s *State) Validate() error { return s.Ages.validate() }

// Collector gathers from the keys that one goroutine reads from one shard.
type Collector struct {
	now   int64
	state State
}

// NewCollector returns a collector for the keys that a meter prices.
func NewCollector(meter *costmodel.Meter, origin keyspace.Origin, options Options) *Collector {
	return &Collector{now: origin.Time}
}

// InspectsFrom is the fewest elements at which the meter must look inside a packed value.
func (c *Collector) InspectsFrom(t keyspace.Type) int64 { return 1 << 62 }

// Add counts the key that the meter priced last.
func (c *Collector) Add(t *Tally, r *keyspace.Record, cost *costmodel.Cost) error {
	c.state.add(r, cost, c.now)
	return nil
}

// State returns what has been gathered beside the tallies.
func (c *Collector) State() State { return c.state }

// Report is the part of a result that tells of findings.
type Report struct{}
