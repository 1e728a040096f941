package costmodel

import (
	"cmp"
	"slices"
)

// SizeClass is what the allocator's rounding costs in one size class.
type SizeClass struct {
	Size        int64 `json:"size"`
	Allocations int64 `json:"allocations"`
	// Lost is the bytes held beyond those requested.
	Lost int64 `json:"lost"`
}

// SizeClasses lists the classes in use, smallest first. Libc has no classes:
// its allocations count in the jemalloc class that would hold them.
type SizeClasses []SizeClass

// Merge returns the sum of two lists, and changes neither.
func (s SizeClasses) Merge(other SizeClasses) SizeClasses {
	sum := append(SizeClasses{}, s...)
	for _, class := range other {
		at, found := slices.BinarySearchFunc(sum, class.Size, func(c SizeClass, size int64) int {
			return cmp.Compare(c.Size, size)
		})
		if !found {
			sum = slices.Insert(sum, at, SizeClass{Size: class.Size})
		}
		sum[at].Allocations += class.Allocations
		sum[at].Lost += class.Lost
	}
	return sum
}

// Q16Extra is how much more the same keys take under [JemallocQ16], which
// lacks the classes of 24, 40 and 56 bytes. The list must come from [Jemalloc].
// Keyspace tables are not in it.
func (s SizeClasses) Q16Extra() (extra int64) {
	for _, class := range s {
		extra += class.Allocations * (roundQ16(class.Size) - class.Size)
	}
	return extra
}

type classCounts [numClasses]struct{ allocations, lost int64 }

// SizeClasses returns the rounding in all keys that the meter has priced.
func (m *Meter) SizeClasses() SizeClasses {
	m.bookRepeats()
	list := SizeClasses{}
	for class, count := range m.classes {
		if count.allocations > 0 || count.lost > 0 {
			list = append(list, SizeClass{classSize(class), count.allocations, count.lost})
		}
	}
	return list
}
