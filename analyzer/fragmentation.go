package analyzer

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/costmodel"
)

// Fragmentation is where memory goes between the data and the operating system.
type Fragmentation struct {
	// Walk leads from the data to RSS. It is empty unless every shard has INFO.
	Walk []Step `json:"walk"`
	// Processes are the shards whose RSS is known. A dump alone has none.
	Processes []ProcessRow `json:"processes"`
	// Rounding is what the keys that pass the filter lose to size classes, and
	// the two lists add up to it. Under a filter the classes are unknown.
	Rounding    int64         `json:"rounding_bytes"`
	SizeClasses []RoundingRow `json:"size_classes"`
	Families    []RoundingRow `json:"families"`
	// Gap is what the servers counted as used beyond the keys and their tables.
	Gap *int64 `json:"used_memory_gap,omitempty"`
}

// ProcessRow is one server's fragmentation ratio and what it means.
type ProcessRow struct {
	Source  string           `json:"source"`
	Used    int64            `json:"used_memory"`
	RSS     int64            `json:"rss"`
	Peak    int64            `json:"peak,omitempty"`
	Ratio   float64          `json:"ratio"`
	Excess  int64            `json:"excess_bytes"`
	Verdict findings.Verdict `json:"verdict"`
}

// RoundingRow is what one size class or family loses to rounding, or a bracketed row.
type RoundingRow struct {
	Size      int64  `json:"size,omitempty"`
	Pattern   string `json:"pattern,omitempty"`
	Bracketed bool   `json:"bracketed,omitempty"`
	// Bytes is what is held, and Lost the part of it that nothing asked for.
	Bytes int64 `json:"bytes"`
	Lost  int64 `json:"lost_bytes"`
}

func (s *summary) fragmentation(r *Result) Fragmentation {
	f := Fragmentation{Walk: s.walk(), Processes: []ProcessRow{}, Rounding: scaled(s.whole.Ledger[costmodel.Rounding], s.weight)}
	for i := range s.state.Shards {
		shard := &s.state.Shards[i]
		if p := processOf(shard); p != nil {
			f.Processes = append(f.Processes, ProcessRow{
				shard.Origin.Label, p.Used, p.RSS, p.Peak, math.Round(p.Ratio()*100) / 100, p.Excess(), p.Verdict(s.state.Settings.Findings),
			})
		}
	}
	f.SizeClasses, f.Families = s.rankRounding(s.classRounding(), f.Rounding), s.rankRounding(s.familyRounding(), f.Rounding)
	if r.UsedMemory != nil && !r.Partial {
		f.Gap = new(r.UsedMemory.Bytes - r.Unfiltered.Bytes)
	}
	return f
}

func (s *summary) classRounding() (rows []RoundingRow) {
	if !s.state.Settings.Filter.IsZero() {
		return nil
	}
	var classes costmodel.SizeClasses
	for i := range s.state.Shards {
		classes = classes.Merge(s.state.Shards[i].SizeClasses)
	}
	for _, class := range classes {
		rows = append(rows, RoundingRow{Size: class.Size, Bytes: scaled(class.Size*class.Allocations, s.weight), Lost: scaled(class.Lost, s.weight)})
	}
	return rows
}

func (s *summary) familyRounding() (rows []RoundingRow) {
	for _, f := range s.families {
		rows = append(rows, RoundingRow{Pattern: f.Pattern, Bytes: scaled(f.Bytes, s.weight), Lost: scaled(f.Ledger[costmodel.Rounding], s.weight)})
	}
	return rows
}

// rankRounding keeps the rows that lose most, and makes them add up to the total.
func (s *summary) rankRounding(rows []RoundingRow, total int64) []RoundingRow {
	rows = slices.DeleteFunc(rows, func(row RoundingRow) bool { return row.Lost == 0 })
	if len(rows) == 0 {
		return []RoundingRow{}
	}
	slices.SortStableFunc(rows, func(a, b RoundingRow) int { return cmp.Compare(b.Lost, a.Lost) })
	if s.state.Sampled() {
		for _, row := range rows[1:] {
			total -= row.Lost
		}
		rows[0].Lost = total
	}
	shown, rest := cut(rows, s.Top)
	if len(rest) == 0 {
		return shown
	}
	others := RoundingRow{Pattern: OthersRow(len(rest)), Bracketed: true}
	for _, row := range rest {
		others.Bytes += row.Bytes
		others.Lost += row.Lost
	}
	return append(shown, others)
}
