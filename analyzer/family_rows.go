package analyzer

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/rdbcost/rdbcost/costmodel"
)

// Order is what families are ranked by.
type Order string

// The orders. The zero Order is ByBytes.
const (
	ByBytes Order = "bytes"
	ByKeys  Order = "keys"
	ByHeat  Order = "heat"
)

func (s *summary) familyRows() ([]Family, error) {
	ranked := slices.Clone(s.families)
	switch s.Sort {
	case ByKeys:
		slices.SortStableFunc(ranked, func(a, b *FamilyTally) int { return cmp.Compare(b.Keys, a.Keys) })
	case ByHeat:
		if s.whole.Heat == (Heat{}) && s.whole.Keys > 0 {
			return nil, errors.New("cannot sort by heat: a dump records it only under an LFU or LRU maxmemory-policy, and this source has none")
		}
		slices.SortStableFunc(ranked, func(a, b *FamilyTally) int { return cmp.Compare(b.Heat.rank(), a.Heat.rank()) })
	}
	shown, rest := cut(ranked, s.Top)
	rows := make([]Family, len(shown))
	for i, family := range shown {
		rows[i] = s.familyRow(family)
	}
	if len(rest) > 0 {
		others := &FamilyTally{Pattern: OthersRow(len(rest))}
		for _, family := range rest {
			others.Merge(&family.Tally)
		}
		rows = append(rows, s.familyRow(others))
		rows[len(shown)].Bracketed = true
	}
	settle(rows, s.keys(), (*Family).sum)
	return withTables(s, rows, func(bytes int64) Family {
		return Family{Pattern: TablesRow, Bracketed: true, Sum: Sum{Bytes: bytes}, Overhead: bytes, Encodings: []TypeRow{}}
	}), nil
}

func (s *summary) familyRow(f *FamilyTally) Family {
	return Family{
		Pattern: f.Pattern, Sum: f.Scaled(s.weight), Margin: s.state.margin(&f.Tally), Estimated: f.Estimated.Keys > 0,
		Overhead:   scaled(f.Bytes-f.Data(), s.weight),
		Rounding:   scaled(f.Ledger[costmodel.Rounding], s.weight),
		WithoutTTL: Sum{f.Keys - f.Expiring.Keys, f.Bytes - f.Expiring.Bytes}.Scaled(s.weight),
		Sizes: Sizes{
			Mean: (f.Bytes + f.Keys/2) / f.Keys,
			P50:  f.quantile(0.5), P90: f.quantile(0.9), P99: f.quantile(0.99), Max: f.Largest,
		},
		Encodings: s.typeRows(&f.Tally),
		Frequency: mean(f.Heat.Frequency, f.Heat.CountedKeys),
		Idle:      mean(f.Heat.IdleSeconds, f.Heat.TimedKeys),
	}
}

// quantile is exact where it falls on the largest key, as in a family of one.
func (t *Tally) quantile(fraction float64) int64 {
	if math.Ceil(fraction*float64(t.Keys)) == float64(t.Keys) || t.Largest*t.Keys == t.Bytes {
		return t.Largest
	}
	return t.Sizes.Quantile(fraction)
}

// mean is to one decimal, or nil of nothing.
func mean(sum, count int64) *float64 {
	if count == 0 {
		return nil
	}
	return new(math.Round(float64(sum)/float64(count)*10) / 10)
}

// rank is higher for hotter keys.
func (h Heat) rank() float64 {
	switch {
	case h.CountedKeys > 0:
		return float64(h.Frequency) / float64(h.CountedKeys)
	case h.TimedKeys > 0:
		return -float64(h.IdleSeconds) / float64(h.TimedKeys)
	}
	return math.Inf(-1)
}
