package budget

import (
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Tally counts keys against a budget, in one goroutine.
//
// The work for a key hardly grows with the number of rules. Its name gives its
// class: the rules whose patterns it fits. Its type, encoding and TTL then pick
// one of the class's cells. Rules treat all keys of a cell alike, so the key is
// counted there once, and cells are handed out to their rules later.
type Tally struct {
	budget    Budget
	offenders int
	matchers  []*matcher

	db    int
	used  []*class // those that have cells
	cells int

	rules []ruleTally
}

// maxCells bounds memory where overlapping patterns make many classes.
const maxCells = 1 << 14

type class struct {
	rules []int
	cells []cell
}

type kind struct {
	typ      keyspace.Type
	encoding keyspace.Encoding
	hasTTL   bool
}

type cell struct {
	kind        kind
	keys, bytes int64
	rules       []int
	gauges      [len(perKeyLimits)]gauge
}

// perKeyLimits are those on a number that each key has.
var perKeyLimits = [...]Limit{MaxKeyBytes, MaxElements, MaxNameLength}

// gauge follows one of those numbers through a cell.
type gauge struct {
	limits []int64 // ascending
	over   []int64 // how many keys passed each
	top    ranking
}

type ruleTally struct {
	all      keySet            // ranked by bytes
	broke    map[Limit]*keySet // the keys that broke each limit on single keys
	greatest [len(perKeyLimits)]int64
}

// keySet is a number of keys, and the worst of them.
type keySet struct {
	keys, bytes int64
	top         ranking
}

// NewTally returns a tally that keeps so many offenders for each limit.
func (b Budget) NewTally(offenders int) *Tally {
	t := &Tally{budget: b, offenders: max(offenders, 1), rules: make([]ruleTally, len(b))}
	for i := range b {
		t.rules[i].broke = map[Limit]*keySet{}
	}
	t.matchers = []*matcher{b.newMatcher(0, len(b))}
	return t
}

// Add counts a priced key.
func (t *Tally) Add(key *keyspace.Record, encoding keyspace.Encoding, bytes, elements int64) {
	for i := 0; i < len(t.matchers); i++ {
		if m := t.matchers[i]; m.crowded() {
			middle := (m.from + m.to) / 2
			t.matchers[i] = t.budget.newMatcher(m.from, middle)
			t.matchers = append(t.matchers, t.budget.newMatcher(middle, m.to))
		}
		if class := t.matchers[i].classifier.Class(key.Name); len(class.rules) > 0 {
			t.count(class, key, encoding, bytes, elements)
		}
	}
}

func (t *Tally) count(class *class, key *keyspace.Record, encoding keyspace.Encoding, bytes, elements int64) {
	if key.DB != t.db || t.cells >= maxCells {
		t.handOut()
		t.db = key.DB
	}
	c := t.cell(class, kind{key.Type, encoding, key.HasExpiry})
	c.keys++
	c.bytes += bytes
	for i, value := range [...]int64{bytes, elements, int64(len(key.Name))} {
		g := &c.gauges[i]
		// Sizes are ranked in any case, to show the largest keys behind other limits.
		if i > 0 && len(g.limits) == 0 {
			continue
		}
		for n := 0; n < len(g.limits) && value > g.limits[n]; n++ {
			g.over[n]++
		}
		if g.top.wants(value, key.Name, t.offenders) {
			g.top.insert(rankedKey{value, key.Name, key.DB, c.kind}, t.offenders)
		}
	}
}

func (t *Tally) cell(class *class, k kind) *cell {
	for i := range class.cells {
		if class.cells[i].kind == k {
			return &class.cells[i]
		}
	}
	if len(class.cells) == 0 {
		t.used = append(t.used, class)
	}
	t.cells++
	class.cells = append(class.cells, t.newCell(class, k))
	return &class.cells[len(class.cells)-1]
}

func (t *Tally) newCell(class *class, k kind) cell {
	c := cell{kind: k}
	c.rules = slices.DeleteFunc(slices.Clone(class.rules), func(i int) bool { return !t.budget[i].admits(t.db, k.typ) })
	for i, limit := range perKeyLimits {
		var limits []int64
		for _, rule := range c.rules {
			if most, isSet := t.budget[rule].Max[limit]; isSet {
				limits = append(limits, most)
			}
		}
		slices.Sort(limits)
		limits = slices.Compact(limits)
		c.gauges[i] = gauge{limits: limits, over: make([]int64, len(limits))}
	}
	return c
}

// handOut empties every cell into its rules.
func (t *Tally) handOut() {
	for _, class := range t.used {
		for i := range class.cells {
			for _, rule := range class.cells[i].rules {
				t.rules[rule].take(&class.cells[i], &t.budget[rule], t.offenders)
			}
		}
		class.cells = nil
	}
	t.used, t.cells = t.used[:0], 0
}

func (r *ruleTally) take(c *cell, rule *Rule, offenders int) {
	all := keySet{keys: c.keys, bytes: c.bytes, top: c.gauges[0].top}
	r.all.add(all, offenders)
	if rule.RequireTTL && !c.kind.hasTTL {
		r.breaking(RequireTTL).add(all, offenders)
	}
	if len(rule.Encodings) > 0 && !slices.Contains(rule.Encodings, c.kind.encoding) {
		r.breaking(Encodings).add(all, offenders)
	}
	for i, limit := range perKeyLimits {
		if most, isSet := rule.Max[limit]; isSet {
			g := &c.gauges[i]
			over := g.over[slices.Index(g.limits, most)]
			r.breaking(limit).add(keySet{keys: over, top: g.top[:min(over, int64(len(g.top)))]}, offenders)
			r.greatest[i] = max(r.greatest[i], g.top[0].value)
		}
	}
}

func (r *ruleTally) breaking(limit Limit) *keySet {
	if r.broke[limit] == nil {
		r.broke[limit] = &keySet{}
	}
	return r.broke[limit]
}

func (s *keySet) add(other keySet, offenders int) {
	s.keys += other.keys
	s.bytes += other.bytes
	for _, key := range other.top {
		if s.top.wants(key.value, key.name, offenders) {
			s.top.insert(key, offenders)
		}
	}
}

// Merge adds another tally of the same budget. The order of merging, like the
// order of keys, makes no difference.
func (t *Tally) Merge(other *Tally) {
	other.handOut()
	for i, from := range other.rules {
		into := &t.rules[i]
		into.all.add(from.all, t.offenders)
		for limit, keys := range from.broke {
			into.breaking(limit).add(*keys, t.offenders)
		}
		for n, value := range from.greatest {
			into.greatest[n] = max(into.greatest[n], value)
		}
	}
}
