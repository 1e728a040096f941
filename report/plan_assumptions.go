package report

import (
	"github.com/dustin/go-humanize"

	"github.com/rdbcost/rdbcost/analyzer/plan"
)

// assumptions lists every assumption under the flag that changes it.
func (v planView) assumptions() []Block {
	o, budget := v.Assumptions, v.Provision.Budget
	var facts Facts
	percent := func(fraction float64) Cell { return Text(FormatGivenPercent(fraction)) }

	switch {
	case len(v.History) > 0:
		facts.Add("--history", "Each family goes on as it has since {}", date(v.History[0].When))
		facts.Add("--fit", "{}, by least squares", Text(string(o.Fit)))
	case o.Growth.Bytes != 0:
		facts.Add("--growth", "{}, shared among the families by their size", Text(FormatGrowth(o.Growth)))
	case v.grows():
		facts.Add("--growth", "{}, compounded, in every family", Text(FormatGrowth(o.Growth)))
	default:
		facts.Add("--growth", "None")
	}
	facts.Add("--horizon", "{}", Text(FormatDays(o.Horizon)))
	facts = append(facts, Fact{"--maxmemory", v.limitAssumed()})
	if o.NodeRAM > 0 {
		facts.Add("--node-ram", "{} today", Bytes(o.NodeRAM))
	} else {
		facts.Add("--node-ram", "Not given")
	}
	if o.Shards > 0 {
		facts.Add("--shards", "{}", Count(int64(o.Shards)))
	} else {
		facts.Add("--shards", "By size: one, or a cluster of three or more")
	}
	facts.Add("--min-shard-size", "{} of data, below which shards are merged", Bytes(o.MinShardSize))
	facts.Add("--max-shard-size", "{} of data", Bytes(o.MaxShardSize))
	facts.Add("--replicas", "{} for each shard", Count(int64(o.Replicas)))
	if o.Overhead > 0 {
		facts.Add("--overhead", "{} a node", Bytes(o.Overhead))
	} else {
		facts.Add("--overhead", "{} a node, from used_memory where known", Bytes(budget.Overhead))
	}
	facts.Add("--repl-backlog", "{} a node", Bytes(budget.Backlog))
	facts.Add("--headroom", "{} of maxmemory stays free", percent(o.Headroom))
	facts.Add("--copy-on-write", "{} of maxmemory is copied during a fork", percent(o.CopyOnWrite))
	facts.Add("--fragmentation", "{} on top of maxmemory", percent(o.Fragmentation))
	facts.Add("--maxmemory-share", "At most {} of RAM", percent(o.MaxMemoryShare))
	facts.Add("--evict", "{} of the data", percent(o.Evict))
	facts.Add("--savings", "The {} largest that can be made together", Count(int64(o.Savings)))
	if o.Price > 0 {
		facts.Add("--price-per-gib-month", "{}, for the RAM of every node", Text(humanize.Ftoa(o.Price)))
	} else {
		facts.Add("--price-per-gib-month", "Not given")
	}
	facts.Add("--target, --allocator", "{}", Text(v.Pricing.String()))
	return []Block{facts}
}

func (v planView) limitAssumed() Line {
	if v.Limit == nil {
		return Say("Not given")
	}
	templates := map[plan.Basis]string{
		plan.GivenMaxMemory: "{} today, on each shard",
		plan.GivenNodeRAM:   "{}, the most that the node's RAM allows",
		plan.ServersOwn:     "{}, the server's own setting",
	}
	return Say(templates[v.Limit.Basis], Bytes(v.Limit.MaxMemory))
}
