package report

import (
	"slices"
	"strings"
	"time"

	"github.com/rdbcost/rdbcost/analyzer/diff"
)

// Diff lays out what changed between two sources, the answer first.
func Diff(r *diff.Result) Document {
	v := diffView{r}
	doc := Document{Title: v.title()}
	doc.Add("summary", "", v.summary()...)
	doc.Add("families", "Families", v.families()...)
	doc.Add("causes", "Causes", v.causes()...)
	doc.Add("shifts", "Encodings and TTLs", v.shifts()...)
	doc.Add("new-families", "New families", v.oneSided(r.NewFamilies)...)
	doc.Add("vanished-families", "Vanished families", v.oneSided(r.VanishedFamilies)...)
	doc.Add("big-keys", "Big keys that came, went or changed", v.bigKeys()...)
	return doc
}

type diffView struct{ *diff.Result }

func (v diffView) title() string {
	switch change := v.Total.Delta.Bytes; {
	case change > 0:
		return "Memory grew by " + roughly(v.Sampled, Bytes(change)).Text
	case change < 0:
		return "Memory shrank by " + roughly(v.Sampled, Bytes(-change)).Text
	}
	return "Memory is unchanged in total"
}

func roughly(isRough bool, figure Cell) Cell {
	if isRough && figure.Text != "" {
		return figure.About()
	}
	return figure
}

// signed is a change, blank if there is none.
func (v diffView) signed(figure Cell) Cell {
	return cellIf(figure.Value != 0, roughly(v.Sampled, figure.Signed()))
}

// growth is a change as a share of the old size.
func growth(c diff.Change) Cell {
	share := Share(c.Delta.Bytes, c.Old.Bytes)
	switch {
	case c.Delta.Bytes == 0:
		return Cell{}
	case c.Old.Bytes == 0:
		return Text("new")
	case c.New.Bytes == 0:
		return Text("gone")
	case -0.0005 < share && share < 0.0005:
		return Figure("0.0%", share)
	}
	return Percent(share).Signed()
}

func (v diffView) summary() []Block {
	var facts Facts
	addSide := func(label string, side diff.Side, keys, bytes int64) {
		line := Say("{}: {} in {}", Text(someOf(side.Sources)), roughly(side.Sampled, Bytes(bytes)), roughly(side.Sampled, Text(Plural(keys, "key", "keys"))))
		if side.Time != 0 {
			line = append(line, Say(" at {}", Figure(FormatTime(time.Unix(side.Time, 0)), float64(side.Time)))...)
		}
		facts = append(facts, Fact{label, line})
	}
	addSide("Old", v.Old, v.Total.Old.Keys, v.Total.Old.Bytes)
	addSide("New", v.New, v.Total.New.Keys, v.Total.New.Bytes)
	bytes, keys := roughly(v.Sampled, Bytes(v.Total.Delta.Bytes).Signed()).In(Strong), roughly(v.Sampled, Count(v.Total.Delta.Keys).Signed())
	if share := growth(v.Total); share.IsFigure() {
		facts.Add("Change", "{} ({}), keys {}", bytes, share, keys)
	} else {
		facts.Add("Change", "{}, keys {}", bytes, keys)
	}
	if before, after := strings.Join(v.Old.PricedFor, "; "), strings.Join(v.New.PricedFor, "; "); before == after {
		facts.Add("Priced as", "{}", Text(before))
	} else {
		facts.Add("Old priced as", "{}", Text(before))
		facts.Add("New priced as", "{}", Text(after))
	}
	if caveats := v.caveats(); len(caveats) > 0 {
		return []Block{facts, caveats}
	}
	return []Block{facts}
}

func (v diffView) caveats() (list List) {
	add := func(tone Tone, tag, text string) { list = append(list, Item{Tone: tone, Tag: tag, Text: Say(text)}) }
	for i, side := range []diff.Side{v.Old, v.New} {
		name := [...]string{"old", "new"}[i]
		for _, damage := range side.Damage {
			add(Critical, "PARTIAL", "The "+name+" side lacks the keys after the damage, which shows as a change: "+damage)
		}
		if side.Sampled {
			add(Warning, "sampled", "The "+name+" side is extrapolated from a sample. Small changes may be chance, and small families and big keys may be missed.")
		}
	}
	for _, warning := range v.Warnings {
		add(Warning, "warning", warning)
	}
	if v.New.Filtered {
		add(Info, "note", "Only the keys that pass the filter are counted.")
	}
	for _, note := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(v.Old.Notes, v.New.Notes)))) {
		add(Info, "note", note)
	}
	return list
}

func (v diffView) families() []Block {
	if len(v.Families) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{"Family", 0}, {"Old", 0}, {"New", 0}, {"Change", 0}, {"Growth", 1}, {"Keys", 2}, {"Keys now", 4}, {"No TTL", 3}}}
	row := func(name Cell, c diff.Change, estimated bool) Row {
		return Row{
			name, roughly(estimated || v.Old.Sampled, Bytes(c.Old.Bytes)), roughly(estimated || v.New.Sampled, Bytes(c.New.Bytes)),
			roughly(estimated && !v.Sampled, v.signed(Bytes(c.Delta.Bytes))), growth(c),
			v.signed(Count(c.Delta.Keys)), cellIf(c.Old.Keys+c.New.Keys > 0, roughly(v.New.Sampled, Count(c.New.Keys))),
			v.signed(Bytes(c.WithoutTTL.Bytes)),
		}
	}
	for _, f := range v.Families {
		table.Add(row(label(f.Pattern, f.Bracketed), f.Change, f.Estimated)...)
	}
	table.Total = row(Text("Total"), v.Total, false)
	return []Block{table}
}

func (v diffView) causes() []Block {
	table := Table{Columns: []Column{{"Family", 0}, {"Key count", 0}, {"Value size", 0}, {"Encodings", 0}, {"TTLs", 0}, {"Change", 1}}}
	row := func(name Cell, c diff.Change) Row {
		cells := Row{name}
		for _, bytes := range []int64{c.Causes.Keys, c.Causes.Values, c.Causes.Encodings, c.Causes.TTLs, c.Delta.Bytes} {
			cells = append(cells, v.signed(Bytes(bytes)))
		}
		return cells
	}
	for _, f := range v.Families {
		if f.Causes != (diff.Causes{}) {
			table.Add(row(label(f.Pattern, f.Bracketed), f.Change)...)
		}
	}
	if len(table.Rows) == 0 {
		return nil
	}
	table.Total = row(Text("Total"), v.Total)
	return []Block{table}
}

// topOf splits a list into the rows that are shown and a count of the rest.
func topOf[T any](rows []T, top int) (shown []T, others int64) {
	if top == 0 || top > len(rows) {
		return rows, 0
	}
	return rows[:top], int64(len(rows) - top)
}

func (v diffView) shifts() []Block {
	shown, others := topOf(v.Shifts, v.Top)
	var list List
	for _, shift := range shown {
		list = append(list, Item{Text: v.describe(shift)})
	}
	if others > 0 {
		list = append(list, Item{Text: Say("[" + Plural(others, "other", "others") + "]").In(Muted)})
	}
	if len(list) == 0 {
		return nil
	}
	return []Block{list}
}

func (v diffView) describe(s diff.Shift) Line {
	count := func(n int64) Cell { return roughly(v.Sampled, Count(n)) }
	size := func(bytes int64) Cell { return roughly(v.Sampled, Bytes(bytes)) }
	noun, went, came := s.Type, "went from "+s.From+" to "+s.To, "as "+s.To
	effect := Say(": {} of data cost {}.", size(s.Data), size(s.Bytes))
	switch {
	case s.To == diff.Persistent:
		noun, went, came, effect = "key", "lost the TTL", "with no TTL", Say(": {} more will never expire.", size(s.Bytes))
	case s.To == diff.Expiring:
		noun, went, came, effect = "key", "gained a TTL", "with a TTL", Say(": {} more will expire.", size(s.Bytes))
	case s.Bytes < 0:
		effect = Say(", which freed {}.", size(-s.Bytes))
	case s.Data <= 0:
		effect = Say(", which cost {} for no more data.", size(s.Bytes))
	default:
		effect[1] = v.signed(Bytes(s.Data))
	}
	subject := func(n int64) Line {
		return Say("{} {} {} ", count(n), Name(s.Family), Text(pluralNoun(n, noun)))
	}
	switch {
	case s.Added == 0:
		return slices.Concat(subject(s.Keys), Say(went), effect)
	case s.Keys == 0:
		return slices.Concat(subject(s.Added), Say("came "+came), effect)
	}
	return slices.Concat(subject(s.Keys), Say(went+", and {} more came "+came, count(s.Added)), effect)
}

func pluralNoun(n int64, noun string) string {
	switch {
	case n == 1:
		return noun
	case strings.HasSuffix(noun, "sh"):
		return noun + "es"
	}
	return noun + "s"
}

func (v diffView) oneSided(families []diff.FamilySum) []Block {
	if len(families) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{"Family", 0}, {"Keys", 0}, {"Memory", 0}}}
	shown, others := topOf(families, v.Top)
	for _, f := range shown {
		table.Add(Name(f.Pattern), roughly(v.Sampled, Count(f.Keys)), roughly(v.Sampled, Bytes(f.Bytes)))
	}
	if others > 0 {
		table.Add(label("["+Plural(others, "other", "others")+"]", true), Cell{}, Cell{})
	}
	return []Block{table}
}

func (v diffView) bigKeys() []Block {
	if len(v.BigKeys) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{"Key", 0}, {"DB", 0}, {"Type", 1}, {"Old", 0}, {"New", 0}, {"Change", 0}}}
	severalDBs := slices.ContainsFunc(v.BigKeys, func(k diff.BigKey) bool { return k.DB != 0 })
	bounded := false
	for _, k := range v.BigKeys {
		isBound := k.Old.AtMost || k.New.AtMost
		bounded = bounded || isBound
		table.Add(Name(k.Key.String()), cellIf(severalDBs, Count(int64(k.DB))), Text(k.Type), keySize(k.Old), keySize(k.New),
			roughly(isBound || k.Old.Estimated || k.New.Estimated, Bytes(k.Delta).Signed()))
	}
	if bounded {
		return []Block{table, Note("≤ marks a key that is not among that side's largest, and may not be there at all.")}
	}
	return []Block{table}
}

func keySize(size diff.KeySize) Cell {
	cell := roughly(size.Estimated, Bytes(size.Bytes))
	switch {
	case size.AtMost:
		cell.Text = "≤" + cell.Text
	case size.Bytes == 0:
		cell.Text = "absent"
	}
	return cell
}
