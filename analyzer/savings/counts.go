package savings

import (
	"iter"
	"math"
	"slices"
)

// most bounds every count and size in a saved report, so that no sum overflows.
const most = 1 << 50

func inRange(figures ...int64) bool {
	return !slices.ContainsFunc(figures, func(n int64) bool { return n < 0 || n > most })
}

// lengths counts texts by their exact length, from the shortest to the longest.
type lengths struct {
	First  int64   `json:"first"`
	Counts []int64 `json:"counts"`
}

func (l *lengths) add(length, count int64) {
	if uint64(length-l.First) >= uint64(len(l.Counts)) {
		l.cover(length)
	}
	l.Counts[length-l.First] += count
}

func (l *lengths) cover(length int64) {
	if len(l.Counts) == 0 {
		l.First = length
	}
	first, end := min(l.First, length), max(l.longest(), length)+1
	counts := make([]int64, end-first)
	copy(counts[l.First-first:], l.Counts)
	l.First, l.Counts = first, counts
}

func (l *lengths) merge(other *lengths) {
	if len(other.Counts) > 0 {
		l.add(other.First, 0)
		l.add(other.longest(), 0)
	}
	for length, count := range other.all() {
		l.add(length, count)
	}
}

func (l *lengths) longest() int64 { return l.First + int64(len(l.Counts)) - 1 }

// all yields each length in use, with its count.
func (l *lengths) all() iter.Seq2[int64, int64] {
	return func(yield func(length, count int64) bool) {
		for i, count := range l.Counts {
			if count > 0 && !yield(l.First+int64(i), count) {
				return
			}
		}
	}
}

func (l *lengths) total() (total int64) {
	for _, count := range l.Counts {
		total += count
	}
	return total
}

func (l *lengths) valid(longest int64) bool {
	return inRange(l.First) && l.longest() <= longest && inRange(l.Counts...)
}

// span is the range of some numbers, none of them negative.
type span struct {
	Count    int64 `json:"count"`
	Least    int64 `json:"least"`
	Greatest int64 `json:"greatest"`
}

func (s *span) add(n int64) { s.merge(span{1, n, n}) }

func (s *span) merge(other span) {
	if s.Count == 0 {
		*s = other
	} else if other.Count > 0 {
		*s = span{s.Count + other.Count, min(s.Least, other.Least), max(s.Greatest, other.Greatest)}
	}
}

func (s span) width() float64 { return float64(s.Greatest-s.Least) + 1 }

func (s span) valid() bool { return inRange(s.Count) && 0 <= s.Least && s.Least <= s.Greatest }

// moments sum up some sizes, for their mean and variance.
type moments struct {
	Sum     int64 `json:"sum"`
	Squares int64 `json:"squares"`
}

func (m *moments) add(size, count int64) { m.merge(moments{size * count, size * size * count}) }

func (m *moments) merge(other moments) {
	m.Sum += other.Sum
	m.Squares += other.Squares
}

func (m moments) of(count int64) normal {
	if count == 0 {
		return normal{}
	}
	mean := float64(m.Sum) / float64(count)
	return normal{mean, max(float64(m.Squares)/float64(count)-mean*mean, 0)}
}

// valid keeps the variance of sizes up to longest within reason.
func (m moments) valid(count, longest int64) bool {
	return inRange(m.Sum) && m.Squares >= 0 && m.Sum/longest <= count && m.Squares/longest <= m.Sum
}

// normal describes a random number of bytes.
type normal struct{ mean, variance float64 }

func (n normal) plus(other normal) normal {
	return normal{n.mean + other.mean, n.variance + other.variance}
}

// times is the sum of count such numbers. Below 1, count is the chance of one.
func (n normal) times(count float64) normal {
	return normal{count * n.mean, count*n.variance + max(count*(1-count), 0)*n.mean*n.mean}
}

// gain is what some keys would save by one change.
type gain struct {
	Keys  int64 `json:"keys"`
	Held  int64 `json:"held"`
	Saved int64 `json:"saved"`
}

func (g *gain) add(held, after int64) { g.merge(gain{1, held, held - after}) }

func (g *gain) merge(other gain) {
	g.Keys += other.Keys
	g.Held += other.Held
	g.Saved += other.Saved
}

func (g gain) valid() bool { return inRange(g.Keys, g.Held, g.Held-g.Saved) }

// lowest keeps the smallest distinct hashes, in order: a sample that is the same
// however the keys were shared out.
type lowest[T uint32 | uint64] []T

func (l *lowest[T]) add(hash T, limit int) {
	if n := len(*l); n == limit && hash >= (*l)[n-1] {
		return
	}
	if at, found := slices.BinarySearch(*l, hash); !found {
		*l = slices.Insert((*l)[:min(len(*l), limit-1)], at, hash)
	}
}

func (l *lowest[T]) merge(other lowest[T], limit int) {
	for _, hash := range other {
		l.add(hash, limit)
	}
}

func (l lowest[T]) has(hash T) bool {
	_, found := slices.BinarySearch(l, hash)
	return found
}

func (l lowest[T]) valid(limit int) bool { return len(l) <= limit && slices.IsSorted(l) }

// made returns what a lazy pointer points to, making it first if need be.
func made[T any](lazy **T) *T {
	if *lazy == nil {
		*lazy = new(T)
	}
	return *lazy
}

func round(x float64) int64 { return int64(math.Round(x)) }

func ratio(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
