package budget

import (
	"bytes"
	"cmp"
	"slices"
)

// ranking is the keys with the greatest values. Ties go by name and then by
// whatever else is shown, so that the order of the keys leaves no trace.
type ranking []rankedKey

type rankedKey struct {
	value int64
	name  []byte
	db    int
	kind  kind
}

func compareRanked(a, b rankedKey) int {
	return cmp.Or(cmp.Compare(b.value, a.value), bytes.Compare(a.name, b.name), cmp.Compare(a.db, b.db),
		cmp.Compare(a.kind.typ, b.kind.typ), cmp.Compare(a.kind.encoding, b.kind.encoding))
}

// wants is the quick test that turns most keys away.
func (r ranking) wants(value int64, name []byte, size int) bool {
	if len(r) < size {
		return true
	}
	last := &r[len(r)-1]
	return value > last.value || value == last.value && bytes.Compare(name, last.name) <= 0
}

// insert copies the key's name, into the room of the key that it pushes out.
func (r *ranking) insert(key rankedKey, size int) {
	at, _ := slices.BinarySearchFunc(*r, key, compareRanked)
	if at == size {
		return
	}
	var room []byte
	if len(*r) == size {
		room, *r = (*r)[size-1].name[:0], (*r)[:size-1]
	}
	key.name = append(room, key.name...)
	*r = slices.Insert(*r, at, key)
}
