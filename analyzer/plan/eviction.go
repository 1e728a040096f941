package plan

import (
	"slices"

	"github.com/rdbcost/rdbcost/internal/histogram"
)

// Eviction is what each maxmemory-policy could free on the day that the limit is
// reached, or today if it never is.
type Eviction struct {
	When
	// Bytes are those of all keys on that day.
	Bytes    int64    `json:"bytes"`
	Policies []Policy `json:"policies"`
}

// Measure is what a policy picks its keys by.
type Measure string

// The measures.
const (
	ByIdleTime  Measure = "idle_seconds"
	ByFrequency Measure = "frequency"
	ByTimeLeft  Measure = "ttl_seconds"
)

// Policy is one maxmemory-policy.
type Policy struct {
	Name string `json:"policy"`
	// Evictable is the bytes of the keys that it may evict.
	Evictable int64 `json:"evictable_bytes"`
	// Enough means that these are at least the share that Options.Evict asks for.
	Enough bool `json:"enough"`
	// Measure is empty for a policy that picks at random, or picks nothing.
	Measure Measure `json:"measure,omitempty"`
	// Reach is how far along its measure the policy goes to free that share of
	// today's keys, or as much as it can. It is nil where the source does not record the measure.
	Reach *int64 `json:"reach,omitempty"`
	// WritesFail is when the keys that it may not evict fill a shard by themselves.
	WritesFail *When `json:"writes_fail,omitempty"`
}

func (p *planner) eviction(f *forecast, limit *Limit) Eviction {
	var day Days
	var full, fullOfLasting *When
	if limit != nil && limit.RunsOut != nil {
		day, full = Days(limit.RunsOut.Days), limit.RunsOut
		if _, fills := p.tightest(f.with(f.trends, f.withoutExpiring)); fills != nil {
			fullOfLasting = new(p.when(max(fills.day, day)))
		}
	}
	then, ages := f.on(day), &p.state.Findings.Ages
	// The histograms hold what was read.
	goal := whole(p.Evict * f.measured.bytes / p.state.Weight())
	policy := func(name string, evictable float64, writesFail *When, measure Measure, weights ...*histogram.Histogram) Policy {
		return Policy{name, whole(evictable), evictable >= p.Evict*then.bytes, measure, reach(measure, goal, weights), writesFail}
	}
	return Eviction{p.when(day), whole(then.bytes), []Policy{
		policy("noeviction", 0, full, ""),
		policy("allkeys-lru", then.bytes, nil, ByIdleTime, &ages.Idle.WithTTL, &ages.Idle.WithoutTTL),
		policy("allkeys-lfu", then.bytes, nil, ByFrequency, &ages.Frequency.WithTTL, &ages.Frequency.WithoutTTL),
		policy("allkeys-random", then.bytes, nil, ""),
		policy("volatile-lru", then.expiringBytes, fullOfLasting, ByIdleTime, &ages.Idle.WithTTL),
		policy("volatile-lfu", then.expiringBytes, fullOfLasting, ByFrequency, &ages.Frequency.WithTTL),
		policy("volatile-ttl", then.expiringBytes, fullOfLasting, ByTimeLeft, &ages.TimeLeft),
		policy("volatile-random", then.expiringBytes, fullOfLasting, ""),
	}}
}

// withoutExpiring evicts every key with a TTL. The table of keys keeps its size.
func (f *forecast) withoutExpiring(a amount) amount {
	return amount{keys: max(a.keys-a.expires, f.measured.keys), bytes: a.bytes - a.expiringBytes}
}

// reach takes bins in the order of eviction, the longest idle or else the lowest
// first, until they hold the goal.
func reach(measure Measure, goal int64, weights []*histogram.Histogram) (last *int64) {
	var all histogram.Histogram
	for _, h := range weights {
		all.Merge(h)
	}
	var bins [][2]int64
	for floor, bytes := range all.All() {
		bins = append(bins, [2]int64{floor, bytes})
	}
	if measure == ByIdleTime {
		slices.Reverse(bins)
	}
	for _, bin := range bins {
		if last, goal = &bin[0], goal-bin[1]; goal <= 0 {
			break
		}
	}
	return last
}
