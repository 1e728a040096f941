package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rdbcost/rdbcost/analyzer/sizing"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Model lays out the price of a dataset: in detail for one target, and else side by side.
func Model(r *sizing.Result) Document {
	doc := Document{Title: "Memory for " + Plural(r.Dataset.Keys, "key", "keys")}
	var facts Facts
	facts.Add("Each key", "{}", Text(describeKey(r.Dataset)))
	if len(r.Targets) > 1 {
		spec := r.Targets[0].Pricing.Spec
		facts.Add("Priced as", "{}", Text(strings.TrimPrefix(spec.String(), spec.Profile+", ")))
		doc.Add("summary", "", facts)
		doc.Add("targets", "Targets", sideBySide(r.Targets)...)
		return doc
	}
	t := targetView{r.Targets[0]}
	facts.Add("Priced as", "{}", Text(t.Pricing.String()))
	facts.Add("Encoding", "{}: {}", Text(t.Key.Encoding.String()).In(Strong), Text(t.Key.EncodingReason))
	facts.Add("Memory", "{}, of which {} is keyspace tables", t.size(t.Bytes).In(Strong), t.size(t.Tables))
	facts.Add("One key", "{} for {} of name and value; MEMORY USAGE prints {}", t.size(t.Key.Bytes), t.size(t.Key.Data), Count(t.Key.MemoryUsage))
	doc.Add("summary", "", append([]Block{facts}, targetCaveats(r.Targets)...)...)
	doc.Add("caches", "Caches", t.caches()...)
	doc.Add("allocations", "Allocations of one key, in bytes", allocations(t.Key.Allocations)...)
	return doc
}

func describeKey(d sizing.Dataset) string {
	values := Plural(d.ValueBytes, "byte", "bytes")
	if d.Integers {
		values = Plural(d.ValueBytes, "digit", "digits")
	}
	nouns := elementNouns[d.Type.String()]
	elements := Plural(d.Elements, nouns[0], nouns[1])
	contents := elements + " of " + values
	switch d.Type {
	case keyspace.String:
		contents = values
	case keyspace.Hash:
		contents = fmt.Sprintf("%s of %s with values of %s", elements, Plural(d.FieldBytes, "byte", "bytes"), values)
	case keyspace.ZSet:
		contents += " with scores like " + strconv.FormatFloat(d.Score, 'f', -1, 64)
	}
	ttl := "a TTL on " + roundPercent(d.TTLShare) + " of the keys"
	switch d.TTLShare {
	case 0:
		ttl = "no TTL"
	case 1:
		ttl = "a TTL"
	}
	return fmt.Sprintf("a %s of %s, a name of %s and %s", d.Type, contents, Plural(d.NameBytes, "byte", "bytes"), ttl)
}

// roundPercent prints a share as it was typed.
func roundPercent(share float64) string {
	return strconv.FormatFloat(math.Round(share*1e8)/1e6, 'f', -1, 64) + "%"
}

type targetView struct{ sizing.Target }

func (t targetView) size(bytes int64) Cell {
	if t.Estimated || t.Pricing.Confidence != costmodel.Checked {
		return Bytes(bytes).About()
	}
	return Bytes(bytes)
}

func (t targetView) caches() []Block {
	if len(t.Caches) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{"Holds", 0}, {"Keys", 0}, {"Memory", 0}, {"In tables", 1}}}
	for _, c := range t.Caches {
		table.Add(Figure(roundPercent(c.Share), c.Share), Count(c.Keys), t.size(c.Bytes).In(Strong), t.size(c.Tables))
	}
	return []Block{table}
}

func sideBySide(targets []sizing.Target) []Block {
	table := Table{Columns: []Column{{"Target", 0}, {"Encoding", 1}, {"One key", 2}, {"Tables", 4}, {"Memory", 0}, {"", 3}}}
	for _, c := range targets[0].Caches {
		table.Columns = append(table.Columns, Column{roundPercent(c.Share) + " of it", 0})
	}
	var most int64
	for _, t := range targets {
		most = max(most, t.Bytes)
	}
	for _, target := range targets {
		t := targetView{target}
		row := Row{
			Text(t.Pricing.Profile), Text(t.Key.Encoding.String()), t.size(t.Key.Bytes), t.size(t.Tables),
			t.size(t.Bytes).In(Strong), Bar(Share(t.Bytes, most)),
		}
		for _, c := range t.Caches {
			row = append(row, t.size(c.Bytes))
		}
		table.Add(row...)
	}
	return append([]Block{table}, targetCaveats(targets)...)
}

func targetCaveats(targets []sizing.Target) []Block {
	var notes, unchecked []string
	for _, t := range targets {
		if t.Pricing.Confidence == costmodel.Unchecked && len(targets) > 1 {
			unchecked = append(unchecked, t.Pricing.Profile)
		} else {
			notes = append(notes, t.Pricing.Notes...)
		}
	}
	if len(unchecked) > 0 {
		notes = append(notes, "Never checked against a running server, and marked ~: "+strings.Join(unchecked, ", ")+".")
	}
	list := noteList(notes)
	if slices.ContainsFunc(targets, func(t sizing.Target) bool { return t.Estimated }) {
		list = append(list, Item{Tone: Info, Tag: "estimate", Text: Say("Sizes marked ~ also depend on the data itself.")})
	}
	if len(list) == 0 {
		return nil
	}
	return []Block{list}
}
