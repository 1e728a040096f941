package report

import (
	"slices"

	"github.com/rdbcost/rdbcost/analyzer/findings"
)

// expiry is left out where no key has a TTL.
func (v scanView) expiry() []Block {
	if !slices.ContainsFunc(v.Expiry, func(h findings.Horizon) bool { return h.Freed > 0 }) {
		return nil
	}
	table := Table{Columns: []Column{{"Expires", 0}, {"Keys", 0}, {"Memory", 0}, {"Share", 2}, {"", 3}, {"Freed by then", 1}}}
	chart := Histogram{Title: "Memory by time left"}
	for _, h := range v.Expiry {
		label, freed := h.Within, v.size(h.Freed, false)
		switch h.Within {
		case findings.Expired:
			label = "already, but held"
		case findings.Never:
			freed = Cell{}
		case findings.Later:
		default:
			label = "within " + h.Within
		}
		if h.Keys > 0 {
			table.Add(Text(label), v.count(h.Keys), v.size(h.Bytes, false), Percent(v.share(h.Bytes)), Bar(v.share(h.Bytes)), freed)
		}
		if h.Within != findings.Never && (h.Within != findings.Expired || h.Keys > 0) {
			chart.Bars = append(chart.Bars, Point{h.Within, v.size(h.Bytes, false)})
		}
	}
	return []Block{table, chart}
}
