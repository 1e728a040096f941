package savings

import (
	"math"
	"math/bits"
	"slices"
)

// Redact removes whatever could confirm a guess at a key's name from the state
// and all of its tallies. Hashes give way to numbers in the same order, which is
// all that a projection asks of them.
func (s *State) Redact(tallies []*Tally) {
	var entities []uint32
	for _, t := range tallies {
		s.Settle(t)
		entities = append(entities, t.Entities...)
		stringsOf(t.Lasting).IDs.hide()
		stringsOf(t.Expiring).IDs.hide()
	}
	slices.Sort(entities)
	ranks := s.Samples.evenRanks()
	for _, t := range tallies {
		for i, hash := range t.Entities {
			at, _ := slices.BinarySearch(entities, hash)
			t.Entities[i] = uint32(at)
		}
		for i, rank := range t.Drawn {
			at, _ := s.Samples.find(rank)
			t.Drawn[i] = ranks[at]
		}
	}
	for i, sample := range s.Samples {
		sample.Rank = ranks[i]
	}
}

// hide forgets the least and the greatest id, unless the ids lie so close that
// their range gives away only how far a counter has got.
func (s *ids) hide() {
	// One shard of a large cluster holds about this part of a dense range.
	const sparsest = 1.0 / 256
	if n := s.Numbers; n.Count > 0 && (n.Count < leastToRegroup || float64(n.Count) < sparsest*n.width()) {
		s.Numbers.Least, s.Numbers.Greatest = 0, math.MaxInt64
		if s.Oversize.Count > 0 {
			s.Oversize.Least, s.Oversize.Greatest = 0, math.MaxInt64
		}
	}
}

// ceiling is the leading bits of the last rank: enough to tell a value's chance.
func (s samples) ceiling() uint64 {
	const leadingBits = 8
	last := s[len(s)-1].Rank
	dropped := max(bits.Len64(last)-leadingBits, 0)
	return last >> dropped << dropped
}

// evenRanks spreads ranks evenly up to the ceiling. The offset keeps them apart
// from those of another report.
func (s samples) evenRanks() []uint64 {
	ranks := make([]uint64, len(s))
	var offset uint64
	for _, sample := range s {
		offset += sample.Rank
	}
	for i := range s {
		step := max(s.ceiling()/valueSample, 1)
		ranks[i] = max(s.ceiling(), valueSample) - uint64(len(s)-1-i)*step + offset%step
	}
	return ranks
}
