package costmodel

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// SlotIndex measures the radix tree in which a cluster node up to Redis 6.2
// keeps every name again:
//
//	[slot's high bytes] -> [slot's low bytes] -> tree of the slot's names
//
// What a name costs depends on the others in its slot, so the index belongs to
// the keyspace tables. It keeps the names of as many whole slots as fit in a few
// megabytes, whatever the order in which they come.
type SlotIndex struct {
	names []slotName
	text  []byte
	// thinning is the number of times that the share of slots has been halved.
	thinning int
	keys     int64
	inUse    [keyspace.NumSlots / 64]uint64
}

type slotName struct {
	slot       uint16
	start, end uint32 // in text
}

const (
	slotIndexRoom = 4 << 20
	slotNameSize  = 12
)

// unseenIndexBytes stands in for a key's share where no names were seen: a leaf,
// a run of twelve bytes, and a fork's byte and pointer.
var unseenIndexBytes = float64(raxNodeSize(0, 0) + raxNodeSize(12, 1) + raxNodeSize(1, 1))

// SlotIndex returns the index of all keys that the meter has priced, or nil if
// the server keeps none.
func (m *Meter) SlotIndex() *SlotIndex { return m.slotIndex }

func (s *Server) hasSlotIndex() bool { return s.config.cluster && s.keyspace.slotIndex }

func (x *SlotIndex) add(name []byte) {
	slot := uint16(keyspace.Slot(name))
	x.keys++
	x.inUse[slot/64] |= 1 << (slot % 64)
	x.keep(slot, name)
}

// samples scatters the slots that are kept, since a node may own any range of them.
func (x *SlotIndex) samples(slot uint16) bool {
	const golden = 10125 // odd, and the golden section of the number of slots
	return int(slot*golden%keyspace.NumSlots) < keyspace.NumSlots>>x.thinning
}

func (x *SlotIndex) keep(slot uint16, name []byte) {
	for x.samples(slot) && len(x.text)+len(name)+slotNameSize*len(x.names) > slotIndexRoom {
		x.thin()
	}
	if x.samples(slot) {
		x.names = append(x.names, slotName{slot, uint32(len(x.text)), uint32(len(x.text) + len(name))})
		x.text = append(x.text, name...)
	}
}

func (x *SlotIndex) thin() {
	x.thinning++
	names, text := x.names, x.text
	x.names, x.text = names[:0], text[:0]
	for _, n := range names {
		x.keep(n.slot, text[n.start:n.end])
	}
}

// Merge adds another meter's index, and returns the sum. Either may be nil.
func (x *SlotIndex) Merge(other *SlotIndex) *SlotIndex {
	if x == nil || other == nil {
		return cmp.Or(x, other)
	}
	for x.thinning < other.thinning {
		x.thin()
	}
	for _, n := range other.names {
		x.keep(n.slot, other.text[n.start:n.end])
	}
	x.keys += other.keys
	for i := range x.inUse {
		x.inUse[i] |= other.inUse[i]
	}
	return x
}

// bytesPerKey is the mean share of a key.
func (x *SlotIndex) bytesPerKey(a *allocator) float64 {
	if x == nil || len(x.names) == 0 {
		return unseenIndexBytes
	}
	text := func(n slotName) []byte { return x.text[n.start:n.end] }
	names := slices.SortedFunc(slices.Values(x.names), func(a, b slotName) int {
		return cmp.Or(cmp.Compare(a.slot, b.slot), bytes.Compare(text(a), text(b)))
	})
	var held int64
	nodes := &bag{price: func(_ *tally, count, pointers int64) { held += count * a.size(pointers*pointer) }}
	tree := raxBuilder{noValues: true}
	for i, n := range names {
		if !tree.open() {
			tree.start(nodes)
		}
		if tree.addName(text(n)); i+1 == len(names) || names[i+1].slot != n.slot {
			tree.end()
		}
	}
	nodes.book(nil)
	return float64(held)/float64(len(names)) + float64(x.slotNodes(a))/float64(x.keys)
}

// slotNodes is the bytes of the nodes that branch on a slot's low byte.
func (x *SlotIndex) slotNodes(a *allocator) (held int64) {
	for words := range slices.Chunk(x.inUse[:], 256/64) {
		var children int64
		for _, word := range words {
			children += int64(bits.OnesCount64(word))
		}
		if children > 0 {
			held += a.size(raxNodeSize(children, children))
		}
	}
	return held
}
