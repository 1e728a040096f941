package savings

import (
	"fmt"
	"hash/crc32"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

const (
	// leastToRegroup is the fewest keys or fields that are worth new code.
	leastToRegroup = 32
	// dense is the share of a range of ids that must be in use for Div.
	dense = 0.5
	// worthRegrouping is the least share of their bytes that packed keys must save.
	worthRegrouping = 0.05
	// nearEnough is how much less a smaller bucket, being quicker, may save.
	nearEnough = 0.002
)

// packing folds some of a family's strings into hashes.
type packing struct {
	*projector
	*family
	strings *stringKeys
	prefix  string
	pools   []pool
	// ids is empty unless the tally's ids are what the pattern leaves open.
	ids   ids
	frame frame
}

// layout is one candidate for a packing.
type layout struct {
	scheme        Scheme
	size, buckets int64
	hashes
	// doubt is how much more the hashes cost if gaps in the ids are not at random.
	doubt float64
}

// pack offers to fold all of a family's strings, or else those without a TTL.
func (p *projector) pack(f *family) {
	if !f.open {
		return
	}
	lasting, expiring := stringsOf(f.Lasting), stringsOf(f.Expiring)
	best, saved := p.packingOf(f, lasting)
	if expiring.Keys > 0 {
		best.Recipe.SkipsExpiring = true
		best.Costs = append(best.Costs, "Keys with a TTL stay as they are, so a read must try both places.")
	}
	if expiring.Keys > 0 && p.Server.HasFieldTTLs() {
		if all, savedByAll := p.packingOf(f, f.allStrings()); savedByAll > saved {
			best, saved = all, savedByAll
		}
	}
	if saved > worthRegrouping*best.held {
		p.propose(best)
	}
}

func (t *Tally) allStrings() *stringKeys {
	all := &stringKeys{}
	all.merge(stringsOf(t.Lasting))
	all.merge(stringsOf(t.Expiring))
	return all
}

// frameOf returns the lengths of the text around the ids of a family's strings.
func (p *projector) frameOf(f *family, s *stringKeys) frame {
	if p.Redacted && s.IDs.Keys == s.Keys && s.Keys > 0 {
		return s.IDs.Frame
	}
	return f.frame()
}

// packingOf returns the best packing of some strings, and what it saves.
func (p *projector) packingOf(f *family, s *stringKeys) (best offer, saved float64) {
	if p.scale(s.Keys) < leastToRegroup || s.Names.longest() == longName {
		return offer{}, 0
	}
	k := packing{projector: p, family: f, strings: s, prefix: p.namer.prefix(f.stem()), pools: p.tables.pools(f.spread), frame: p.frameOf(f, s)}
	if s.IDs.Frame == k.frame {
		k.ids = s.IDs
	}
	var chosen layout
	var bestScore float64
	for _, l := range k.layouts() {
		o := k.offerOf(l)
		bytes := o.inKeys + p.tables.saved(o.shift)
		if score := bytes - l.doubt; score > 0 && score >= bestScore*(1-nearEnough) {
			best, saved, chosen, bestScore = o, bytes, l, max(bestScore, score)
		}
	}
	if saved > 0 {
		k.describe(&best, chosen)
	}
	return best, saved
}

func (k *packing) keysIn(p pool) float64 { return k.scale(k.strings.Keys) * p.share }

// isDense reports whether every id is a number, no two are the same number, and
// they fill enough of their range.
func (k *packing) isDense() bool {
	s := k.strings
	return k.ids.Numbers.Count == s.Keys && (k.ids.Padded == 0 || len(s.Names.Counts) == 1) &&
		k.keysIn(k.pools[0]) >= dense*k.ids.Numbers.width()
}

func (k *packing) layouts() (layouts []layout) {
	values := k.valuesOf(k.strings)
	// Under Div all buckets have the same fields, so if they become tables, one
	// unlucky seed would cost in every one of them.
	forcesTables := shareOf(values.oversize) > 0.1 || k.strings.Deadlines.Count*10 > k.strings.Keys && !k.Server.PacksFieldTTLs()
	if k.isDense() && (!forcesTables || !k.Server.HashTablesVary()) {
		// Fields of up to two digits and of three are alike in all but rare size classes.
		byDigits := map[int64]fields{}
		for _, size := range k.bucketSizes(false) {
			digits := keyspace.IntText(size * 3 / 4).Len
			if _, known := byDigits[digits]; !known {
				byDigits[digits] = k.fieldsOf(k.oneText(digits), values, k.strings)
			}
			f := byDigits[digits]
			f.packed = values.packed.plus(k.remainders(size))
			layouts = append(layouts, k.div(size, f))
		}
		return layouts
	}
	pricer := k.bucketsOf(k.fieldsOf(k.idsAsFields(), values, k.strings))
	for _, size := range k.bucketSizes(true) {
		l := layout{scheme: CRC32, buckets: primeBuckets(k.keysIn(k.pools[0]), size)}
		l.size = max(round(k.keysIn(k.pools[0])/float64(l.buckets)), 1)
		for _, p := range k.pools {
			l.add(pricer.scattered(k.keysIn(p), l.buckets), p.count)
		}
		layouts = append(layouts, l)
	}
	return layouts
}

// remainders is the mean listpack size of the numbers below size.
func (k *packing) remainders(size int64) normal {
	var sum int64
	for n := range size {
		sum += k.Server.PackedEntrySize(keyspace.IntText(n))
	}
	return normal{mean: ratio(sum, size)}
}

func (k *packing) idsAsFields() (t texts) {
	var packed moments
	var fitting int64
	for length, count := range k.strings.Names.all() {
		length = max(length-k.frame.size(), 0)
		if t.add(textClass{length: length, share: ratio(count, k.strings.Keys)}, k.limits.HashValue.Value); length <= k.limits.HashValue.Value {
			packed.add(k.entrySize(length), count)
			fitting += count
		}
	}
	t.packed = packed.of(fitting)
	t.packed.mean -= ratio(k.ids.Shrink, fitting)
	return t
}

// div prices buckets of consecutive ids. Oversize values convert only the buckets
// within their own range of ids.
//
//	ids      least ........ first oversize ..... last oversize ........ greatest
//	buckets   |edge|  clean  |             tainted            |  clean  |edge|
func (k *packing) div(size int64, f fields) layout {
	ids, oversize := k.ids.Numbers, k.ids.Oversize
	first, last := ids.Least/size, ids.Greatest/size
	l := layout{scheme: Div, size: size, buckets: last - first + 1}
	clean, tainted := k.bucketsOf(f), k.bucketsOf(f)
	from, to := first, last
	if f.oversize > 0 && oversize.Count > 0 {
		from, to = max(oversize.Least/size, first), min(oversize.Greatest/size, last)
		clean.oversize = 0
		tainted.oversize = min(f.oversize*ids.width()/float64(max(idsIn(ids, from, to, size), 1)), 1)
	}
	for _, p := range k.pools {
		density := min(k.keysIn(p)/ids.width(), 1)
		var asRandom, asRuns hashes
		add := func(pricer *bucketPricer, from, to int64) {
			for _, run := range [][2]int64{{from, min(from, to)}, {from + 1, to - 1}, {max(to, from+1), to}} {
				if buckets := float64(run[1] - run[0] + 1); buckets > 0 {
					each := float64(idsIn(ids, run[0], run[1], size)) / buckets
					asRandom.add(pricer.binomial(each, density), buckets)
					asRuns.add(pricer.binomial(each, 1), buckets*density)
				}
			}
		}
		add(clean, first, from-1)
		add(tainted, from, to)
		add(clean, to+1, last)
		l.add(asRandom, p.count)
		l.doubt += p.count * math.Abs(asRandom.bytes-asRuns.bytes)
	}
	return l
}

// idsIn is how much of a range of ids falls to the buckets from one to another.
func idsIn(ids span, from, to, size int64) int64 {
	return to*size + min(ids.Greatest-to*size, size-1) - max(from*size, ids.Least) + 1
}

func (k *packing) offerOf(l layout) offer {
	s := k.strings
	o := k.projector.offerOf(HashPacking, k.family, gain{s.Keys, s.Bytes, s.Bytes}, touches(keyspace.String))
	typical := l.buckets / 2
	if l.scheme == Div {
		typical += k.ids.Numbers.Least / l.size
	}
	name := costmodel.KeyName{Len: int64(len(k.prefix)) + keyspace.IntText(typical).Len}
	o.inKeys -= l.bytes + l.count*float64(k.quoter.Key(name))
	o.shift.population = population{l.count - k.scale(s.Keys), -k.scale(s.Deadlines.Count), l.withFieldTTLs}
	return o
}

func (k *packing) describe(o *offer, l layout) {
	r := k.recipe()
	r.Scheme, r.BucketPrefix, r.FieldsPerHash, r.Buckets = l.scheme, k.prefix, l.size, l.buckets
	id, field, bucket := k.idLike(exampleText), k.idLike(exampleText), int64(0)
	if k.ids.Numbers.Count == k.strings.Keys {
		id, field = exampleID, exampleID
	}
	if l.scheme == Div {
		n, _ := keyspace.ParseInt([]byte(id))
		bucket, field = n/l.size, strconv.FormatInt(n%l.size, 10)
		o.Summary = fmt.Sprintf("Pack %s into hashes of %d", plural(o.Keys, "string"), l.size)
		r.Key, r.Field = fmt.Sprintf("%s<id div %d>", k.prefix, l.size), fmt.Sprintf("<id mod %d>", l.size)
	} else {
		bucket = bucketOf(id, l.buckets)
		o.Summary = fmt.Sprintf("Pack %s into hashes of about %d", plural(o.Keys, "string"), l.size)
		r.Key, r.Field = fmt.Sprintf("%s<crc32(id) mod %d>", k.prefix, l.buckets), "<id>"
	}
	r.Before, r.After = command("GET", k.name(id)), command("HGET", k.prefix+strconv.FormatInt(bucket, 10), field)
	r.FieldTTLs = k.strings.Deadlines.Count > 0
	o.Recipe = r

	o.Costs = []string{"Eviction then works on whole buckets, and a lookup scans one."}
	o.Costs = append(o.Costs, k.costsOf(l.hashes, k.strings, "buckets")...)
	if k.hasBraces() {
		o.Costs = append(o.Costs, "The keys lose their hash tags.")
	}
	o.Estimated = l.isUnsure() || k.strings.Long.straddles(k.limits.HashValue.Value) || l.doubt > leastShare*o.inKeys
}

func bucketOf(id string, buckets int64) int64 { return int64(crc32.ChecksumIEEE([]byte(id))) % buckets }

// isUnsure reports whether the price depends on which fields meet in a hash.
func (h hashes) isUnsure() bool {
	const few = 0.005
	share := h.converted / h.count
	return few < share && (share < 1-few || h.withFieldTTLs > 0)
}

// costsOf says what TTLs and long values do to some new hashes.
func (p *projector) costsOf(h hashes, s *stringKeys, noun string) (costs []string) {
	if s.Deadlines.Count > 0 && !p.Server.PacksFieldTTLs() {
		return []string{"TTLs move to the fields (HEXPIRE), which on this server forces hash tables; that is priced in."}
	}
	if s.Deadlines.Count > 0 {
		costs = append(costs, "TTLs move to the fields (HEXPIRE); that is priced in.")
	}
	if percent := round(100 * h.converted / h.count); percent > 0 {
		limit := p.limits.HashValue
		costs = append(costs, fmt.Sprintf("Texts over %s (%d) make %d%% of the %s hash tables; that is priced in.", limit.Name, limit.Value, percent, noun))
	}
	return costs
}

func plural(n int64, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case noun == "hash":
		noun += "e"
	}
	return humanize.Comma(n) + " " + noun + "s"
}
