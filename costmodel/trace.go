package costmodel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Allocation is a key's allocations of one kind and size.
type Allocation struct {
	Label string `json:"label"`
	// Count is an expected value where it is not whole.
	Count float64 `json:"count"`
	// Size is what each one gets from the allocator.
	Size int64 `json:"size"`
	// Requested, Rounded and Reported are for all of them together. Reported is
	// their part in MEMORY USAGE.
	Requested int64 `json:"requested"`
	Rounded   int64 `json:"rounded"`
	Reported  int64 `json:"-"`
}

// Explanation itemises a key's cost.
type Explanation struct {
	Cost Cost
	// Allocations have Rounded sizes that sum to Cost.Bytes.
	Allocations []Allocation
	// EncodingReason says why the key has its encoding.
	EncodingReason string
	// UsageReasons say, one kind of allocation each, where MEMORY USAGE differs from Cost.Bytes.
	UsageReasons []string
}

// Explain is Price with an account of the result. It looks at every element.
func (m *Meter) Explain(r *keyspace.Record) (*Explanation, error) {
	var trace []Allocation
	m.tally.trace, m.value.over = &trace, overLimit{}
	defer func() { m.tally.trace = nil }()
	cost, err := m.Price(r)
	if err != nil {
		return nil, err
	}
	return &Explanation{
		Cost:           *cost,
		UsageReasons:   usageReasons(trace),
		Allocations:    byLabelAndSize(slices.DeleteFunc(trace, func(a Allocation) bool { return a.Rounded == 0 })),
		EncodingReason: m.encodingReason(),
	}, nil
}

func (t *tally) note(a Allocation) {
	at := slices.IndexFunc(*t.trace, func(b Allocation) bool { return b.Label == a.Label && b.Size == a.Size })
	if at < 0 {
		*t.trace = append(*t.trace, a)
		return
	}
	sum := &(*t.trace)[at]
	sum.Count += a.Count
	sum.Requested += a.Requested
	sum.Rounded += a.Rounded
	sum.Reported += a.Reported
}

// byLabelAndSize puts each label's sizes together and in order.
func byLabelAndSize(list []Allocation) []Allocation {
	rank := map[string]int{}
	for _, a := range list {
		if _, known := rank[a.Label]; !known {
			rank[a.Label] = len(rank)
		}
	}
	slices.SortFunc(list, func(a, b Allocation) int {
		return cmp.Or(cmp.Compare(rank[a.Label], rank[b.Label]), cmp.Compare(a.Size, b.Size))
	})
	return list
}

func usageReasons(trace []Allocation) []string {
	reasons := []string{}
	var byLabel tally
	byLabel.trace = new([]Allocation)
	for _, a := range trace {
		a.Size = 0
		byLabel.note(a)
	}
	for _, a := range *byLabel.trace {
		switch {
		case a.Reported == a.Rounded:
		case a.Reported == 0:
			reasons = append(reasons, fmt.Sprintf("%s: not counted (%d bytes)", a.Label, a.Rounded))
		case a.Rounded == 0 && a.Reported < 0:
			reasons = append(reasons, fmt.Sprintf("%s: counted as %d", a.Label, a.Reported))
		case a.Rounded == 0:
			reasons = append(reasons, fmt.Sprintf("%s: counted as %d bytes that the key does not hold", a.Label, a.Reported))
		case a.Reported == a.Requested:
			reasons = append(reasons, fmt.Sprintf("%s: counted before rounding, as %d bytes for %d", a.Label, a.Reported, a.Rounded))
		default:
			reasons = append(reasons, fmt.Sprintf("%s: counted as %d bytes for a real %d", a.Label, a.Reported, a.Rounded))
		}
	}
	return reasons
}
