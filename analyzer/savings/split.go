package savings

import (
	"fmt"
	"strconv"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// splits describes hashes that only their number of fields keeps from being packed.
type splits struct {
	// Sizes is the hashes' numbers of fields, and Fields the sum of those.
	Sizes   span  `json:"sizes"`
	Fields  int64 `json:"fields"`
	Bytes   int64 `json:"bytes"`
	Expires int64 `json:"expires,omitempty"`
	// Names sums the lengths of their names, and Pairs the listpack sizes of their pairs.
	Names int64   `json:"names"`
	Pairs moments `json:"pairs"`
}

// mostSplitText is the longest field or value of a hash that is offered for splitting.
const mostSplitText = 1024

func (c *Collector) addSplit(s *splits, r *keyspace.Record, cost *costmodel.Cost) {
	n := cost.Elements
	if n <= max(c.limits.HashEntries.Value, quickFields) || cost.LongestText > min(c.limits.HashValue.Value, mostSplitText) || cost.FieldTTLs > 0 {
		return
	}
	one := splits{Sizes: span{1, n, n}, Fields: n, Bytes: cost.Bytes, Names: int64(len(r.Name))}
	one.Pairs.Sum, one.Pairs.Squares = c.pairs.Sum, c.pairs.Squares
	if r.HasExpiry {
		one.Expires = 1
	}
	s.merge(&one)
}

func (s *splits) merge(other *splits) {
	s.Sizes.merge(other.Sizes)
	s.Fields += other.Fields
	s.Bytes += other.Bytes
	s.Expires += other.Expires
	s.Names += other.Names
	s.Pairs.merge(other.Pairs)
}

func (s *splits) valid() bool {
	return s.Sizes.valid() && inRange(s.Fields, s.Bytes, s.Expires, s.Names, s.Sizes.Greatest) && s.Pairs.valid(s.Fields, 4*mostSplitText) &&
		s.Fields/max(s.Sizes.Count, 1) <= s.Sizes.Greatest
}

// split offers to deal the fields of a family's large hashes to small ones:
//
//	prices          ->  prices#<bucket>
//	tenant:7:stock  ->  tenant:stock#7:<bucket>
//
// Hashes of about one size share a number of buckets. Otherwise each has its own.
func (p *projector) split(f *family) {
	if f.Collections == nil || f.Collections.Split.Sizes.Count == 0 {
		return
	}
	s := &f.Collections.Split
	keys, mean := p.scale(s.Sizes.Count), ratio(s.Fields, s.Sizes.Count)
	alike := s.Sizes.Greatest <= 2*s.Sizes.Least
	r := f.recipe()
	r.Scheme, r.BucketPrefix = CRC32, p.namer.prefix(f.stem())
	nameLen := int64(len(r.BucketPrefix))
	if f.open {
		nameLen += min(max(s.Names/s.Sizes.Count-f.frame().size(), 0), longName) + int64(len(":"))
	} else {
		r.IDPrefix = ""
	}

	var best offer
	pricer := p.bucketsOf(fields{packed: s.Pairs.of(s.Fields)})
	for _, size := range p.bucketSizes(true) {
		var h hashes
		if alike {
			r.Buckets = primeBuckets(float64(s.Sizes.Greatest), size)
			r.FieldsPerHash = round(mean / float64(r.Buckets))
			h.add(pricer.scattered(mean, r.Buckets), keys)
		} else {
			// Rounding up wastes half a bucket, on average.
			buckets := mean/float64(size) + 0.5
			r.FieldsPerHash = size
			h.add(pricer.binomial(mean, 1/buckets), keys*buckets)
		}
		expiring, length := ratio(s.Expires, s.Sizes.Count), nameLen+keyspace.IntText(round(h.count/keys/2)).Len
		key := (1-expiring)*float64(p.quoter.Key(costmodel.KeyName{Len: length})) + expiring*float64(p.quoter.Key(costmodel.KeyName{Len: length, Expires: true}))
		o := p.offerOf(SplitHash, f, gain{s.Sizes.Count, s.Bytes, s.Bytes}, touches(keyspace.Hash))
		o.inKeys -= h.bytes + h.count*key
		o.shift.population, o.Recipe = population{keys: h.count - keys, expires: (h.count - keys) * expiring}, r
		if o.inKeys > best.inKeys {
			best = o
		}
	}
	if best.inKeys > 0 {
		p.describeSplit(&best, f)
		p.propose(best)
	}
}

func (p *projector) describeSplit(o *offer, f *family) {
	r := &o.Recipe
	key, example := r.BucketPrefix, r.BucketPrefix
	if f.open {
		key, example = key+"<id>:", example+f.idLike(exampleID)+":"
	}
	o.Costs = []string{"HGETALL, HLEN, a TTL and eviction then work bucket by bucket."}
	buckets, modulus := r.Buckets, strconv.FormatInt(r.Buckets, 10)
	if buckets == 0 {
		buckets, modulus = f.Collections.Split.Sizes.Greatest/r.FieldsPerHash+1, "n"
		o.Costs = append(o.Costs, fmt.Sprintf("Each hash must remember its n: its fields over %d, rounded up.", r.FieldsPerHash))
	}
	o.Summary = fmt.Sprintf("Split %s of over %d fields into hashes of about %d",
		plural(o.Keys, "hash"), max(p.limits.HashEntries.Value, quickFields), r.FieldsPerHash)
	r.Key = key + "<crc32(field) mod " + modulus + ">"
	const field = exampleText
	r.Before, r.After = command("HGET", f.example(), field), command("HGET", example+strconv.FormatInt(bucketOf(field, buckets), 10), field)
}
