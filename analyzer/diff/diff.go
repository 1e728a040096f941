// Package diff says what changed between two states, and why.
//
// States hold sums, not keys, so counts are net and causes are estimates. The
// changes themselves are exact, and the causes always add up to them.
package diff

import (
	"cmp"
	"errors"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
)

// Schema numbers the JSON form of a Result.
const Schema = 1

// Result is the answer to a diff.
type Result struct {
	Schema int  `json:"schema"`
	Old    Side `json:"old"`
	New    Side `json:"new"`
	// Partial and Sampled are set if either side is.
	Partial bool `json:"partial"`
	Sampled bool `json:"sampled"`
	// Warnings say where the sides were not made alike.
	Warnings []string `json:"warnings"`

	Total Change `json:"total"`
	// Families has the largest changes first, and adds up to Total.
	Families []Family `json:"families"`
	// These three lists cover every family, whatever the number of rows.
	NewFamilies      []FamilySum `json:"new_families"`
	VanishedFamilies []FamilySum `json:"vanished_families"`
	Shifts           []Shift     `json:"shifts"`
	BigKeys          []BigKey    `json:"big_keys"`

	// Top is the most rows in a ranking, or 0 for all.
	Top int `json:"-"`
}

// Side describes one of the two states.
type Side struct {
	Sources   []string `json:"sources"`
	Time      int64    `json:"time,omitempty"`
	PricedFor []string `json:"priced_for"`
	Filtered  bool     `json:"filtered"`
	Sampled   bool     `json:"sampled"`
	// Damage holds the errors that cut reads short.
	Damage []string `json:"damage"`
	Notes  []string `json:"notes"`
}

// Change is some keys before and after.
type Change struct {
	Old   analyzer.Sum `json:"old"`
	New   analyzer.Sum `json:"new"`
	Delta analyzer.Sum `json:"change"`
	// WithoutTTL is the change in the keys that never expire.
	WithoutTTL analyzer.Sum `json:"change_without_ttl"`
	// Causes add up to Delta.Bytes.
	Causes Causes `json:"causes"`
}

func (c *Change) add(other Change) {
	c.Old.Add(other.Old)
	c.New.Add(other.New)
	c.Delta.Add(other.Delta)
	c.WithoutTTL.Add(other.WithoutTTL)
	c.Causes.add(other.Causes)
}

// Family is the change in the keys that share a pattern, or a bracketed row.
type Family struct {
	Pattern   string `json:"pattern"`
	Bracketed bool   `json:"bracketed,omitempty"`
	Estimated bool   `json:"estimated,omitempty"`
	Change
}

// FamilySum is a family that only one side has.
type FamilySum struct {
	Pattern string `json:"pattern"`
	analyzer.Sum
}

// Compare returns what changed, with at most top rows in a ranking, or all for 0.
func Compare(before, after *analyzer.State, top int) (*Result, error) {
	if err := checkComparable(before, after); err != nil {
		return nil, err
	}
	r := &Result{
		Schema: Schema, Old: sideOf(before), New: sideOf(after), Top: top,
		Partial: before.Partial() || after.Partial(), Sampled: before.Sampled() || after.Sampled(),
		Warnings: warnings(before, after), BigKeys: bigKeys(before, after, top),
		NewFamilies: []FamilySum{}, VanishedFamilies: []FamilySum{}, Shifts: []Shift{},
	}
	var rows []Family
	for _, pair := range lineUp(before, after) {
		row, shifts := pair.explain()
		rows, r.Shifts = append(rows, row), append(r.Shifts, shifts...)
	}
	slices.SortFunc(rows, func(a, b Family) int {
		return cmp.Or(cmp.Compare(abs(b.Delta.Bytes), abs(a.Delta.Bytes)), cmp.Compare(a.Pattern, b.Pattern))
	})
	slices.SortStableFunc(r.Shifts, func(a, b Shift) int { return cmp.Compare(abs(b.Bytes), abs(a.Bytes)) })
	for _, row := range rows {
		if row.Old.Keys == 0 {
			r.NewFamilies = append(r.NewFamilies, FamilySum{row.Pattern, row.New})
		} else if row.New.Keys == 0 {
			r.VanishedFamilies = append(r.VanishedFamilies, FamilySum{row.Pattern, row.Old})
		}
	}
	r.Families = withTables(withOthers(rows, top), before.Tables(), after.Tables())
	for _, row := range r.Families {
		r.Total.add(row.Change)
	}
	return r, nil
}

func checkComparable(before, after *analyzer.State) error {
	switch {
	case before.Redacted != after.Redacted:
		return errors.New("the two sides' names cannot be lined up, as they were not redacted with one key: " +
			"use --redact and the same RDBCOST_REDACT_KEY for both, or for neither")
	case !before.Settings.Filter.Equal(after.Settings.Filter):
		return errors.New("the two sides were made with different filters, which would show as growth: " +
			"give diff the filter flags that the saved report was made with, or scan again")
	}
	return nil
}

func warnings(before, after *analyzer.State) []string {
	all := []string{}
	if !slices.Equal(before.PricedFor(), after.PricedFor()) {
		all = append(all, "The two sides are priced for different servers, so some of the change may not be in the data. "+
			"The same --target, --allocator and --config price both alike.")
	}
	if !slices.Equal(before.Settings.Families, after.Settings.Families) {
		all = append(all, "The two sides were made with different --family rules, so keys may seem to have moved between families.")
	}
	if before.Time() > after.Time() && after.Time() != 0 {
		all = append(all, "The old side is the later one.")
	}
	return all
}

func sideOf(state *analyzer.State) Side {
	side := Side{
		Sources: state.Labels(), Time: state.Time(), PricedFor: state.PricedFor(), Notes: state.PricingNotes(),
		Filtered: !state.Settings.Filter.IsZero(), Sampled: state.Sampled(), Damage: []string{},
	}
	for i := range state.Shards {
		if damage := state.Shards[i].Damage; damage != "" {
			side.Damage = append(side.Damage, damage)
		}
	}
	return side
}

// withOthers keeps the first rows that changed, and merges the rest.
func withOthers(rows []Family, top int) []Family {
	shown, others, merged := []Family{}, Family{Bracketed: true}, 0
	for _, row := range rows {
		if top == 0 || len(shown) < top && row.Delta != (analyzer.Sum{}) {
			shown = append(shown, row)
			continue
		}
		others.add(row.Change)
		others.Estimated = others.Estimated || row.Estimated
		merged++
	}
	if merged == 0 {
		return shown
	}
	others.Pattern = analyzer.OthersRow(merged)
	return append(shown, others)
}

func withTables(rows []Family, before, after int64) []Family {
	if before == 0 && after == 0 {
		return rows
	}
	return append(rows, Family{Pattern: analyzer.TablesRow, Bracketed: true, Change: Change{
		Old: analyzer.Sum{Bytes: before}, New: analyzer.Sum{Bytes: after}, Delta: analyzer.Sum{Bytes: after - before},
		Causes: Causes{Keys: after - before},
	}})
}

func abs(n int64) int64 { return max(n, -n) }
