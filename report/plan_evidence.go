package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer/plan"
)

func (v planView) projection() []Block {
	if !v.grows() {
		return nil
	}
	used := "used_memory"
	if v.severalShards() {
		used = "Tightest shard"
	}
	table := Table{Columns: []Column{
		{"Date", 0}, {"Keys", 2}, {"Data", 0}, {used, 0}, {"Peak", 1}, {"Of the limit", 0}, {"", 4}, {"With savings", 3},
	}}
	chart := Curves{Title: used + " over time"}
	peaks, saved := Series{Name: "As it is, with the peaks of doubling"}, Series{Name: "With the savings"}
	highest := slices.MaxFunc(v.Projection, func(a, b plan.Point) int { return cmp.Compare(a.Used, b.Used) }).Used
	for _, point := range v.Projection {
		day, row := date(point.When), make(Row, len(table.Columns))
		copy(row, Row{day, v.count(point.Keys), v.size(point.Bytes), v.size(point.Used)})
		row[6] = Bar(Share(point.Used, highest))
		if point.Peak > point.Used+point.Used/1000 {
			row[4] = v.size(point.Peak)
		}
		if v.Limit != nil {
			row[5] = Percent(Share(point.Peak, v.Limit.MaxMemory))
			if point.Peak > v.Limit.MaxMemory {
				row[5], row[6] = row[5].In(Critical), row[6].In(Critical)
			}
		}
		if v.WithSavings != nil {
			row[7] = v.size(point.UsedWithSavings)
		}
		table.Add(row...)
		peaks.Points = append(peaks.Points, Point{day.Text, v.size(point.Peak)})
		saved.Points = append(saved.Points, Point{day.Text, row[7]})
	}
	chart.Series = []Series{peaks}
	if v.WithSavings != nil {
		chart.Series = append(chart.Series, saved)
	}
	if v.Limit != nil {
		chart.Limit = Point{"maxmemory", Bytes(v.Limit.MaxMemory)}
	}
	return append([]Block{chart, table}, v.doublings()...)
}

func (v planView) doublings() []Block {
	if len(v.Doublings) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{"Date", 0}, {"Table", 0}, {"Old", 0}, {"New", 0}, {"Peak", 0}}}
	for _, d := range v.Doublings {
		table.Add(date(d.When), Text(d.Table), Bytes(d.Old), Bytes(d.New), v.size(d.Peak))
	}
	return []Block{Paragraph(Say("Memory steps up where a keyspace table doubles, and for a while the old one stays beside the new:")), table}
}

func (v planView) growth() []Block {
	if !v.grows() {
		return nil
	}
	table := Table{Columns: []Column{{"Family", 0}, {"Today", 0}, {date(v.Horizon.When).Text, 0}, {"Change", 1}, {"Of the growth", 0}, {"", 2}}}
	for _, f := range v.Families {
		var share, bar Cell
		if f.Share > 0 {
			share, bar = Percent(f.Share), Bar(f.Share)
		}
		table.Add(label(f.Pattern, f.Bracketed), v.size(f.Today), v.size(f.Later), Bytes(f.Later-f.Today).Signed(), share, bar)
	}
	table.Total = Row{Text("Total"), v.size(v.Today.Bytes), v.size(v.Horizon.Bytes), Bytes(v.Horizon.Bytes - v.Today.Bytes).Signed(), {}, {}}
	if len(v.History) == 0 {
		return []Block{table}
	}
	history := Table{Columns: []Column{{"Date", 0}, {"Keys", 0}, {"Data", 0}, {"Shards", 2}, {"Source", 1}}}
	for _, s := range v.History {
		history.Add(date(s.When), v.count(s.Keys), v.size(s.Bytes), Count(int64(s.Shards)), Name(s.Label))
	}
	return slices.Concat([]Block{table}, v.hotSlots(), []Block{Paragraph(Say("Fitted to today and to these snapshots:")), history})
}

// hotSlots matter only where there is, or will be, more than one shard.
func (v planView) hotSlots() []Block {
	if len(v.HotSlots) == 0 || len(v.Sources) == 1 && v.Provision.Shards == 1 {
		return nil
	}
	table := Table{Columns: []Column{{"Slot", 0}, {"Of the growth", 0}, {"Mostly", 0}}}
	for _, hot := range v.HotSlots {
		table.Add(slotNumber(hot.Slot), Percent(hot.Share), mostly(hot.Tag, hot.Key))
	}
	return []Block{Paragraph(Say("Some of the growth is in single slots, and the plan keeps each on one shard:")), table}
}

func (v planView) budget() []Block {
	p, b := v.Provision, v.Provision.Budget
	table := Table{Columns: []Column{{"Part", 0}, {"Memory", 0}, {"Of RAM", 0}, {"", 2}, {"What it is", 1}}}
	add := func(name string, bytes int64, what string) {
		if bytes > 0 {
			table.Add(Text(name), v.size(bytes), Percent(Share(bytes, p.NodeRAM)), Bar(Share(bytes, p.NodeRAM)), Text(what).In(Muted))
		}
	}
	add("Keys", b.Keys, "at their peak, "+date(p.Peak).Text)
	add("Keyspace tables", b.Tables, "buckets that no one key owns")
	add("Doubling", b.Doubling, "an old table beside the new")
	add("Overhead", b.Overhead, "the server and its buffers")
	add("Backlog", b.Backlog, "lets a replica catch up")
	add("Headroom", b.Headroom, "left free, and rounding up")
	table.Add(Text("= maxmemory").In(Strong), v.size(p.MaxMemory).In(Strong), Percent(Share(p.MaxMemory, p.NodeRAM)).In(Strong), Cell{}, Cell{})
	add("Copy-on-write", b.CopyOnWrite, "pages written during a fork")
	add("Fragmentation", b.Fragmentation, "held by the allocator, unused")
	add("System", b.System, "left for the operating system")
	table.Total = Row{Text("RAM"), v.size(p.NodeRAM), Percent(1), {}, {}}
	return []Block{table}
}

func (v planView) split() (blocks []Block) {
	s := v.Split
	if len(s.Balanced) == 0 {
		return nil
	}
	table := Table{Columns: []Column{
		{"Balanced slots", 0}, {"Keys", 2}, {"Today", 0}, {date(v.Horizon.When).Text, 1}, {"Of the mean", 3}, {"Even slots", 0}, {"Today", 0},
	}}
	chart := Histogram{Title: "Memory of each shard today, with balanced slots"}
	slots := func(r plan.Range) Cell { return Text(fmt.Sprintf("%d-%d", r.First, r.Last)) }
	for i, r := range s.Balanced {
		var later Cell
		if v.grows() {
			later = v.size(r.HorizonBytes)
		}
		table.Add(slots(r), v.count(r.Keys), v.size(r.Bytes), later, multiple(r.OverMean), slots(s.Even[i]), v.size(s.Even[i].Bytes))
		chart.Bars = append(chart.Bars, Point{slots(r).Text, v.size(r.Bytes)})
	}
	fullest := func(ranges []plan.Range) Cell {
		return multiple(slices.MaxFunc(ranges, func(a, b plan.Range) int { return cmp.Compare(a.OverMean, b.OverMean) }).OverMean)
	}
	blocks = append(blocks, Paragraph(Say("With balanced ranges the fullest shard holds {} the mean. With the same number of slots each, as {} gives, it holds {}.",
		fullest(s.Balanced).In(Strong), Name("redis-cli --cluster create"), fullest(s.Even))), chart, table)
	if obstacles := v.obstacles(); len(obstacles) > 0 {
		blocks = append(blocks, obstacles)
	}
	return blocks
}

// obstacles are what stands in the way of an even cluster.
func (v planView) obstacles() (list List) {
	for _, lump := range v.Split.Lumps {
		size := v.saved(lump.Bytes, lump.Estimated)
		text := Say("The key {} holds {}, {} the mean shard, and cannot be spread.", Name(lump.Name.String()), size, multiple(lump.OverMean))
		if lump.Tag {
			text = Say("The {} keys with the hash tag {} hold {}, {} the mean shard, and cannot be spread.",
				v.count(lump.Keys), tagName(lump.Name), size, multiple(lump.OverMean))
		}
		list = append(list, Item{Tone: Warning, Tag: "too big", Text: text})
	}
	if keys := v.Split.OtherDatabases; keys > 0 {
		list = append(list, Item{Tone: Info, Tag: "note", Text: Say("Redis Cluster has only database 0, so the split counts the {} of other databases in it.",
			Text(Plural(keys, "key", "keys")))})
	}
	return list
}

func (v planView) savings() []Block {
	s := v.WithSavings
	if s == nil {
		return nil
	}
	table := Table{Columns: []Column{{"", 0}, {"As it is", 0}, {"With the savings", 0}}}
	sizes := func(name string, before, after int64) {
		table.Add(Text(name), v.size(before), v.saved(after, s.Estimated))
	}
	sizes("Data today", v.Today.Bytes, s.Today.Bytes)
	if v.grows() {
		sizes("Data "+onDay(v.Horizon.When).Text, v.Horizon.Bytes, s.Horizon.Bytes)
	}
	if v.Limit != nil {
		sizes("Headroom today", v.Limit.Headroom, s.Limit.Headroom)
		if v.grows() {
			table.Add(Text("Runs out"), runsOut(v.Limit.RunsOut), runsOut(s.Limit.RunsOut))
		}
	}
	table.Add(Text("Shards"), Count(int64(v.Provision.Shards)), Count(int64(s.Provision.Shards)))
	sizes("maxmemory", v.Provision.MaxMemory, s.Provision.MaxMemory)
	sizes("RAM a node", v.Provision.NodeRAM, s.Provision.NodeRAM)
	sizes("RAM in all", v.Provision.TotalRAM, s.Provision.TotalRAM)
	if v.Assumptions.Price > 0 {
		table.Add(Text("Cost a month"), money(v.Provision.MonthlyCost), money(s.Provision.MonthlyCost))
	}
	var changes List
	for _, saving := range s.Applied {
		changes = append(changes, Item{Tone: Good, Tag: v.saved(saving.Bytes, saving.Sampled || saving.Estimated).Text, Text: Say("{}: {}", Name(saving.Family), Text(saving.Summary))})
	}
	return []Block{table, changes, Note("Each saving grows with its family. {} says how to make them.", Name("rdbcost scan"))}
}

func runsOut(when *plan.When) Cell {
	switch {
	case when == nil:
		return Figure("not in "+FormatDays(plan.Lookahead), float64(plan.Lookahead))
	case when.Days == 0:
		return Figure("already", 0)
	}
	return Figure(date(*when).Text, float64(when.Days))
}

func (v planView) eviction() []Block {
	e, fills := v.Eviction, v.Limit != nil && v.Limit.RunsOut != nil
	goal := FormatGivenPercent(v.Assumptions.Evict)
	table := Table{Columns: []Column{{"Policy", 0}, {"May evict", 0}, {"Share", 1}, {"To free " + goal + " it takes", 0}, {"Writes fail", 0}}}
	unknown := false
	for _, policy := range e.Policies {
		var fails Cell
		if policy.WritesFail != nil {
			fails = runsOut(policy.WritesFail)
		} else if fills {
			fails = Figure("no", float64(plan.Lookahead)).In(Muted)
		}
		unknown = unknown || policy.Enough && policy.Measure != "" && policy.Reach == nil
		table.Add(Text(policy.Name), v.size(policy.Evictable), Percent(Share(policy.Evictable, e.Bytes)), victims(policy), fails)
	}
	intro := Say("Of the {} that keys hold today:", v.size(e.Bytes))
	if e.Days > 0 {
		intro = Say("Of the {} that keys hold at the limit, {}:", v.size(e.Bytes), onDay(e.When))
	}
	if !unknown {
		return []Block{Paragraph(intro), table}
	}
	return []Block{Paragraph(intro), table, Note("A dump records idle times only under an LRU policy, and counters only under an LFU policy.")}
}

func victims(policy plan.Policy) Cell {
	switch {
	case policy.Evictable == 0:
		return Text("nothing").In(Muted)
	case !policy.Enough:
		return Text("more than it may").In(Warning)
	case policy.Measure == "":
		return Text("keys at random")
	case policy.Reach == nil:
		return Text("not recorded").In(Muted)
	case policy.Measure == plan.ByFrequency:
		return Text(fmt.Sprintf("LFU counters up to %d", *policy.Reach))
	case policy.Measure == plan.ByIdleTime:
		return Text("keys idle for " + timeLeft(*policy.Reach).Text)
	}
	return Text("TTLs up to " + timeLeft(*policy.Reach).Text)
}
