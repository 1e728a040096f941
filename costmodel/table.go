package costmodel

import (
	"math"
	"math/bits"
)

// There are two kinds of hash table. Either doubles by keeping its old array
// beside the new one, and moves one bucket across with each operation.
//
//	dict       [header] -> [pointer]... -> entry -> entry
//	buckets    [header] -> [64 bytes: seven pointers, or six and a link]... -> overflow bucket
const (
	leastDictBuckets = 4
	bucketSize       = 64
	bucketSlots      = 7
	// rare is the chance below which a server's answer is taken never to show an event.
	rare = 0.02
)

func powerOfTwoFrom(n int64) int64 { return 1 << bits.Len64(uint64(max(n, 1)-1)) }

// bucketsFor is the size of a table made for n entries. Buckets are made to be
// at most 32/35 full.
func (l *tableLayout) bucketsFor(n int64) int64 {
	if l.buckets {
		return powerOfTwoFrom((n*5 + 31) / 32)
	}
	return powerOfTwoFrom(max(n, leastDictBuckets))
}

// capacity is how many entries a table holds before it grows.
func (l *tableLayout) capacity(buckets int64) int64 {
	if l.buckets {
		return buckets * bucketSlots
	}
	return buckets
}

func (l *tableLayout) arraySize(buckets int64) int64 {
	if l.buckets {
		return buckets * bucketSize
	}
	return buckets * pointer
}

// table follows a hash table through its growth.
type table struct {
	*tableLayout
	size, entries int64
	// old is the size before the last growth, when there were oldEntries.
	old, oldEntries int64
	// reserved means that the last growth came before an insertion, not in one.
	reserved bool
}

// sizedFor returns a table that was made for n entries, and holds them.
func (l *tableLayout) sizedFor(n int64) table {
	return table{tableLayout: l, size: l.bucketsFor(n), entries: n}
}

// grownTo returns a table that was given n entries one by one.
func (l *tableLayout) grownTo(n int64) table {
	t := l.sizedFor(0)
	t.insert(n)
	return t
}

func (t *table) insert(n int64) {
	t.entries += n
	for t.entries > t.capacity(t.size) {
		t.old, t.oldEntries, t.size, t.reserved = t.size, t.capacity(t.size), t.size*2, false
	}
}

// reserve makes room for n entries. A dict refuses while it is still moving.
func (t *table) reserve(n int64) {
	size := t.bucketsFor(n)
	if size > t.size && n >= t.entries && (t.buckets || t.unfinished() < 0.5) {
		t.old, t.oldEntries, t.size, t.reserved = t.size, t.entries, size, true
	}
}

// steps is how many buckets the insertions since the last growth have moved.
func (t *table) steps() float64 {
	steps := t.entries - t.oldEntries
	if !t.reserved {
		steps--
	}
	return float64(steps)
}

// unfinished is the chance that the old array is still there.
func (t *table) unfinished() float64 {
	if t.oldEntries == 0 {
		return 0
	}
	steps := t.steps()
	if t.buckets {
		return chanceOf(steps < float64(t.old))
	}
	// A dict's step skips empty buckets, and how many are not empty is random.
	mean, variance := occupancy(t.oldEntries, t.old)
	if steps < 1 || steps >= float64(t.oldEntries) || variance <= 0 {
		return chanceOf(steps < mean)
	}
	return math.Erfc((steps+0.5-mean)/math.Sqrt(2*variance)) / 2
}

func chanceOf(certain bool) float64 {
	if certain {
		return 1
	}
	return 0
}

// occupancy is the mean and variance of the number of buckets that n entries land in.
func occupancy(n, buckets int64) (mean, variance float64) {
	b := float64(buckets)
	empty := b * missed(float64(n), 1/b)
	return b - empty, b*(b-1)*missed(float64(n), 2/b) + empty - empty*empty
}

// missed is the chance that none of n entries lands in a given share of a table.
func missed(n, share float64) float64 { return math.Exp(n * math.Log1p(-share)) }

// extras is the expected number of allocations that n entries need beyond an
// array: overflow buckets, or an entry for all but one of each chain.
func (l *tableLayout) extras(n, buckets int64) float64 {
	if !l.buckets {
		b := float64(buckets)
		return max(float64(n)-b*(1-missed(float64(n), 1/b)), 0)
	}
	if n <= bucketSlots || buckets == 1 {
		return overflowOf(n)
	}
	// The entries in a bucket are binomial.
	share, sum := 1/float64(buckets), 0.0
	chance := missed(float64(n), share)
	for count := int64(1); count <= min(n, 48); count++ {
		chance *= float64(n-count+1) / float64(count) * share / (1 - share)
		sum += chance * overflowOf(count)
	}
	return sum * float64(buckets)
}

// overflowOf is the further buckets that one with count entries links to. Each
// link takes one of the seven slots.
func overflowOf(count int64) float64 { return float64(max(count-2, 0) / (bucketSlots - 1)) }

// extrasNow is extras for a table that may be part of the way through a move.
func (t *table) extrasNow(unfinished float64) float64 {
	settled := t.extras(t.entries, t.size)
	if unfinished == 0 {
		return settled
	}
	work := float64(t.old)
	if !t.buckets {
		work, _ = occupancy(t.oldEntries, t.old)
	}
	left := unfinished * max(1-t.steps()/work, 0)
	apart := t.extras(t.oldEntries, t.old) + t.extras(t.entries-t.oldEntries, t.size)
	return left*apart + (1-left)*settled
}

// hashTable books a collection's table, without the elements.
func (t *tally) hashTable(tab table, use tableUse) {
	t.buckets(tab, use)
	t.entries(tab, use)
}

func (t *tally) buckets(tab table, use tableUse) {
	header := charge(tab.header)
	if tab.buckets {
		header += charge(use.meta)
	}
	t.add("table header", Structure, 1, tab.header+use.meta, header)
	t.add("buckets", Structure, 1, tab.arraySize(tab.size), requested)
	unfinished := tab.unfinished()
	t.chance("old buckets, not yet freed", unfinished, 1, tab.arraySize(tab.old))
	if tab.buckets {
		t.chance("overflow buckets", tab.extrasNow(unfinished), math.Inf(1), bucketSize)
	}
}

func (t *tally) entries(tab table, use tableUse) {
	switch {
	case tab.buckets:
	case !use.keysOnly:
		t.add("table entries", Structure, tab.entries, dictEntry, requested)
	case t.reports.realEntries:
		t.chance("table entries", tab.extrasNow(tab.unfinished()), math.Inf(1), keyOnlyEntry)
	default:
		t.expect("table entries", Structure, tab.extrasNow(tab.unfinished()), keyOnlyEntry, omitted)
		t.overcharge("table entries", tab.entries*dictEntry)
	}
}

// chance books a random number of allocations, at most limit, that MEMORY USAGE
// counts. Where one outcome is all but certain, that is what it prints.
func (t *tally) chance(label string, count, limit float64, request int64) {
	switch {
	case count == 0:
	case count < rare:
		t.expect(label, Structure, count, request, omitted)
	case count > limit-rare:
		t.add(label, Structure, int64(limit), request, requested)
	default:
		t.expect(label, Structure, count, request, requested)
		t.noise += min(4*math.Sqrt(count)+3, limit) * float64(request)
	}
}
