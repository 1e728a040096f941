// Package savings prices changes that would save memory.
package savings

import (
	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Options shape what is gathered. The zero value is the default.
type Options struct{}

// Tally is what savings need to know about the keys of one tracked pattern.
type Tally struct{}

// Merge adds other's keys. It shares no memory with other afterwards.
func (t *Tally) Merge(other *Tally) {}

// Validate checks a tally that was read from a file.
func (t *Tally) Validate() error { return nil }

// State is what savings need to know about all keys together.
type State struct{}

// Merge adds other's keys.
func (s *State) Merge(other *State) {}

// Validate checks a state that was read from a file.
func (s *State) Validate() error { return nil }

// Collector gathers from the keys that one goroutine reads from one shard.
type Collector struct{ meter *costmodel.Meter }

// NewCollector returns a collector for a shard's server.
func NewCollector(server *costmodel.Server, origin keyspace.Origin, options Options) (*Collector, error) {
	return &Collector{server.NewMeter()}, nil
}

// Meter is what must price the keys that the collector is given.
func (c *Collector) Meter() *costmodel.Meter { return c.meter }

// Pass notes a key that the filter leaves out.
func (c *Collector) Pass(r *keyspace.Record) {}

// Add counts the key that the meter priced last.
func (c *Collector) Add(t *Tally, r *keyspace.Record, cost *costmodel.Cost, id families.ID) error {
	return nil
}

// State returns what has been gathered beside the tallies.
func (c *Collector) State() State { return State{} }
