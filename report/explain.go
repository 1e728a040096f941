package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdbcost/rdbcost/analyzer/explain"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Explain lays out the account of one key.
func Explain(r *explain.Result) Document {
	v := explainView{r}
	doc := Document{Title: "One key of " + r.Source}
	doc.Add("summary", "", v.summary()...)
	doc.Add("allocations", "Allocations, in bytes", allocations(r.Allocations)...)
	doc.Add("headroom", "Room before the next encoding", v.headroom()...)
	doc.Add("alternatives", "What it would cost", v.alternatives()...)
	doc.Add("largest-elements", "Largest elements", v.largest()...)
	doc.Add("memory-usage", "Why MEMORY USAGE differs", v.usageReasons()...)
	return doc
}

type explainView struct{ *explain.Result }

func (v explainView) size(bytes int64) Cell {
	if v.Estimated {
		return Bytes(bytes).About()
	}
	return Bytes(bytes)
}

func (v explainView) summary() []Block {
	var facts Facts
	if v.Slot == nil {
		facts.Add("Key", "{} in database {}", Name(v.Key.String()), Text(strconv.Itoa(v.DB)))
	} else {
		facts.Add("Key", "{} in database {}, slot {}", Name(v.Key.String()), Text(strconv.Itoa(v.DB)), Text(strconv.Itoa(*v.Slot)))
	}
	facts.Add("Type", "{}", Text(v.contents()))
	if v.Value != nil {
		facts.Add("Value", "{}", previewCell(v.Value))
	}
	facts.Add("Encoding", "{}: {}", Text(v.Encoding.String()).In(Strong), Text(v.EncodingReason))
	facts.Add("Memory", "{} for {} of name and value, so {} is overhead",
		v.size(v.Bytes).In(Strong), v.size(v.Data), Percent(Share(v.Bytes-v.Data, v.Bytes)))
	switch usage := Count(v.MemoryUsage); {
	case v.UsageVaries:
		facts.Add("MEMORY USAGE", "{}; it changes with each load", usage.About())
	case v.Estimated:
		facts.Add("MEMORY USAGE", "{}", usage.About())
	default:
		facts.Add("MEMORY USAGE", "{}", usage)
	}
	if v.RDBBytes > 0 {
		facts.Add("In the dump", "{}", Bytes(v.RDBBytes))
	}
	facts.Add("Expires", "{}", Text(v.expiry()))
	if v.Idle != nil {
		facts.Add("Idle", "{}", timeLeft(*v.Idle))
	}
	if v.Frequency != nil {
		facts.Add("LFU counter", "{}", Count(*v.Frequency))
	}
	facts.Add("Priced as", "{}", Text(v.Pricing.String()))

	caveats := noteList(v.Pricing.Notes)
	if v.Estimated {
		caveats = append(caveats, Item{Tone: Info, Tag: "estimate", Text: Say("The source does not determine the size of this key.")})
	}
	if len(caveats) == 0 {
		return []Block{facts}
	}
	return []Block{facts, caveats}
}

func noteList(notes []string) (list List) {
	for _, note := range notes {
		list = append(list, Item{Tone: Info, Tag: "note", Text: Say(note)})
	}
	return list
}

// elementNouns are the words for one and for many of a type's elements.
var elementNouns = map[string][2]string{
	"hash": {"field", "fields"}, "list": {"item", "items"}, "set": {"member", "members"}, "zset": {"member", "members"},
	"stream": {"entry", "entries"}, "array": {"element", "elements"},
}

func (v explainView) contents() string {
	text := v.Type
	if nouns, counted := elementNouns[v.Type]; counted {
		text += " of " + Plural(v.Elements, nouns[0], nouns[1])
	}
	if v.FieldTTLs > 0 {
		text += ", " + FormatCount(v.FieldTTLs) + " with a TTL"
	}
	if v.Pending > 0 {
		text += ", " + FormatCount(v.Pending) + " pending"
	}
	return text
}

func (v explainView) expiry() string {
	if v.ExpiresAt == nil {
		return "never"
	}
	moment := FormatTime(time.UnixMilli(*v.ExpiresAt))
	switch {
	case v.TTL == nil:
		return moment
	case *v.TTL < 0:
		return moment + ", already past"
	}
	return moment + ", with " + timeLeft(*v.TTL).Text + " left"
}

// allocations lists what is asked of the allocator, and what it hands out.
func allocations(list []costmodel.Allocation) []Block {
	table := Table{Columns: []Column{{"Allocation", 0}, {"Count", 0}, {"Size class", 1}, {"Requested", 0}, {"Rounded", 0}, {"Share", 2}, {"", 3}}}
	var requested, rounded int64
	for _, a := range list {
		requested, rounded = requested+a.Requested, rounded+a.Rounded
	}
	for _, a := range list {
		share := Share(a.Rounded, rounded)
		table.Add(Text(a.Label), expectedCount(a.Count), Count(a.Size), Count(a.Requested), Count(a.Rounded), Percent(share), Bar(share))
	}
	table.Total = Row{Text("Total"), {}, {}, Count(requested), Count(rounded), {}, {}}
	if slices.ContainsFunc(list, func(a costmodel.Allocation) bool { return a.Count != math.Round(a.Count) }) {
		return []Block{table, Note("Counts marked ~ are averages: the real ones vary by chance.")}
	}
	return []Block{table}
}

func expectedCount(count float64) Cell {
	switch whole := math.Round(count); {
	case count == whole:
		return Count(int64(whole))
	case count >= 10:
		return Count(int64(whole)).About()
	}
	return Figure(strconv.FormatFloat(count, 'f', 2, 64), count).About()
}

var measureNames = map[costmodel.Measure]string{
	costmodel.ElementCount: "Elements", costmodel.LongestText: "Longest text",
	costmodel.BlockBytes: "Listpack bytes", costmodel.ValueBytes: "Value bytes",
}

func (v explainView) headroom() []Block {
	if len(v.Headroom) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{"Measure", 0}, {"Now", 0}, {"Limit", 0}, {"Used", 1}, {"", 2}, {"Set by", 0}}}
	for _, h := range v.Headroom {
		setting := Text("the server's code").In(Muted)
		if h.Setting != "" {
			setting = Name(h.Setting)
		}
		used := Share(h.Now, h.Limit)
		table.Add(Text(measureNames[h.Measure]), Count(h.Now), Count(h.Limit), Percent(used), Bar(used), setting)
	}
	return []Block{table}
}

func (v explainView) alternatives() []Block {
	var list List
	for _, a := range v.Alternatives {
		item := Item{Tone: Good, Tag: v.size(a.Difference).Signed().Text}
		if a.Difference > 0 {
			item.Tone = Warning
		}
		item.Text = append(condition(a), Say(", it is {} and takes {}.", Text(a.Encoding.String()), v.size(a.Bytes).In(Strong))...)
		list = append(list, item)
	}
	if len(list) == 0 {
		return nil
	}
	return []Block{list}
}

func condition(a explain.Alternative) Line {
	switch a.Change {
	case explain.Upgrade:
		return Say("Once past a limit")
	case explain.Reload:
		return Say("Saved and loaded again")
	}
	settings := make([]Cell, len(a.Settings))
	for i, s := range a.Settings {
		settings[i] = Name(fmt.Sprintf("%s %d", s.Name, s.Value))
	}
	return Say("Loaded under {}"+strings.Repeat(" and {}", len(settings)-1), settings...)
}

func (v explainView) largest() []Block {
	if len(v.Largest) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{"Position", 0}, {"Bytes", 0}, {"In the field", 1}, {"Field", 0}, {"Value", 0}}}
	for _, e := range v.Largest {
		var fieldBytes Cell
		if v.Type == keyspace.Hash.String() {
			fieldBytes = Count(e.FieldBytes)
		}
		table.Add(Count(e.Position), Count(e.Bytes), fieldBytes, previewCell(e.Field), previewCell(e.Value))
	}
	return []Block{table}
}

func previewCell(p *explain.Preview) Cell {
	switch {
	case p == nil:
		return Cell{}
	case p.Cut:
		return Name(p.Text + "…")
	case p.Text == "":
		return Text("[empty]").In(Muted)
	}
	return Name(p.Text)
}

func (v explainView) usageReasons() []Block {
	if v.Estimated || v.MemoryUsage == v.Bytes || len(v.UsageReasons) == 0 {
		return nil
	}
	var list List
	for _, reason := range v.UsageReasons {
		list = append(list, Item{Text: Say(reason)})
	}
	return []Block{Paragraph(Say("It prints {} for a real {} bytes.", Count(v.MemoryUsage), Count(v.Bytes))), list}
}
