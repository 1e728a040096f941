package savings

import (
	"fmt"
	"slices"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// collections is what the lists, sets, hashes and sorted sets of a pattern
// would save, where they are in a large encoding.
type collections struct {
	// Shrunk would be compact again after a reload.
	Shrunk gain    `json:"shrunk,omitzero"`
	Raises []raise `json:"raises,omitempty"`
	Split  splits  `json:"split,omitzero"`
	AsList gain    `json:"as_list,omitzero"`
	Lists  gain    `json:"lists,omitzero"`
}

func (c *collections) merge(other *collections) {
	c.Shrunk.merge(other.Shrunk)
	for _, r := range other.Raises {
		c.addRaise(r)
	}
	c.Split.merge(&other.Split)
	c.AsList.merge(other.AsList)
	c.Lists.merge(other.Lists)
}

func (c *collections) valid() bool {
	return c == nil || c.Shrunk.valid() && c.Split.valid() && c.AsList.valid() && c.Lists.valid() &&
		len(c.Raises) <= mostRaises && !slices.ContainsFunc(c.Raises, func(r raise) bool { return !r.valid() })
}

func (c *Collector) addCollection(t *Tally, r *keyspace.Record, cost *costmodel.Cost) {
	t.addSlack(cost)
	switch cost.Encoding {
	case keyspace.Quicklist:
		if a, ok := c.meter.AsCompressedList(); ok {
			made(&t.Collections).Lists.add(cost.Bytes, a.Bytes)
		}
	case keyspace.Hashtable, keyspace.Skiplist:
		c.addLargeEncoding(made(&t.Collections), r, cost)
	case keyspace.Listpack, keyspace.ListpackEx, keyspace.Ziplist, keyspace.Intset:
		if r.Type != keyspace.List {
			most := &c.state.MostPacked[formOf(r.Type, cost.Encoding)]
			*most = max(*most, cost.Elements)
		}
	}
}

func (c *Collector) addLargeEncoding(t *collections, r *keyspace.Record, cost *costmodel.Cost) {
	if a, ok := c.meter.AsList(); ok {
		t.AsList.add(cost.Bytes, a.Bytes)
	}
	if cost.Elements <= c.mostCompact {
		if a, ok := c.meter.AsReloaded(); ok && a.Encoding.Compact() {
			t.Shrunk.add(cost.Bytes, a.Bytes)
			return
		}
	}
	c.addRaise(t, r.Type, cost)
	if r.Type == keyspace.Hash {
		c.addSplit(&t.Split, r, cost)
	}
}

// addSlack counts what a live server holds beyond the key's data.
func (t *Tally) addSlack(cost *costmodel.Cost) {
	if slack := cost.Parts[costmodel.Slack]; slack > 0 {
		t.Reload.add(cost.Bytes, cost.Bytes-slack)
	}
}

// reload offers to rebuild the keys that are larger than a load would make them.
func (p *projector) reload(f *family) {
	costs := []string{"Copy each key onto itself while nothing writes to it, or restart from a dump, or fail over to a fresh replica."}
	o := p.offerOf(Reload, f, f.Reload, touchesLive)
	o.Summary = fmt.Sprintf("Reload %s, to give back room left over from growing", plural(o.Keys, "key"))
	if c := f.Collections; c != nil && c.Shrunk.Saved*2 >= f.Reload.Saved {
		o = p.offerOf(Reload, f, c.Shrunk, touchesShrunk)
		o.Summary = fmt.Sprintf("Reload %s that would fit a compact encoding again", plural(o.Keys, "key"))
		if len(p.Magics) > 0 {
			o.Estimated = true
			costs = append(costs, "A dump records neither how large their tables once grew, which would save more, nor whether the limits were lowered.")
		}
	}
	o.Costs, o.Recipe.Commands = costs, []string{"DUMP key", "RESTORE key ttl payload REPLACE"}
	p.propose(o)
}

// listInstead asks whether a family's skiplists need their scores.
func (p *projector) listInstead(f *family) {
	if f.Collections == nil {
		return
	}
	o := p.offerOf(SortedSetToList, f, f.Collections.AsList, touches(keyspace.ZSet))
	o.Question = true
	o.Summary = fmt.Sprintf("Would a list do in place of %s?", plural(o.Keys, "sorted set"))
	o.Costs = []string{"A list keeps the order alone: no scores, no unique members, no lookup by member."}
	name := f.example()
	o.Recipe.Before, o.Recipe.After = command("ZRANGE", name, "0", "9"), command("LRANGE", name, "0", "9")
	p.propose(o)
}

// compressLists offers list-compress-depth, which applies to every list.
func (p *projector) compressLists() {
	o := p.offerOver(CompressLists, touches(keyspace.List), func(c *collections) gain { return c.Lists })
	o.Recipe = configure(costmodel.Limit{Name: p.limits.ListCompressDepth.Name, Value: 1})
	o.Summary = fmt.Sprintf("Compress the inner nodes of %s", plural(o.Keys, "list"))
	o.Costs = []string{"Pushes and pops stay as quick; a read from the middle inflates a node. Existing nodes change at the next reload."}
	if len(p.Magics) > 0 {
		o.Costs = append(o.Costs, "A dump does not record whether it is set already.")
	}
	if p.limits.ListCompressDepth.Value == 0 {
		p.propose(o)
	}
}

// offerOver starts an offer for a setting, which every family may gain from.
func (p *projector) offerOver(kind Kind, which touch, gainOf func(*collections) gain) offer {
	const mostNamed = 10
	var all gain
	var families []string
	saved := map[string]int64{}
	for _, f := range p.Families {
		if f.Collections == nil {
			continue
		}
		if g := gainOf(f.Collections); g.Keys > 0 {
			all.merge(g)
			families, saved[f.Pattern] = append(families, f.Pattern), g.Saved
		}
	}
	slices.SortStableFunc(families, func(a, b string) int { return int(saved[b] - saved[a]) })
	o := p.offerOf(kind, nil, all, which)
	o.Family, o.families, o.Families = "*", families, families[:min(len(families), mostNamed)]
	if len(families) == 1 {
		o.Family = families[0]
	}
	return o
}

func configure(settings ...costmodel.Limit) Recipe {
	r := Recipe{Settings: settings}
	for _, s := range settings {
		r.Commands = append(r.Commands, fmt.Sprintf("CONFIG SET %s %d", s.Name, s.Value))
	}
	return r
}
