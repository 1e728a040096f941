package savings

import (
	"cmp"
	"slices"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Input is what Project works from.
type Input struct {
	Server  *costmodel.Server
	Options Options
	State   *State
	// Families come the largest first. They sum to Keys and Bytes, and each key in
	// them stands for Weight keys.
	Families    []Family
	Keys, Bytes int64
	Weight      float64

	Databases []Database
	Slots     Slots
	// Magics are the first bytes of those sources that are dumps.
	Magics []string

	// Filtered leaves the keyspace tables out of comparisons. Incomplete means that
	// some keys were not seen, and Mixed that some shards run another server.
	Filtered, Incomplete, Mixed bool
	// Redacted means that the patterns' words may not be as long as the real ones.
	Redacted bool
}

// Family is the sum of the tallies under one pattern.
type Family struct {
	Pattern string
	*Tally
}

const (
	// mostFamilies bounds the work. Changes to a setting count every family.
	mostFamilies = 100
	// A change is offered if it saves leastBytes, and leastShare of what its keys hold.
	leastBytes = 1024
	leastShare = 0.02
)

// projector prices changes. It works in whole keys, not in those of a sample.
type projector struct {
	Input
	limits costmodel.Limits
	quoter *costmodel.Quoter
	tables *tables
	namer  namer
	offers []offer

	hashTables map[costmodel.HashTable]int64
}

// family is a Family on its way through the kinds of change.
type family struct {
	Family
	pattern
	spread spread
}

// offer is a saving, with what it takes to combine it with others.
type offer struct {
	Saving
	// inKeys is what the keys themselves save, and held what they hold now.
	inKeys, held float64
	shift        shift
	// touches says which keys of the families change. Nil families are all.
	families []string
	touches  touch
}

// touch is a set of sorts of key within a family: a bit for each type, and these.
type touch uint32

const (
	touchesShrunk touch = 1 << (keyspace.NumTypes + iota)
	touchesExpired
	touchesLive = touchesExpired - 1
)

func touches(t keyspace.Type) touch { return 1 << t }

// Project prices every change, and ranks those that are worth making.
func Project(in Input) (Report, error) {
	p := &projector{
		Input: in, limits: in.Server.Limits(), quoter: in.Server.NewQuoter(),
		tables: newTables(in.Server, &in), namer: namer{in.State.Marks, map[string]bool{}},
		hashTables: map[costmodel.HashTable]int64{},
	}
	in.State.Samples.measure()
	var largest []*family
	for _, f := range in.Families[:min(len(in.Families), mostFamilies)] {
		largest = append(largest, &family{f, patternOf(f.Pattern), p.tables.spreadOf(&f.Places)})
	}
	for _, kind := range []func(*family){p.pack, p.split, p.reload, p.compress, p.listInstead, p.drop} {
		for _, f := range largest {
			kind(f)
		}
	}
	p.joinEntities(largest)
	for _, f := range largest {
		p.shorten(f)
	}
	p.raiseLimits()
	p.compressLists()
	servers, err := p.compare()
	if err != nil {
		return Report{}, err
	}

	slices.SortStableFunc(p.offers, func(a, b offer) int { return cmp.Compare(b.Bytes, a.Bytes) })
	report := Report{SavingsTotal: p.total(), Savings: make([]Saving, len(p.offers)), Servers: servers}
	for i := range p.offers {
		report.Savings[i] = p.offers[i].Saving
	}
	return report, nil
}

// offerOf starts an offer for some of a family's keys, as they were read.
func (p *projector) offerOf(kind Kind, f *family, g gain, which touch) offer {
	o := offer{
		Saving: Saving{Kind: kind, Keys: round(p.scale(g.Keys))},
		inKeys: p.scale(g.Saved), held: p.scale(g.Held), touches: which,
	}
	if f != nil {
		o.Family, o.families, o.shift.spread = f.Pattern, []string{f.Pattern}, f.spread
	}
	return o
}

func (p *projector) scale(n int64) float64 { return float64(n) * p.Weight }

// propose lists an offer if it is worth making.
func (p *projector) propose(o offer) {
	inTables := p.tables.saved(o.shift)
	o.Bytes, o.HeldBytes = round(o.inKeys+inTables), round(o.held+max(inTables, 0))
	if o.Bytes < leastBytes || float64(o.Bytes) < leastShare*o.held {
		return
	}
	o.Sampled = o.Sampled || p.Weight != 1
	o.Estimated = o.Estimated || p.Mixed
	if prefix := o.Recipe.BucketPrefix + o.Recipe.KeyPrefix; prefix != "" {
		p.namer.take(prefix)
		if p.Incomplete {
			o.Costs = append(o.Costs, "Not every key was read: first check that no name starts with "+prefix+".")
		}
	}
	p.offers = append(p.offers, o)
}

// total takes the ranked offers in turn, and skips any that touches keys which
// an earlier one has changed, or whose families do better one by one.
func (p *projector) total() (total Total) {
	var shifts []shift
	var inKeys, removed float64
	changed := map[string]touch{}
	for i := range p.offers {
		o := &p.offers[i]
		if o.Question || o.families == nil || o.overlaps(changed) || p.betterApart(i, changed) {
			continue
		}
		for _, f := range o.families {
			changed[f] |= o.touches
		}
		o.InTotal = true
		shifts, inKeys, removed = append(shifts, o.shift), inKeys+o.inKeys, removed-o.shift.keys
		total.Changes++
		total.Sampled, total.Estimated = total.Sampled || o.Sampled, total.Estimated || o.Estimated
	}
	total.Bytes, total.Keys = round(inKeys+p.tables.saved(shifts...)), round(removed)
	return total
}

func (o *offer) overlaps(changed map[string]touch) bool {
	return slices.ContainsFunc(o.families, func(f string) bool { return changed[f]&o.touches != 0 })
}

// betterApart reports whether an offer would shut out later ones, one for each
// of its families, that save more between them.
func (p *projector) betterApart(at int, changed map[string]touch) bool {
	joint := &p.offers[at]
	if len(joint.families) == 1 {
		return false
	}
	var apart int64
	counted := map[string]bool{}
	for _, o := range p.offers[at+1:] {
		if len(o.families) == 1 && !o.Question && o.touches&joint.touches != 0 && !o.overlaps(changed) &&
			!counted[o.Family] && slices.Contains(joint.families, o.Family) {
			apart, counted[o.Family] = apart+o.Bytes, true
		}
	}
	return apart > joint.Bytes
}
