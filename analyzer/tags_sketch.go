package analyzer

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"
)

const (
	sketchRows     = 3
	sketchCellBits = 12
	longestTag     = 128
	tagsKept       = 64
	// A tag is heavy from 1/heavyTagDivisor of the tagged bytes, which is
	// eight times what a cell holds on average.
	heavyTagDivisor = 512
)

// tagSketch finds the heavy ones among any number of hash tags. Each key adds
// to one cell in each row, chosen by its tag:
//
//	row 0   [ ][ ][a+x][ ]...     the least of a tag's cells bounds its weight,
//	row 1   [a][ ][ ][x+y]...     and is exact if no other tag has touched it
//	row 2   [ ][a+y][x][ ]...
//
// Each key also bids for its cells with its bytes over a random fraction taken
// from its name, so a cell is named after a tag in proportion to that tag's
// weight in it. Sums and highest bids do not depend on the order of the keys.
type tagSketch [sketchRows][1 << sketchCellBits]tagCell

type tagCell struct {
	Sum
	mixed bool
	// The rest describes the highest bidder.
	slot uint16
	bid  float64
	hash uint64
	name []byte
}

func (s *tagSketch) cell(row int, hash uint64) *tagCell {
	return &s[row][hash>>(row*sketchCellBits)%(1<<sketchCellBits)]
}

func (s *tagSketch) add(name, tag []byte, slot int, bytes int64) {
	key := tagCell{
		Sum: Sum{1, bytes}, slot: uint16(slot), bid: float64(bytes) / float64(int64(xxh3.Hash(name)>>11)+1),
		hash: xxh3.Hash(tag), name: tag[:min(len(tag), longestTag)],
	}
	// Sums come first: with no branch between them, their cache misses overlap.
	for row := range s {
		s.cell(row, key.hash).Add(key.Sum)
	}
	for row := range s {
		s.cell(row, key.hash).takeBid(&key)
	}
}

// takeBid follows the adding of other's sum.
func (c *tagCell) takeBid(other *tagCell) {
	another := other.hash != c.hash
	c.mixed = c.mixed || other.mixed || another && c.Keys > other.Keys
	if other.bid > c.bid || other.bid == c.bid && other.hash > c.hash {
		if c.bid = other.bid; another {
			c.slot, c.hash, c.name = other.slot, other.hash, append(c.name[:0], other.name...)
		}
	}
}

func (s *tagSketch) merge(other *tagSketch) {
	for row := range s {
		for i := range s[row] {
			if cell := &other[row][i]; cell.Keys > 0 {
				s[row][i].Add(cell.Sum)
				s[row][i].takeBid(cell)
			}
		}
	}
}

// heaviest lists the heavy tags. A tag's slot bounds its weight as its cells do.
func (s *tagSketch) heaviest(slots *Slots) (tags Tags) {
	var tagged int64
	for i := range s[0] {
		tagged += s[0][i].Bytes
	}
	seen := map[uint64]bool{}
	for row := range s {
		for i := range s[row] {
			winner := &s[row][i]
			if winner.Bytes*heavyTagDivisor < tagged || winner.Keys == 0 || seen[winner.hash] {
				continue
			}
			seen[winner.hash] = true
			if tag := s.weigh(winner, slots); tag.Bytes*heavyTagDivisor >= tagged {
				tags = append(tags, tag)
			}
		}
	}
	slices.SortFunc(tags, func(a, b Tag) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), bytes.Compare(a.Name, b.Name), cmp.Compare(a.Slot, b.Slot))
	})
	return tags[:min(len(tags), tagsKept)]
}

func (s *tagSketch) weigh(winner *tagCell, slots *Slots) Tag {
	tag := Tag{Name: winner.name, Slot: int(winner.slot), Sum: slots[winner.slot].Sum, Estimated: true}
	for row := range s {
		cell := s.cell(row, winner.hash)
		tag.Sum = Sum{min(tag.Keys, cell.Keys), min(tag.Bytes, cell.Bytes)}
		tag.Estimated = tag.Estimated && cell.mixed
	}
	return tag
}
