package savings

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// compactForm is a compact encoding with limits of its own. Its values are
// stored in saved reports.
type compactForm uint8

const (
	packedHash compactForm = iota
	packedZSet
	packedSet
	intset
	numCompactForms
)

// Limits are offered in powers of two, up to where a scan of the block gets slow.
// An intset is searched by halves, so it may be larger.
const (
	leastStep    = 64
	mostEntries  = 1024
	mostValue    = 512
	mostInIntset = costmodel.MaxCompactElements
	mostRaises   = int(numCompactForms) * 7 * 4
	// nearlyAll is the share of the possible saving for which lower limits will do.
	nearlyAll = 0.9
)

func formOf(t keyspace.Type, encoding keyspace.Encoding) compactForm {
	switch {
	case t == keyspace.Hash:
		return packedHash
	case t == keyspace.ZSet:
		return packedZSet
	case encoding == keyspace.Intset:
		return intset
	}
	return packedSet
}

// step is a pair of limits for one form.
type step struct {
	Form    compactForm `json:"form"`
	Entries int64       `json:"entries"`
	Value   int64       `json:"value"`
}

// raise is the keys that would be compact from a step on.
type raise struct {
	step
	gain
}

func (r raise) valid() bool {
	return r.gain.valid() && r.Form < numCompactForms && inRange(r.Entries, r.Value)
}

func stepFor(n int64) int64 { return 1 << bits.Len64(uint64(max(n, leastStep)-1)) }

func (c *Collector) addRaise(t *collections, typ keyspace.Type, cost *costmodel.Cost) {
	if cost.LongestText > mostValue || cost.Elements > mostInIntset || cost.Elements > mostEntries && typ != keyspace.Set {
		return
	}
	a, ok := c.meter.AsCompact()
	if !ok {
		return
	}
	s := step{formOf(typ, a.Encoding), stepFor(a.Entries.Value), stepFor(a.Value.Value)}
	// Loading makes a table of any set of texts that has too many for an intset.
	if s.Form != packedSet || s.Entries <= min(c.limits.IntsetEntries.Value, mostEntries) {
		t.addRaise(raise{s, gain{1, cost.Bytes, cost.Bytes - a.Bytes}})
	}
}

func (c *collections) addRaise(r raise) {
	at, found := slices.BinarySearchFunc(c.Raises, r.step, func(a raise, b step) int {
		return cmp.Or(cmp.Compare(a.Form, b.Form), cmp.Compare(a.Entries, b.Entries), cmp.Compare(a.Value, b.Value))
	})
	if found {
		c.Raises[at].merge(r.gain)
	} else {
		c.Raises = slices.Insert(c.Raises, at, r)
	}
}

// under is the gain of the keys that a step makes compact.
func (c *collections) under(s step) (g gain) {
	for _, r := range c.Raises {
		if r.Form == s.Form && r.Entries <= s.Entries && r.Value <= s.Value {
			g.merge(r.gain)
		}
	}
	return g
}

// formLimits is what a form is called, and the limits that it has now.
type formLimits struct {
	typ            keyspace.Type
	noun, encoding string
	entries, value costmodel.Limit
}

func (p *projector) raiseLimits() {
	var all collections
	for _, f := range p.Families {
		if f.Collections != nil {
			all.merge(f.Collections)
		}
	}
	l := p.limits
	for form, now := range [numCompactForms]formLimits{
		packedHash: {keyspace.Hash, "hash", "listpack", l.HashEntries, l.HashValue},
		packedZSet: {keyspace.ZSet, "sorted set", "listpack", l.ZSetEntries, l.ZSetValue},
		packedSet:  {keyspace.Set, "set", "listpack", l.SetEntries, l.SetValue},
		intset:     {keyspace.Set, "set", "intset", l.IntsetEntries, costmodel.Limit{Value: leastStep}},
	} {
		if strings.Contains(now.entries.Name, "ziplist") {
			now.encoding = "ziplist"
		}
		if s, ok := all.bestStep(compactForm(form)); ok {
			p.raiseTo(s, now)
		}
	}
}

// bestStep returns the lowest limits that save nearly all that any would.
func (c *collections) bestStep(form compactForm) (best step, ok bool) {
	var candidates []step
	var possible int64
	for entries := int64(leastStep); entries <= mostInIntset; entries *= 2 {
		for value := int64(leastStep); value <= mostValue; value *= 2 {
			candidates = append(candidates, step{form, entries, value})
			possible = max(possible, c.under(step{form, entries, value}).Saved)
		}
	}
	slices.SortStableFunc(candidates, func(a, b step) int { return cmp.Compare(a.Entries*a.Value, b.Entries*b.Value) })
	at := slices.IndexFunc(candidates, func(s step) bool { return float64(c.under(s).Saved) >= nearlyAll*float64(possible) })
	return candidates[max(at, 0)], possible > 0
}

func (p *projector) raiseTo(s step, now formLimits) {
	var settings []costmodel.Limit
	// A limit that the data shows to be higher already must not be lowered.
	if seen := p.State.MostPacked[s.Form]; s.Entries > max(now.entries.Value, seen) {
		settings = append(settings, costmodel.Limit{Name: now.entries.Name, Value: s.Entries})
	} else {
		s.Entries = max(now.entries.Value, seen)
	}
	if s.Value > now.value.Value {
		settings = append(settings, costmodel.Limit{Name: now.value.Name, Value: s.Value})
	} else {
		s.Value = now.value.Value
	}
	if len(settings) == 0 {
		return
	}
	o := p.offerOver(RaiseLimit, touches(now.typ), func(c *collections) gain { return c.under(s) })
	o.Recipe = configure(settings...)
	var raises []string
	for _, setting := range settings {
		raises = append(raises, fmt.Sprintf("%s to %d", setting.Name, setting.Value))
	}
	o.Summary = fmt.Sprintf("Raise %s, to fit %s in the %s encoding", strings.Join(raises, " and "), plural(o.Keys, now.noun), now.encoding)
	o.Costs = []string{fmt.Sprintf("A write may move the whole %s, in every %s. Existing keys convert at the next reload.", now.encoding, now.noun)}
	p.propose(o)
}
