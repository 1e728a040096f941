package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

// An array is a directory of slices, each for a fixed range of indexes:
//
//	[array 80] -> [slice pointer]... -> [slice 32][offset 2]...[slot 8]...   sparse
//	                                 -> [slice 32][slot 8]...                dense: a window
//
// A slot holds a number or up to seven bytes, and otherwise points to a string.
// Far indexes turn the directory into blocks of 2048 pointers.
const (
	arrayHeader, sliceHeader = 80, 32
	leastSparse, leastDense  = 4, 8
	longestInline            = 7
	blockSlices, blockEntry  = 2048, 24
)

// arrayForm follows an array's slices as its ascending indexes pass.
type arrayForm struct {
	slice uint64
	// filled counts the slice's slots, from the offset first. window is 0 while it is sparse.
	filled, first, window int64
	blocks                int64
}

func (s *shape) arrayElements(batch []keyspace.Element) {
	a, size := &s.array, uint64(s.config.values[arraySlice])
	for i := range batch {
		e := &batch[i]
		slice, offset := uint64(e.Member.Int)/size, int64(uint64(e.Member.Int)%size)
		if a.filled == 0 || slice != a.slice {
			if a.blocks == 0 || slice/blockSlices != a.slice/blockSlices {
				a.blocks++
			}
			s.endSlice()
			a.slice, a.first = slice, offset
		}
		if a.filled++; a.filled > s.config.values[arraySparse] {
			a.window = min(max(powerOfTwoFrom(offset-a.first+1), leastDense), int64(size))
		}
		s.largest = max(s.largest, e.Value.Len)
		s.arrayValue(e)
	}
	s.longest = s.largest
}

func (s *shape) arrayValue(e *keyspace.Element) {
	length := e.Value.Len
	if length <= longestInline || e.Value.IsInt && fitsBits(e.Value.Int, 62) || e.Score != 0 {
		return
	}
	header := int64(2)
	if length >= 1<<15 {
		header = 8
	}
	s.out.add("values", Headers, 1, header+length, rounded)
	s.out.move(Headers, Payload, length)
}

func (s *shape) endSlice() {
	a, t := &s.array, s.out
	switch {
	case a.filled == 0:
		return
	case a.window > 0:
		t.add("dense slices", Structure, 1, sliceHeader+max(a.window, a.filled)*pointer, rounded)
	default:
		room := min(max(powerOfTwoFrom(a.filled), leastSparse), s.config.values[arraySparse])
		t.add("sparse slices", Structure, 1, sliceHeader+alignUp(room*2, pointer)+room*pointer, rounded)
	}
	t.move(Structure, Payload, a.filled*pointer)
	a.filled, a.window = 0, 0
}

func (s *shape) finishArray() {
	a, t := &s.array, s.out
	s.endSlice()
	t.add("array header", Structure, 1, arrayHeader, rounded)
	if a.slice < blockSlices {
		t.add("directory", Structure, 1, powerOfTwoFrom(int64(a.slice)+1)*pointer, rounded)
	} else {
		t.add("directory", Structure, 1, max(powerOfTwoFrom(a.blocks), 4)*blockEntry, rounded)
		t.add("directory blocks", Structure, a.blocks, blockSlices*pointer, rounded)
	}
	t.estimated = t.estimated || !s.arrays
}
