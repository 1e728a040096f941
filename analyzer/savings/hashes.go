package savings

import (
	"math"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// This file prices hashes that are yet to be made, from what is known of the
// fields that would go into them:
//
//	every field fits    [key] -> [listpack: field, value, field, value ...]
//	one does not        [key] -> [table] -> pair, pair ...

// negligible is a chance too small to be worth pricing.
const negligible = 1e-6

// texts sorts the fields or the values of some pairs by whether they fit in a listpack.
type texts struct {
	fitting, oversize []textClass
	// packed is the listpack size of one that fits.
	packed normal
}

// textClass is texts of one length, and their share of all.
type textClass struct {
	length int64
	share  float64
	// extra is what each holds beyond the allocation for that length.
	extra float64
}

func shareOf(classes []textClass) (share float64) {
	for _, class := range classes {
		share += class.share
	}
	return share
}

func (t *texts) add(class textClass, limit int64) {
	if class.length <= limit {
		t.fitting = append(t.fitting, class)
	} else {
		t.oversize = append(t.oversize, class)
	}
}

// oneText describes texts that are all alike.
func (p *projector) oneText(length int64) (t texts) {
	t.add(textClass{length: length, share: 1}, p.limits.HashValue.Value)
	t.packed.mean = float64(p.entrySize(length))
	return t
}

func (p *projector) entrySize(length int64) int64 {
	return p.Server.PackedEntrySize(keyspace.Text{Len: length})
}

// valuesOf describes the strings as the values of a hash.
func (p *projector) valuesOf(s *stringKeys) (t texts) {
	limit := p.limits.HashValue.Value
	packed, fitting := s.PackedInts, s.Ints.total()
	for length, count := range s.Ints.all() {
		t.add(textClass{length: length, share: ratio(count, s.Keys)}, limit)
	}
	for length, count := range s.Texts.all() {
		if t.add(textClass{length: length, share: ratio(count, s.Keys)}, limit); length <= limit {
			packed.add(p.entrySize(length), count)
			fitting += count
		}
	}
	if long, mean := s.Long.Lengths, s.Long.mean(); long.Count > 0 {
		class := textClass{mean, ratio(long.Count, s.Keys), ratio(s.Long.Held, long.Count) - float64(p.Server.StringAllocation(mean))}
		if long.Greatest > min(limit, keyspace.MaxHead) {
			t.oversize = append(t.oversize, class)
		} else {
			t.fitting = append(t.fitting, class)
			packed.add(p.entrySize(mean), long.Count)
			fitting += long.Count
		}
	}
	t.packed = packed.of(fitting)
	return t
}

// fields describes pairs that go into a hash at random.
type fields struct {
	// oversize is the share that is over the value limit.
	oversize float64
	// packed is the listpack size of a pair that fits. inTable and oversizeInTable
	// are what either sort takes in a table: see [costmodel.Quoter.Pair].
	packed                   normal
	inTable, oversizeInTable float64
	// expiring is the share with a TTL.
	expiring  float64
	deadlines span
}

func (p *projector) fieldsOf(names, values texts, s *stringKeys) fields {
	f := fields{packed: names.packed.plus(values.packed), expiring: ratio(s.Deadlines.Count, s.Keys), deadlines: s.Deadlines}
	if len(names.oversize)+len(values.oversize) == 0 && (f.expiring == 0 || p.Server.PacksFieldTTLs()) {
		return f
	}
	fitting := min(shareOf(names.fitting)*shareOf(values.fitting), 1)
	if fitting > 0 {
		f.inTable = p.inTable(names.fitting, values.fitting, f.expiring) / fitting
	}
	if 1-fitting > negligible*negligible {
		f.oversize = 1 - fitting
		f.oversizeInTable = (p.inTable(names.fitting, values.oversize, f.expiring) +
			p.inTable(names.oversize, values.fitting, f.expiring) +
			p.inTable(names.oversize, values.oversize, f.expiring)) / f.oversize
	}
	return f
}

func (p *projector) inTable(names, values []textClass, expiring float64) (bytes float64) {
	for _, name := range names {
		for _, value := range values {
			pair := value.extra
			if expiring < 1 {
				pair += (1 - expiring) * float64(p.quoter.Pair(name.length, value.length, false))
			}
			if expiring > 0 {
				pair += expiring * float64(p.quoter.Pair(name.length, value.length, true))
			}
			bytes += name.share * value.share * pair
		}
	}
	return bytes
}

// portion is a number of some fields. Below 1, it is the chance of one.
type portion struct {
	*fields
	count float64
}

// none is the chance that no field of the portion is among a share of them.
func (p portion) none(share float64) float64 {
	if p.count < 1 {
		return 1 - p.count*share
	}
	return math.Pow(1-share, p.count)
}

// hashes is what some hashes come to, short of their keys.
type hashes struct {
	count, bytes float64
	// converted are not listpacks.
	converted, withFieldTTLs float64
}

func (h *hashes) add(other hashes, times float64) {
	h.count += times * other.count
	h.bytes += times * other.bytes
	h.converted += times * other.converted
	h.withFieldTTLs += times * other.withFieldTTLs
}

// hashOf returns the expected cost of one hash.
func (p *projector) hashOf(portions ...portion) hashes {
	var count, ttls, allInTable, fittingInTable float64
	var packed normal
	var deadlines span
	allFit, noTTL := 1.0, 1.0
	for _, f := range portions {
		count, ttls = count+f.count, ttls+f.count*f.expiring
		allFit, noTTL = allFit*f.none(f.oversize), noTTL*f.none(f.expiring)
		packed = packed.plus(f.packed.times(f.count))
		allInTable += f.count * ((1-f.oversize)*f.inTable + f.oversize*f.oversizeInTable)
		fittingInTable += f.count * f.inTable
		deadlines.merge(f.deadlines)
	}
	plain, withTTLs := allFit*noTTL, 0.0
	if p.Server.PacksFieldTTLs() {
		withTTLs = allFit - plain
	}
	if round(count) > p.limits.HashEntries.Value {
		plain, withTTLs = 0, 0
	}

	h := hashes{count: 1, converted: 1 - plain - withTTLs, withFieldTTLs: 1 - noTTL}
	if plain > 0 {
		h.bytes += plain * p.quoter.Block(packed.mean, packed.variance)
	}
	if withTTLs > 0 {
		// Every field then has a third entry: its deadline, or 0.
		zero, deadline := p.Server.PackedEntrySize(keyspace.IntText(0)), p.Server.PackedEntrySize(keyspace.IntText(deadlines.Greatest))
		step, expiring := float64(deadline-zero), ttls/(1-noTTL)
		packed = packed.plus(normal{count*float64(zero) + expiring*step, max(expiring*(1-expiring/count), 0) * step * step})
		h.bytes += withTTLs * (p.quoter.Block(packed.mean, packed.variance) + float64(p.quoter.PackedTTLs()))
	}
	if h.converted > negligible {
		table := costmodel.HashTable{Fields: max(round(count), 1), TTLs: round(ttls / h.converted), First: deadlines.Least, Last: deadlines.Greatest}
		h.bytes += h.converted*p.tableOf(table, allFit) + allInTable - (1-h.converted)*fittingInTable
	}
	return h
}

// tableOf averages a table over the place of its first oversize field, given the
// chance that there is none.
func (p *projector) tableOf(table costmodel.HashTable, allFit float64) (bytes float64) {
	table.TTLs = min(table.TTLs, table.Fields)
	if allFit == 1 || allFit == 0 || table.TTLs > 0 {
		table.Fitting = round(allFit) * table.Fields
		return float64(p.table(table))
	}
	const points = 4
	for i := range points {
		quantile := (float64(i) + 0.5) / points
		table.Fitting = int64(float64(table.Fields) * math.Log1p(-quantile*(1-allFit)) / math.Log(allFit))
		bytes += float64(p.table(table)) / points
	}
	return bytes
}

// table remembers its answers, which take time in proportion to the fields.
func (p *projector) table(table costmodel.HashTable) int64 {
	bytes, known := p.hashTables[table]
	if !known {
		bytes = p.quoter.Table(table)
		p.hashTables[table] = bytes
	}
	return bytes
}

// bucketPricer prices hashes that each get a random number of the same fields.
type bucketPricer struct {
	*projector
	fields
	bySize map[int64]hashes
}

func (p *projector) bucketsOf(f fields) *bucketPricer { return &bucketPricer{p, f, map[int64]hashes{}} }

// binomial is the expected bucket where each of some ids is present with a
// chance. An empty bucket is no key and costs nothing.
func (b *bucketPricer) binomial(ids, chance float64) (h hashes) {
	if chance >= 1 {
		return b.sized(round(ids))
	}
	mean, weight := ids*chance, math.Exp(ids*math.Log1p(-chance))
	for size := 1.0; size <= math.Ceil(ids) && (size < mean || weight > negligible); size++ {
		if weight *= (ids - size + 1) / size * chance / (1 - chance); weight > negligible {
			h.add(b.sized(int64(size)), weight)
		}
	}
	return h
}

func (b *bucketPricer) sized(size int64) hashes {
	h, known := b.bySize[size]
	if !known && size > 0 {
		h = b.hashOf(portion{&b.fields, float64(size)})
		b.bySize[size] = h
	}
	return h
}

// scattered is what some fields come to when a checksum deals them to buckets.
func (b *bucketPricer) scattered(fields float64, buckets int64) (h hashes) {
	h.add(b.binomial(max(fields, 1), 1/float64(buckets)), float64(buckets))
	return h
}

// quickFields bounds a bucket, which a lookup reads from its start. It is also
// the limit in the redis.conf that most servers were installed with.
const quickFields = 128

// bucketSizes lists the candidates for a bucket's number of fields, largest
// first. Where the number is a mean, they leave room for four deviations.
func (p *projector) bucketSizes(isMean bool) (sizes []int64) {
	limit := min(p.limits.HashEntries.Value, quickFields)
	for _, size := range []int64{128, 125, 120, 112, 110, 100, 96, 90, 80, 75, 70, 64, 60, 56, 50, 48, 40, 32, 25, 20, 16, 12, 10, 8, 6, 5, 4} {
		if size <= limit && (!isMean || float64(size)+4*math.Sqrt(float64(size)) <= float64(limit)) {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// primeBuckets returns enough buckets for a mean size. A CRC is linear, so only
// a modulus that is not a power of two makes it deal like chance.
func primeBuckets(fields float64, size int64) int64 {
	n := int64(math.Ceil(fields / float64(size)))
	if n <= 1 {
		return 1
	}
	n |= 1
	for !isOddPrime(n) {
		n += 2
	}
	return n
}

func isOddPrime(n int64) bool {
	for d := int64(3); d*d <= n; d += 2 {
		if n%d == 0 {
			return false
		}
	}
	return true
}
