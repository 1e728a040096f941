package plan

import (
	"errors"
	"fmt"
)

// Days is a length of time.
type Days float64

// The units of a plan's time. A month is a twelfth of a year.
const (
	Day   Days = 1
	Week  Days = 7
	Year  Days = 365.25
	Month      = Year / 12
)

// Limits on what a plan looks at.
const (
	// Lookahead is how far the day on which memory runs out is searched for.
	Lookahead = 10 * Year
	// MostShards is the size that Redis Cluster is designed for.
	MostShards = 1000
)

// Growth is the same for every family: either a fraction, compounded, or bytes.
type Growth struct {
	Fraction float64 `json:"fraction,omitempty"`
	Bytes    int64   `json:"bytes,omitempty"`
	Per      Days    `json:"per_days"`
}

// Fit is the shape of the curve that is drawn through a family's history.
type Fit string

// The fits.
const (
	Linear   Fit = "linear"
	Compound Fit = "compound"
)

// Options are a plan's assumptions. Sizes are those of one node, and a size
// or count of 0 is worked out from the data.
type Options struct {
	Growth  Growth `json:"growth,omitzero"`
	Fit     Fit    `json:"fit"`
	Horizon Days   `json:"horizon_days"`

	// MaxMemory and NodeRAM are what there is today.
	MaxMemory int64 `json:"maxmemory,omitempty"`
	NodeRAM   int64 `json:"node_ram,omitempty"`

	Shards       int   `json:"shards,omitempty"`
	MinShardSize int64 `json:"min_shard_size"`
	MaxShardSize int64 `json:"max_shard_size"`
	Replicas     int   `json:"replicas"`
	// Overhead is what a server holds besides its keys and their tables.
	Overhead int64 `json:"overhead,omitempty"`
	Backlog  int64 `json:"repl_backlog,omitempty"`

	// These are fractions of maxmemory.
	Headroom      float64 `json:"headroom"`
	CopyOnWrite   float64 `json:"copy_on_write"`
	Fragmentation float64 `json:"fragmentation"`
	// MaxMemoryShare is the most of a node's RAM that maxmemory may be.
	MaxMemoryShare float64 `json:"maxmemory_share"`
	// Evict is the fraction of the keys' bytes that each policy is asked to free.
	Evict float64 `json:"evict"`
	// Savings is how many of the largest to make in the second plan.
	Savings int `json:"savings"`
	// Price is that of a GiB of RAM for a month.
	Price float64 `json:"price_per_gib_month,omitempty"`
}

// Defaults returns the assumptions that hold unless a flag says otherwise.
func Defaults() Options {
	return Options{
		Fit: Linear, Horizon: Year, MinShardSize: 2 << 30, MaxShardSize: 6 << 30, Replicas: 1,
		Headroom: 0.1, CopyOnWrite: 0.2, Fragmentation: 0.1, MaxMemoryShare: 0.75, Evict: 0.1, Savings: 3,
	}
}

// Validate names the first flag whose value no plan can be made with.
func (o *Options) Validate() error {
	const mostReplicas = 100
	switch {
	case o.Horizon < Day || o.Horizon > Lookahead:
		return errors.New("--horizon must be from 1 day to 10 years")
	case o.Growth.Fraction <= -1:
		return errors.New("--growth cannot take away 100% or more")
	case o.Shards < 0 || o.Shards > MostShards:
		return fmt.Errorf("--shards must be from 1 to %d", MostShards)
	case o.Replicas < 0 || o.Replicas > mostReplicas:
		return fmt.Errorf("--replicas must be from 0 to %d", mostReplicas)
	case o.Savings < 0:
		return errors.New("--savings cannot be negative")
	case max(o.MaxMemory, o.NodeRAM, o.Overhead, o.Backlog, o.MaxShardSize) > mostBytes:
		return errors.New("no size may be above 1 PiB")
	case o.MaxShardSize < emptyServer:
		return errors.New("--max-shard-size is less than 1 MiB: give it a unit, as in 6gb")
	case o.MaxMemory > 0 && o.MaxMemory < emptyServer, o.NodeRAM > 0 && o.NodeRAM < emptyServer:
		return errors.New("--maxmemory or --node-ram is less than an empty server holds: give it a unit, as in 8gb")
	case o.NodeRAM > 0 && o.MaxMemory > o.NodeRAM:
		return errors.New("--maxmemory is more than --node-ram: both are for one node")
	case o.Headroom > 0.9:
		return errors.New("--headroom must be at most 90%")
	case o.CopyOnWrite > 1:
		return errors.New("--copy-on-write must be at most 100%: a fork copies each page once")
	case o.Fragmentation > 10:
		return errors.New("--fragmentation must be at most 1000%")
	case o.MaxMemoryShare < 0.1 || o.MaxMemoryShare > 1:
		return errors.New("--maxmemory-share must be from 10% to 100%")
	case o.Evict <= 0 || o.Evict > 1:
		return errors.New("--evict must be above 0% and at most 100%")
	}
	return nil
}

// ramPerByte is the RAM that each byte of maxmemory needs.
func (o *Options) ramPerByte() float64 {
	return max(1/o.MaxMemoryShare, 1+o.CopyOnWrite+o.Fragmentation)
}
