package costmodel

import (
	"cmp"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// maxDeadlines bounds the field TTLs that are kept for one hash. The index of a
// hash with more is scaled up from theirs.
const maxDeadlines = 1 << 17

// deadlines builds the index over a hash's field TTLs, whose size depends on
// their values and on the order in which they load.
type deadlines struct {
	times []int64
	tree  raxBuilder
	nodes *bag
	// buckets are the tree's values, in the order of their keys.
	buckets []*ttlBucket
	spare   []*ttlBucket
}

type ttlBucket struct {
	key   int64
	count int64
	times []int64
}

func (d *deadlines) add(at int64) {
	if len(d.times) < maxDeadlines {
		d.times = append(d.times, at)
	}
}

func (d *deadlines) book(t *tally, ttls int64) {
	if d.nodes == nil {
		d.nodes = &bag{}
	}
	d.spare, d.buckets = append(d.spare, d.buckets...), d.buckets[:0]
	d.nodes.clear()
	scale := float64(ttls) / float64(len(d.times))
	t.estimated = t.estimated || scale > 1
	if t.hash.ttls == ttlWindows {
		d.bookWindows(t, scale)
	} else {
		d.bookSegments(t, scale)
	}
}

// find returns the index of the last bucket whose key is at most at, or -1.
func (d *deadlines) find(at int64) int {
	i, found := slices.BinarySearchFunc(d.buckets, at, func(b *ttlBucket, at int64) int { return cmp.Compare(b.key, at) })
	if found {
		return i
	}
	return i - 1
}

func (d *deadlines) insert(i int, key int64, times ...int64) *ttlBucket {
	var b *ttlBucket
	if n := len(d.spare) - 1; n >= 0 {
		b, d.spare = d.spare[n], d.spare[:n]
	} else {
		b = &ttlBucket{}
	}
	b.key, b.count, b.times = key, int64(len(times)), append(b.times[:0], times...)
	d.buckets = slices.Insert(d.buckets, i, b)
	return b
}

// bookTree books the radix tree over the buckets, whose keys take keyBytes.
func (d *deadlines) bookTree(t *tally, keyBytes int64, scale float64, c charge) {
	d.tree.start(d.nodes)
	for _, b := range d.buckets {
		d.tree.addNumber(keyspace.StreamID{Millis: uint64(b.key) << (64 - 8*keyBytes)}, keyBytes)
	}
	d.tree.end()
	d.nodes.scale(scale)
	for _, pointers := range d.nodes.sizes {
		t.add("field TTL tree", Expiry, d.nodes.counts[pointers], int64(pointers)*pointer, c)
	}
}
