package costmodel

import (
	"math"
	"slices"
)

// Redis links up to 16 fields with TTLs in a sorted list, through the fields
// themselves. With more, a radix tree leads to such segments:
//
//	tree of 6-byte times -> [first segment 16] -> [next segment 24]...
//
// A full segment splits as near its middle as it can. Only one whose fields all
// share a time grows a chain.
const (
	segmentFields             = 16
	firstSegment, nextSegment = 16, 24
	segmentKeyBytes           = 6
)

func (d *deadlines) bookSegments(t *tally, scale float64) {
	if len(d.times) <= segmentFields {
		return
	}
	first := d.insert(0, 0, d.times[:segmentFields]...)
	slices.Sort(first.times)
	first.key = first.times[0]
	for _, at := range d.times[segmentFields:] {
		d.addToSegments(at)
	}
	var chained int64
	for _, b := range d.buckets {
		chained += (b.count - 1) / segmentFields
	}
	t.add("field TTL tree", Expiry, 1, t.streams.tree+pointer, omitted)
	t.add("field TTL segments", Expiry, times(scale, int64(len(d.buckets))), firstSegment, omitted)
	t.add("field TTL segments", Expiry, times(scale, chained), nextSegment, omitted)
	d.bookTree(t, segmentKeyBytes, scale, omitted)
}

func (d *deadlines) addToSegments(at int64) {
	i := d.find(at)
	if i < 0 {
		d.insert(0, at, at)
		return
	}
	b := d.buckets[i]
	if b.count >= segmentFields {
		cut := splitPoint(b.times)
		switch shared := b.times[0]; {
		case cut > 0:
			upper := d.insert(i+1, b.times[cut], b.times[cut:]...)
			b.times, b.count = b.times[:cut], int64(cut)
			if at >= upper.key {
				b = upper
			}
		case at == shared:
			b.key = shared
			b.count++
			return
		case at < shared:
			b.key = shared
			d.insert(i, at, at)
			return
		default:
			d.insert(i+1, at, at)
			return
		}
	}
	place, _ := slices.BinarySearch(b.times, at)
	b.times = slices.Insert(b.times, place, at)
	b.count++
}

// splitPoint is the change of time nearest to a full segment's middle, or 0 if there is none.
func splitPoint(times []int64) (cut int) {
	const middle = segmentFields / 2
	for i := 1; i < segmentFields; i++ {
		if times[i] > times[i-1] && (i <= middle || cut == 0 || i-middle < middle-cut+1) {
			cut = i
		}
	}
	return cut
}

// expiringHash books a hash's share of the database's index, which is made of
// the same segments. One that fills in random order is ln 2 full on average,
// and costs its header, a leaf, a run of the time's last bytes and a link to that.
func (t *tally) expiringHash() {
	const share = 1 / (segmentFields * math.Ln2)
	t.expect("share of the index of hashes with TTLs", Expiry, share, firstSegment+raxNodeSize(0, 1)+raxNodeSize(2, 1)+pointer, omitted)
}
