package rdbparse

import "slices"

// A dump lists its keys at random, so every branch that a visitor takes on a
// key's type, expiry or length is a toss of a coin to the processor. Where order
// does not matter, a batch hands out like keys together, and those branches
// become predictable.

// likeness is the same for keys that take much the same path through a visitor.
func (k *key) likeness() uint8 {
	likeness := uint8(k.valueAt-k.nameAt)%64 ^ k.typeByte*29
	if k.hasExpiry {
		likeness ^= 64
	}
	if k.text.IsInt {
		likeness ^= 128
	}
	return likeness
}

// arrange returns the indexes of b's keys, in the dump's order or else grouped.
func (b *batch) arrange(grouped bool) []int32 {
	keys := b.keys
	order := slices.Grow(b.order[:0], len(keys))[:len(keys)]
	if b.order = order; !grouped || len(keys) == 0 || keys[0].db != keys[len(keys)-1].db {
		for i := range order {
			order[i] = int32(i)
		}
		return order
	}
	var next [256]int32
	for i := range keys {
		keys[i].group = keys[i].likeness()
		next[keys[i].group]++
	}
	start := int32(0)
	for group, count := range next {
		next[group], start = start, start+count
	}
	for i := range keys {
		at := &next[keys[i].group]
		order[*at] = int32(i)
		*at++
	}
	return order
}
