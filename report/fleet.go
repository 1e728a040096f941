package report

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/keyspace"
)

// heavyTagShare is the part of the total from which a hash tag is worth showing
// on a server that has no slots yet.
const heavyTagShare = 0.05

func (v scanView) addFleet(doc *Document) {
	sharded := len(v.Fleet.Shards) > 1 || v.Pricing.Cluster
	if len(v.Fleet.Shards) > 1 {
		doc.Add("shards", "Shards", v.shards()...)
	}
	if sharded {
		doc.Add("slots", "Heaviest slots", v.slots())
	}
	heavy := func(tag analyzer.Tag) bool { return tag.Keys > 1 && v.share(tag.Bytes) >= heavyTagShare }
	if tags := v.Fleet.Tags; len(tags) > 0 && (sharded || slices.ContainsFunc(tags, heavy)) {
		doc.Add("hash-tags", "Heaviest hash tags", v.tags())
	}
}

func (v scanView) shards() (blocks []Block) {
	if warnings := overlapWarnings(v.Fleet.Overlaps); len(warnings) > 0 {
		blocks = append(blocks, warnings)
	}
	rows := v.Fleet.Shards
	largest := rows[0]
	timesDiffer := slices.ContainsFunc(rows, func(row analyzer.ShardRow) bool { return row.Time/60 != largest.Time/60 })
	table := Table{Columns: []Column{
		{"Shard", 0}, {"Keys", 0}, {"Memory", 0}, {"Share", 1}, {"", 3}, {"Of the mean", 0}, {"Slots in use", 4}, {"used_memory", 2}, {"As of", 5},
	}}
	chart := Histogram{Title: "Memory of each shard"}
	for _, row := range rows {
		var slots, used, asOf Cell
		if v.Pricing.Cluster {
			slots = Count(int64(row.Slots))
		}
		if row.UsedMemory > 0 {
			used = Bytes(row.UsedMemory)
		}
		if timesDiffer && row.Time != 0 {
			asOf = Text(FormatTime(time.Unix(row.Time, 0)))
		}
		table.Add(Name(row.Label), v.count(row.Keys), v.size(row.Bytes, false), Percent(v.share(row.Bytes)),
			Bar(Share(row.Bytes, largest.Bytes)), multiple(row.OverMean), slots, used, asOf)
		chart.Bars = append(chart.Bars, Point{row.Label, v.size(row.Bytes, false)})
	}
	table.Total = make(Row, len(table.Columns))
	copy(table.Total, Row{Text("Total"), v.count(v.Unfiltered.Keys), v.size(v.Unfiltered.Bytes, false), Percent(1)})
	skew := Say("Skew is {}: the largest shard holds {} and the smallest {}.",
		multiple(v.Fleet.Skew).In(Strong), v.size(largest.Bytes, false), v.size(rows[len(rows)-1].Bytes, false))
	return append(blocks, Paragraph(skew), chart, table)
}

func overlapWarnings(overlaps []analyzer.Overlap) (list List) {
	for _, o := range overlaps {
		list = append(list, Item{Tone: Warning, Tag: "overlap", Text: Say("{} and {} {}. A key that is in both counts twice.",
			Name(o.Shards[0]), Name(o.Shards[1]), Text(o.Sign))})
	}
	return list
}

func (v scanView) slots() Table {
	table := Table{Columns: []Column{{"Slot", 0}, {"Keys", 0}, {"Memory", 0}, {"Share", 2}, {"Of the mean", 1}, {"Mostly", 0}, {"Shard", 3}}}
	for _, row := range v.Fleet.Slots {
		var shard Cell
		if row.Shard != "" && len(v.Fleet.Shards) > 1 {
			shard = Name(row.Shard)
		}
		table.Add(slotNumber(row.Slot), v.count(row.Keys), v.size(row.Bytes, false), Percent(v.share(row.Bytes)),
			multiple(row.OverMean), mostly(row.Tag, row.Key), shard)
	}
	return table
}

func (v scanView) tags() Table {
	table := Table{Columns: []Column{{"Hash tag", 0}, {"Keys", 0}, {"Memory", 0}, {"Share", 0}, {"", 2}, {"Slot", 1}}}
	for _, tag := range v.Fleet.Tags {
		keys := roughly(tag.Estimated, Count(tag.Keys))
		table.Add(tagName(tag.Name), keys, v.size(tag.Bytes, tag.Estimated), Percent(v.share(tag.Bytes)), Bar(v.share(tag.Bytes)), slotNumber(tag.Slot))
	}
	return table
}

// mostly names the tag or key that holds most of a slot, if any.
func mostly(tag, key keyspace.Name) Cell {
	switch {
	case tag != nil:
		return tagName(tag)
	case key != nil:
		return Name(key.String())
	}
	return Cell{}
}

func tagName(tag keyspace.Name) Cell { return Name("{" + tag.String() + "}") }

func slotNumber(slot int) Cell { return Figure(strconv.Itoa(slot), float64(slot)) }

// multiple is a ratio: 1.25×, 340×.
func multiple(ratio float64) Cell {
	if ratio >= 10 {
		return Figure(FormatCount(int64(ratio+0.5))+"×", ratio)
	}
	return Figure(fmt.Sprintf("%.2f×", ratio), ratio)
}
