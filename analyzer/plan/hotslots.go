package plan

import (
	"cmp"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/keyspace"
)

// HotSlot is a slot in which history shows a good part of all growth, as it does
// for a stream that is never trimmed. That growth stays on one shard.
type HotSlot struct {
	Slot int `json:"slot"`
	// Tag or Key holds most of the slot, if any does.
	Tag   keyspace.Name `json:"mostly_tag,omitempty"`
	Key   keyspace.Name `json:"mostly_key,omitempty"`
	Share float64       `json:"share_of_growth"`

	bytes float64 // today
}

const (
	leastHotShare = 0.01
	// A hot slot was this many times the mean from the start. A big key that
	// changes its name from day to day was not.
	leastHotWeight = 4
)

// placement says where growth goes: to the hot slots, and the rest to all other
// keys in proportion to their bytes.
type placement struct {
	hot []HotSlot
	// total is the bytes of all keys today, and rest the factor on those outside hot slots.
	total, rest float64
}

func (p *planner) place(f *forecast, history []*analyzer.State) placement {
	placed := placement{hot: []HotSlot{}, total: f.measured.bytes, rest: 1}
	states, added := append(slices.Clone(history), p.state), f.on(p.Horizon).bytes-f.measured.bytes
	if len(history) == 0 || added <= 0 || slices.ContainsFunc(states, (*analyzer.State).Sampled) {
		return placed
	}
	var hotShare, hotBytes float64
	heavy := leastHotWeight * states[0].Total().Bytes / keyspace.NumSlots
	for slot := range keyspace.NumSlots {
		if states[0].Slots[slot].Bytes <= heavy {
			continue
		}
		days, values := make([]Days, len(states)), make([]float64, len(states))
		for i, s := range states {
			days[i], values[i] = p.dayOf(s), float64(s.Slots[slot].Bytes)
		}
		c := fit(p.Fit, days, values)
		if share := (c.on(p.Horizon) - c.today) / added; share >= leastHotShare {
			hot := HotSlot{Slot: slot, Share: share, bytes: c.today}
			hot.Tag, hot.Key = p.state.MostOf(slot)
			placed.hot, hotShare, hotBytes = append(placed.hot, hot), hotShare+share, hotBytes+c.today
		}
	}
	for i := range placed.hot {
		placed.hot[i].Share /= max(hotShare, 1)
	}
	slices.SortStableFunc(placed.hot, func(a, b HotSlot) int { return cmp.Compare(b.Share, a.Share) })
	placed.rest = max(1-hotShare, 0) * placed.total / max(placed.total-hotBytes, 1)
	return placed
}

// growing returns what some keys gain when the fleet's bytes double. holds gives
// their part of a slot.
func (p placement) growing(bytes int64, holds func(slot int) float64) float64 {
	gain := float64(bytes) * p.rest
	for _, hot := range p.hot {
		gain += holds(hot.Slot) * (hot.Share*p.total - hot.bytes*p.rest)
	}
	return max(gain, 0)
}

// grownBytes is what bytes come to when the fleet's have grown by a factor.
func grownBytes(bytes int64, growing, factor float64) float64 {
	if factor < 1 {
		return float64(bytes) * factor
	}
	return float64(bytes) + growing*(factor-1)
}

// within holds all of each slot in a range.
func within(first, end int) func(slot int) float64 {
	return func(slot int) float64 {
		if first <= slot && slot < end {
			return 1
		}
		return 0
	}
}

// partOf shares each slot equally among the shards that have keys in it.
func (p *planner) partOf(shard *analyzer.Shard) func(slot int) float64 {
	return func(slot int) float64 {
		if !shard.Slots.Has(slot) {
			return 0
		}
		return 1 / float64(len(p.state.Holders(slot)))
	}
}
