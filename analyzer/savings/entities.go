package savings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Sibling keys differ only in their last word:
//
//	user:7:name, user:7:email    ->    user#7 {name, email}
const (
	entitySample = 128
	dividers     = ":/|"
)

func (t *Tally) addEntity(name []byte) {
	for end := len(name) - 1; end > 0; end-- {
		if c := name[end]; c == dividers[0] || c == dividers[1] || c == dividers[2] {
			t.Entities.add(uint32(xxh3.Hash(name[:end])), entitySample)
			return
		}
	}
}

// sibling is a family that would be one field of an entity's hash.
type sibling struct {
	*family
	field   string
	strings *stringKeys
}

func (p *projector) joinEntities(families []*family) {
	byEntity := map[string][]sibling{}
	for _, f := range families {
		inName, inGlob := strings.LastIndexAny(string(f.after), dividers), strings.LastIndexAny(f.Pattern, dividers)
		s := f.allStrings()
		if inName >= 0 && inGlob >= 0 && len(f.Entities) > 0 && s.Keys > 0 && s.Names.longest() < longName &&
			(s.Deadlines.Count == 0 || p.Server.PacksFieldTTLs()) {
			entity := f.Pattern[:inGlob+1]
			byEntity[entity] = append(byEntity[entity], sibling{f, string(f.after[inName+1:]), s})
		}
	}
	for _, entity := range slices.Sorted(maps.Keys(byEntity)) {
		if siblings := byEntity[entity]; len(siblings) > 1 {
			p.joinSiblings(entity, siblings)
		}
	}
}

func (p *projector) joinSiblings(entity string, siblings []sibling) {
	var all Tally
	var strs stringKeys
	for _, s := range siblings {
		all.Places.merge(&s.Places)
		strs.merge(s.strings)
	}
	entities, sampled := p.countEntities(siblings)
	if p.scale(strs.Keys) < leastToRegroup {
		return
	}
	o := p.offerOf(EntityHash, nil, gain{strs.Keys, strs.Bytes, strs.Bytes}, touches(keyspace.String))
	whole := patternOf(entity)
	r := whole.recipe()
	r.KeyPrefix, r.FieldTTLs = p.namer.prefix(whole.stem()), strs.Deadlines.Count > 0
	var portions []portion
	for _, s := range siblings {
		f := p.fieldsOf(p.oneText(int64(len(s.field))), p.valuesOf(s.strings), s.strings)
		portions = append(portions, portion{&f, float64(s.strings.Keys) / entities})
		o.families, r.Fields = append(o.families, s.Pattern), append(r.Fields, keyspace.Escape([]byte(s.field)))
	}
	var h hashes
	h.add(p.hashOf(portions...), entities*p.Weight)

	first := siblings[0]
	o.inKeys -= h.bytes
	for length, count := range first.strings.Names.all() {
		name := costmodel.KeyName{Len: max(length-p.frameOf(first.family, first.strings).size(), 0) + int64(len(r.KeyPrefix))}
		o.inKeys -= h.count * ratio(count, first.strings.Keys) * float64(p.quoter.Key(name))
	}
	o.shift = shift{population{h.count - p.scale(strs.Keys), -p.scale(strs.Deadlines.Count), h.withFieldTTLs}, p.tables.spreadOf(&all.Places)}

	r.Before, r.After = command("GET", first.example()), command("HGET", r.KeyPrefix+first.idLike(exampleID), first.field)
	r.Key = r.KeyPrefix + "<id>"
	o.Family, o.Families, o.Recipe = entity+"*", o.families, r
	o.Sampled, o.Estimated = sampled, h.isUnsure()
	o.Summary = fmt.Sprintf("Join %s into %s, one an entity", plural(o.Keys, "string"), plural(round(h.count), "hash"))
	o.Costs = append([]string{"An entity is then evicted as a whole."}, p.costsOf(h, &strs, "entities")...)
	if whole.hasBraces() {
		o.Costs = append(o.Costs, "The keys lose their hash tags.")
	}
	p.propose(o)
}

// countEntities scales the most numerous sibling by the share of a sample of all
// entities that it has. That is exact where it has them all.
func (p *projector) countEntities(siblings []sibling) (entities float64, sampled bool) {
	largest := slices.MaxFunc(siblings, func(a, b sibling) int { return int(a.strings.Keys - b.strings.Keys) })
	if p.Weight != 1 {
		return float64(largest.strings.Keys), true // a sample of keys seldom holds two siblings
	}
	var union lowest[uint32]
	var keys int64
	for _, s := range siblings {
		union.merge(s.Entities, entitySample)
		keys += s.strings.Keys
	}
	var inLargest int64
	for _, hash := range union {
		if largest.Entities.has(hash) {
			inLargest++
		}
	}
	share := ratio(inLargest, int64(len(union)))
	return min(float64(largest.strings.Keys)/share, float64(keys)), share < 1 && len(union) == entitySample
}
