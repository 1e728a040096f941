package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/plan"
)

// Plan lays out a plan: the answer, then the evidence, then the assumptions.
func Plan(p *plan.Plan) Document {
	v := planView{p}
	doc := Document{Title: "Capacity plan for " + scanView{&analyzer.Result{Sources: p.Sources}}.subject()}
	doc.Add("summary", "", v.summary()...)
	doc.Add("projection", "Projection", v.projection()...)
	doc.Add("growth", "What grows", v.growth()...)
	doc.Add("node", "Inside each node", v.budget()...)
	doc.Add("split", "Slots for "+Plural(int64(p.Provision.Shards), "shard", "shards"), v.split()...)
	doc.Add("savings", "With the savings", v.savings()...)
	doc.Add("eviction", "What eviction could free", v.eviction()...)
	doc.Add("assumptions", "Assumptions", v.assumptions()...)
	return doc
}

type planView struct{ *plan.Plan }

// size is a figure that is marked where it rests on a sample.
func (v planView) size(bytes int64) Cell {
	return roughly(v.Sampled, Bytes(bytes))
}

func (v planView) count(n int64) Cell {
	return roughly(v.Sampled, Count(n))
}

func (v planView) grows() bool { return len(v.History) > 0 || v.Assumptions.Growth.Per > 0 }

// severalShards reports whether the limit and the projection are for one shard of several.
func (v planView) severalShards() bool {
	return v.Assumptions.Shards > 1 || v.Assumptions.Shards == 0 && len(v.Sources) > 1
}

func (v planView) summary() []Block {
	var facts Facts
	v.addLimit(&facts)
	v.addProvision(&facts)
	if s := v.WithSavings; s != nil {
		line := Say("{} of RAM in all", v.saved(s.Provision.TotalRAM, s.Estimated).In(Good))
		if v.Assumptions.Price > 0 {
			line = append(line, Say(", at {} a month", money(s.Provision.MonthlyCost))...)
		}
		line = append(line, Say(", after {} to free {}", Text(Plural(int64(len(s.Applied)), "change", "changes")), v.saved(s.Bytes, s.Estimated))...)
		if v.Limit != nil && v.Limit.RunsOut != nil {
			line = append(line, Say("; the limit {}", lasts(s.Limit))...)
		}
		facts = append(facts, Fact{"With savings", line})
	}
	data := Say("{} in {} keys", v.size(v.Today.Bytes), v.count(v.Today.Keys))
	if v.Today.Date != "" {
		data = append(data, Say(" on {}", date(v.Today.When))...)
	}
	if v.grows() {
		data = append(data, Say(", and {} {}", v.size(v.Horizon.Bytes), onDay(v.Horizon.When))...)
	}
	facts = append(facts, Fact{"Data", data})
	if caveats := v.caveats(); len(caveats) > 0 {
		return []Block{facts, caveats}
	}
	return []Block{facts}
}

func (v planView) addLimit(facts *Facts) {
	l := v.Limit
	if l == nil {
		return
	}
	var where Line
	if v.severalShards() {
		where = Say(" on {}", Name(l.Shard))
	}
	if l.Headroom < 0 {
		facts.Add("Runs out", "{}", Text("Already").In(Critical))
		*facts = append(*facts, Fact{"Headroom", append(Say("None: {} over a maxmemory of {}", v.size(-l.Headroom), Bytes(l.MaxMemory)), where...)})
	} else {
		v.addRunsOut(facts)
		*facts = append(*facts, Fact{"Headroom", append(Say("{} today, {} of a maxmemory of {}",
			v.size(l.Headroom).In(Strong), Percent(Share(l.Headroom, l.MaxMemory)), Bytes(l.MaxMemory)), where...)})
	}
	if l.RunsOut == nil {
		return
	}
	var drivers Line
	for i, family := range l.Drivers {
		if i > 0 {
			drivers = append(drivers, Text(", "))
		}
		switch {
		case family.Share == 0:
			drivers = append(drivers, Say("{} ({})", Name(family.Pattern), v.size(family.Today))...)
		case i == 0:
			drivers = append(drivers, Say("{} ({} of the growth)", Name(family.Pattern), Percent(family.Share))...)
		default:
			drivers = append(drivers, Say("{} ({})", Name(family.Pattern), Percent(family.Share))...)
		}
	}
	*facts = append(*facts, Fact{"Driven by", drivers})
}

func (v planView) addRunsOut(facts *Facts) {
	l := v.Limit
	switch {
	case !v.grows():
		return
	case l.RunsOut == nil:
		facts.Add("Runs out", "{}", Text("Not within "+FormatDays(plan.Lookahead)).In(Good))
		return
	}
	tone := Strong
	if l.RunsOut.Days <= v.Horizon.Days {
		tone = Warning
	}
	line := Say("In {}", Text(timeAhead(l.RunsOut.Days)).In(tone))
	if l.RunsOut.Date != "" {
		line = Say("{}, in {}", date(*l.RunsOut).In(tone), Text(timeAhead(l.RunsOut.Days)))
	}
	if l.AtDoubling {
		line = append(line, Text(", when a keyspace table has to double"))
	}
	*facts = append(*facts, Fact{"Runs out", line})
}

func (v planView) addProvision(facts *Facts) {
	p := v.Provision
	line := Say("{} with {} of RAM and maxmemory {}", Text(Plural(int64(p.Shards), "shard", "shards")).In(Strong),
		v.size(p.NodeRAM).In(Strong), v.size(p.MaxMemory).In(Strong))
	if p.Shards > 1 {
		line = append(line, Text(" each"))
	}
	if v.grows() {
		line = append(line, Say(", for {}", Figure(FormatDays(v.Assumptions.Horizon), float64(v.Assumptions.Horizon)))...)
	}
	*facts = append(*facts, Fact{"Provision", line})
	total := Say("{}", Text(Plural(int64(p.Nodes), "node", "nodes")))
	if p.Nodes > p.Shards {
		total = append(total, Text(" with the replicas"))
	}
	total = append(total, Say(", {} of RAM", v.size(p.TotalRAM))...)
	if v.Assumptions.Price > 0 {
		total = append(total, Say(", at {} a month", money(p.MonthlyCost).In(Strong))...)
	}
	*facts = append(*facts, Fact{"In all", total})

	if l := v.Limit; l != nil && l.RunsOut != nil && l.RunsOut.Days <= v.Horizon.Days && l.ShardsNeeded > 0 {
		facts.Add("Or instead", "{} with today's maxmemory of {}", Text(Plural(int64(l.ShardsNeeded), "shard", "shards")), Bytes(l.MaxMemory))
	}
}

// caveats mark what is partial, sampled, unsafe or left open.
func (v planView) caveats() (list List) {
	add := func(tone Tone, tag, template string, cells ...Cell) {
		list = append(list, Item{Tone: tone, Tag: tag, Text: Say(template, cells...)})
	}
	if v.Partial {
		add(Critical, "PARTIAL", "A source is damaged, and the keys after the damage are missing from this plan.")
	}
	if v.Sampled {
		add(Warning, "sampled", "Figures marked ~ are extrapolated from a sample of the keys, which can miss a big key or a heavy slot.")
	}
	list = append(list, overlapWarnings(v.Overlaps)...)
	if l := v.Limit; l != nil && l.SafeMaxMemory > 0 {
		add(Warning, "warning", "A maxmemory of {} leaves too little of {} for a fork and fragmentation: {} is safe.",
			Bytes(l.MaxMemory), Bytes(v.Assumptions.NodeRAM), Bytes(l.SafeMaxMemory))
	}
	if v.Provision.Oversized {
		add(Warning, "warning", "The fullest shard passes {}, above which forks, restarts and resyncs get slow.", Bytes(v.Assumptions.MaxShardSize))
	}
	for _, warning := range v.Warnings {
		add(Warning, "warning", "{}", Text(warning))
	}
	if !v.grows() {
		add(Info, "note", "This allows for no growth: give {} or {}.", Name("--growth 10%/month"), Name("--history"))
	}
	if v.Limit == nil {
		add(Info, "note", "For the day that memory runs out, give today's {} or {}.", Name("--maxmemory"), Name("--node-ram"))
	}
	for _, note := range v.Pricing.Notes {
		add(Info, "note", "{}", Text(note))
	}
	return list
}

func (v planView) saved(bytes int64, sampled bool) Cell {
	return roughly(sampled || v.Sampled, Bytes(bytes))
}

// lasts completes a sentence about a limit.
func lasts(l *plan.Limit) Cell {
	switch {
	case l.Headroom < 0:
		return Text("is still too low")
	case l.RunsOut == nil:
		return Text("then holds for " + FormatDays(plan.Lookahead))
	}
	return Text("is then reached " + onDay(*l.RunsOut).Text)
}

// date is a day as a table shows it.
func date(when plan.When) Cell {
	if when.Date == "" {
		return Text("day " + strconv.Itoa(when.Days))
	}
	return Text(when.Date)
}

func onDay(when plan.When) Cell { return Text("on " + date(when).Text) }

// timeAhead gives a number of days in the unit that one would say it in.
func timeAhead(days int) string {
	switch length := plan.Days(days); {
	case length < 3*plan.Month:
		return Plural(int64(days), "day", "days")
	case length < 2*plan.Year:
		return fmt.Sprintf("%.0f months", length/plan.Month)
	default:
		return fmt.Sprintf("%.1f years", length/plan.Year)
	}
}

// FormatDays prints a length of time in the largest unit that divides it.
func FormatDays(length plan.Days) string {
	for _, unit := range []struct {
		days plan.Days
		name string
	}{{plan.Year, "year"}, {plan.Month, "month"}, {plan.Week, "week"}, {plan.Day, "day"}} {
		if n := float64(length / unit.days); n == math.Round(n) {
			return Plural(int64(n), unit.name, unit.name+"s")
		}
	}
	return humanize.Ftoa(float64(length)) + " days"
}

// FormatGivenPercent prints a fraction as it was typed: 10%, 2.25%.
func FormatGivenPercent(fraction float64) string { return humanize.Ftoa(fraction*100) + "%" }

// FormatGrowth prints a rate as the flag takes it: 10%/month.
func FormatGrowth(g plan.Growth) string {
	amount, period := FormatGivenPercent(g.Fraction), FormatDays(g.Per)
	if g.Bytes != 0 {
		amount = Bytes(g.Bytes).Text
	}
	return amount + "/" + strings.TrimPrefix(period, "1 ")
}

// money has no currency, as the price had none.
func money(amount float64) Cell { return Figure(humanize.FormatFloat("#,###.##", amount), amount) }
