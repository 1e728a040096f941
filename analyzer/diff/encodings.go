package diff

import (
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/keyspace"
)

// encodingShifts finds the collections that went from a compact encoding to a
// large one, or back, and what that alone cost.
func (p pair) encodingShifts() (shifts []Shift, cost int64) {
	for _, t := range []keyspace.Type{keyspace.List, keyspace.Set, keyspace.ZSet, keyspace.Hash} {
		var compact, large class
		var compactBefore, compactAfter, largeBefore, largeAfter string
		compact.before, compactBefore = p.before.stock(t, true)
		compact.after, compactAfter = p.after.stock(t, true)
		large.before, largeBefore = p.before.stock(t, false)
		large.after, largeAfter = p.after.stock(t, false)
		add := func(from, to string, was, is stock, moved float64) {
			shift := Shift{
				Kind: EncodingShift, Family: p.pattern, Type: t.String(), From: from, To: to, Keys: round(moved), Added: round(is.keys - moved),
				Bytes: round(is.bytes - was.bytes), Data: round(is.payload - was.payload),
			}
			shifts, cost = append(shifts, shift), cost+shift.Bytes-shift.Data
		}
		if all, moved := p.flow(compact, large); all > 0 {
			was := compact.before.take(all)
			add(compactBefore, largeAfter, was, upgraded(was, large), moved)
		} else if all, moved := p.flow(large, compact); moved > 0 {
			is := compact.after.take(all)
			add(largeBefore, compactAfter, large.before.holding(is.elements), is, moved)
		}
	}
	return shifts, cost
}

// stock sums up one type's compact or large keys, and names their commonest encoding.
func (s side) stock(t keyspace.Type, compact bool) (sum stock, encoding string) {
	kinds := slices.DeleteFunc(slices.Clone(s.read.Kinds), func(k analyzer.KindTally) bool { return k.Type != t || k.Encoding.Compact() != compact })
	var most int64
	for _, k := range kinds {
		sum = stock{sum.keys + float64(k.Keys), sum.bytes + float64(k.Bytes), sum.payload + float64(k.Payload), sum.elements + float64(k.Elements)}
		if k.Keys > most {
			most, encoding = k.Keys, k.Encoding.String()
		}
	}
	return sum.times(s.weight), encoding
}

// holding returns the part of the keys that holds so many elements.
func (s stock) holding(elements float64) stock { return s.times(elements / max(s.elements, 1)) }

// upgraded returns the keys that were compact as they now are among the large ones.
func upgraded(was stock, large class) stock {
	if large.before.keys == 0 {
		return large.after
	}
	// Keys that cross a limit are near it. Beyond that, it is the large keys that grew.
	const nearLimit = 1024
	elements := large.after.elements - large.before.take(large.after.keys-was.keys).elements
	is := large.after.holding(min(max(elements, was.elements), max(2*was.elements, nearLimit*was.keys), large.after.elements))
	is.keys = was.keys
	return is
}
