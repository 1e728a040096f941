package plan

import (
	"slices"

	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/analyzer/savings"
)

// WithSavings is the same plan after the largest changes that can be made together.
type WithSavings struct {
	Applied []savings.Saving `json:"applied"`
	// Bytes is what they free today. Estimated means that one of them is not exact.
	Bytes     int64 `json:"bytes"`
	Estimated bool  `json:"estimated"`
	Today     Size  `json:"today"`
	Horizon   Size  `json:"horizon"`
	Outcome
}

// withSavings returns nil where there are none to make.
func (p *planner) withSavings(f *forecast, report *savings.Report) (*WithSavings, *forecast) {
	compatible := slices.DeleteFunc(slices.Clone(report.Savings), func(s savings.Saving) bool { return !s.InTotal })
	w := &WithSavings{Applied: compatible[:min(len(compatible), p.Savings)]}
	if len(w.Applied) == 0 {
		return nil, nil
	}
	var removable float64
	for _, saving := range compatible {
		removable += keysMergedBy(saving)
	}
	trends, names := slices.Clone(f.trends), families.Group(p.state.Weights())
	for _, saving := range w.Applied {
		removed := float64(report.SavingsTotal.Keys) * keysMergedBy(saving) / max(removable, 1)
		parts := p.partsOf(f, names, saving)
		// A saving includes the tables that shrink, which the nodes price by themselves.
		fewerKeys := f.with(shrunk(slices.Clone(f.trends), parts, removed, 0), nil)
		inTables := p.size(f, 0).Bytes - p.size(fewerKeys, 0).Bytes
		trends = shrunk(trends, parts, removed, float64(saving.Bytes-inTables))
		w.Estimated = w.Estimated || saving.Sampled || saving.Estimated
	}
	saved := f.with(trends, nil)
	w.Today, w.Horizon, w.Outcome = p.size(saved, 0), p.size(saved, p.Horizon), p.outcome(saved)
	w.Bytes = p.size(f, 0).Bytes - w.Today.Bytes
	return w, saved
}

// keysMergedBy counts the keys that a saving turns into fewer, or into none.
func keysMergedBy(saving savings.Saving) float64 {
	if slices.Contains([]savings.Kind{savings.HashPacking, savings.EntityHash, savings.DropExpired, savings.DropIdle}, saving.Kind) {
		return float64(saving.Keys)
	}
	return 0
}

// partsOf divides a saving among the trends, by the bytes of the families that it
// names, or of all. It names today's own, which history may have grouped differently.
func (p *planner) partsOf(f *forecast, names []string, saving savings.Saving) []float64 {
	named := func(name string) bool { return name == saving.Family || slices.Contains(saving.Families, name) }
	everywhere := !slices.ContainsFunc(names, named)
	parts, total := make([]float64, len(f.trends)), 0.0
	for i, t := range f.trends {
		for _, pattern := range t.patterns {
			if everywhere || named(names[pattern]) {
				parts[i] += float64(p.state.Patterns[pattern].Tally.Bytes)
			}
		}
		total += parts[i]
	}
	for i := range parts {
		parts[i] /= total
	}
	return parts
}

// shrunk takes keys and bytes from the trends as fractions of what they hold
// today, so that a saving grows with its family.
func shrunk(trends []trend, parts []float64, keys, bytes float64) []trend {
	for i := range trends {
		today := trends[i].on(0)
		left := amount{keys: max(today.keys-parts[i]*keys, 0), bytes: max(today.bytes-parts[i]*bytes, 0)}
		left.expires, left.expiringBytes = min(today.expires, left.keys), min(today.expiringBytes, left.bytes)
		for field, was := range today.fields() {
			if *was > 0 {
				trends[i].curves[field] = trends[i].curves[field].times(*left.fields()[field] / *was)
			}
		}
	}
	return trends
}
