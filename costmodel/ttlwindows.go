package costmodel

import "slices"

// Valkey points to a hash's one field with a TTL, and keeps up to 127 in a
// vector. With more, a radix tree leads from the end of a window of time to them:
//
//	tree of 8-byte times -> field
//	                     -> [vector 8][field pointer]...
//	                     -> table of field pointers
//
// A window starts 8,192 ms wide. A full vector narrows or splits its window, at
// a multiple of 16 ms, and becomes a table only where it cannot.
const (
	vectorFields, vectorHeader = 127, 8
	widestWindow, finestWindow = 1 << 13, 1 << 4
	windowKeyBytes             = 8
)

func windowEnd(at, width int64) int64 { return at&^(width-1) + width }

func (d *deadlines) bookWindows(t *tally, scale float64) {
	if len(d.times) <= vectorFields {
		t.ttlWindow(int64(len(d.times)))
		return
	}
	for _, at := range d.times {
		d.addToWindows(at)
	}
	before := t.sums
	for _, b := range d.buckets {
		t.ttlWindow(b.count)
	}
	t.extrapolate("field TTL vectors", Expiry, &before, scale)
	t.add("field TTL tree", Expiry, 1, t.streams.tree, rounded)
	d.bookTree(t, windowKeyBytes, scale, rounded)
}

// ttlWindow books what holds the fields of one window.
func (t *tally) ttlWindow(fields int64) {
	switch {
	case fields > vectorFields:
		before := t.parts[Structure]
		t.hashTable(t.table.grownTo(fields), tableUse{})
		t.move(Structure, Expiry, t.parts[Structure]-before)
	case fields > 1:
		t.add("field TTL vectors", Expiry, 1, vectorHeader+fields*pointer, rounded)
	}
}

func (d *deadlines) addToWindows(at int64) {
	i, widestEnd := d.find(at)+1, windowEnd(at, widestWindow)
	if i == len(d.buckets) || d.buckets[i].key > widestEnd {
		d.insert(i, widestEnd, at)
		return
	}
	b := d.buckets[i]
	if b.count == vectorFields && d.divideWindow(i) {
		d.addToWindows(at)
		return
	}
	if b.count++; b.count <= vectorFields {
		b.times = append(b.times, at)
	}
}

// divideWindow ends a full window at its last field or, if it already ends
// there, cuts it as near its middle as it can.
func (d *deadlines) divideWindow(i int) (divided bool) {
	b := d.buckets[i]
	slices.Sort(b.times)
	end := func(field int) int64 { return windowEnd(b.times[field], finestWindow) }
	if last := end(vectorFields - 1); last < b.key {
		b.key = last
		return true
	}
	const middle = vectorFields / 2
	for offset := 0; offset <= middle; offset++ {
		for _, cut := range [...]int{middle - offset, middle + offset} {
			if cut > 0 && end(cut-1) < end(cut) {
				d.insert(i, end(cut-1), b.times[:cut]...)
				b.times = slices.Delete(b.times, 0, cut)
				b.count -= int64(cut)
				return true
			}
		}
	}
	return false
}
