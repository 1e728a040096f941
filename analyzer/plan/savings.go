package plan

import (
	"slices"

	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/analyzer/savings"
)

func applied(report *savings.Report) []savings.Saving {
	return slices.DeleteFunc(slices.Clone(report.Savings), func(s savings.Saving) bool { return !s.InTotal })
}

// afterSavings shrinks each family by the fraction that its savings free today,
// so that a saving grows with its family. The keys that go make the tables
// smaller too, which the nodes price by themselves.
func (p *planner) afterSavings(f *forecast, report *savings.Report) *forecast {
	keysLeft := max(1-float64(report.SavingsTotal.Keys)/f.measured.keys, 0)
	fewerKeys := func(a amount) amount {
		a.keys *= keysLeft
		a.expires = min(a.expires, a.keys)
		return a
	}
	inTables := p.size(f, 0).Bytes - p.size(f.with(f.trends, fewerKeys), 0).Bytes
	inKeys := float64(report.SavingsTotal.Bytes - inTables)

	shares, trends := p.sharesOfSavings(f, applied(report)), slices.Clone(f.trends)
	excess := 0.0 // what a family is too small to give comes from them all
	for i := range trends {
		t, bytes := &trends[i], trends[i].on(0).bytes
		freed := min(shares[i]*inKeys, bytes)
		excess += shares[i]*inKeys - freed
		t.curves[bytesField] = t.curves[bytesField].times(1 - freed/bytes)
	}
	rest := max(f.with(trends, nil).on(0).bytes, 1)
	return f.with(trends, func(a amount) amount {
		a.bytes *= max(1-excess/rest, 0)
		return fewerKeys(a)
	})
}

// sharesOfSavings divides the savings among the trends. Savings name today's own
// families, which history may have grouped differently.
func (p *planner) sharesOfSavings(f *forecast, applied []savings.Saving) []float64 {
	names := families.Group(p.state.Weights())
	familyBytes := map[string]float64{}
	for i, name := range names {
		familyBytes[name] += float64(p.state.Patterns[i].Tally.Bytes)
	}
	var total, everywhere float64
	byFamily := map[string]float64{}
	for _, saving := range applied {
		if total += float64(saving.Bytes); familyBytes[saving.Family] > 0 {
			byFamily[saving.Family] += float64(saving.Bytes)
		} else {
			everywhere += float64(saving.Bytes)
		}
	}
	shares := make([]float64, len(f.trends))
	for i, t := range f.trends {
		saved := everywhere * t.on(0).bytes / f.measured.bytes
		for _, pattern := range t.patterns {
			name := names[pattern]
			saved += byFamily[name] * float64(p.state.Patterns[pattern].Tally.Bytes) / familyBytes[name]
		}
		shares[i] = saved / max(total, 1)
	}
	return shares
}
