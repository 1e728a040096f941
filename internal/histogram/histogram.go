// Package histogram counts values in fixed logarithmic bins, so that
// histograms merge exactly and in any order.
package histogram

import (
	"errors"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// Each doubling has 2^fineBits bins: a bin is at most 6% wide, values under 32
// have their own, and so does each multiple of 8 under 256.
const fineBits = 4

// Histogram holds the bins from its lowest value to its highest. The zero
// Histogram is empty.
type Histogram struct {
	First   int     `json:"first"`
	Weights []int64 `json:"weights"`
}

func binOf(value int64) int {
	shift := max(bits.Len64(uint64(value))-fineBits-1, 0)
	return shift<<fineBits + int(value>>shift)
}

// floorOf returns the lowest value in a bin.
func floorOf(bin int) int64 {
	shift := max(bin>>fineBits-1, 0)
	return int64(bin-shift<<fineBits) << shift
}

// Add gives weight to the bin of value. A negative value counts as 0.
func (h *Histogram) Add(value, weight int64) {
	bin := binOf(max(value, 0))
	if uint(bin-h.First) >= uint(len(h.Weights)) {
		h.cover(bin)
	}
	h.Weights[bin-h.First] += weight
}

func (h *Histogram) cover(bin int) {
	if len(h.Weights) == 0 {
		h.First = bin
	}
	if bin < h.First {
		h.Weights, h.First = slices.Insert(h.Weights, 0, make([]int64, h.First-bin)...), bin
	}
	if missing := bin + 1 - h.First - len(h.Weights); missing > 0 {
		h.Weights = append(h.Weights, make([]int64, missing)...)
	}
}

// Merge adds other's weights.
func (h *Histogram) Merge(other *Histogram) {
	for i, weight := range other.Weights {
		h.Add(floorOf(other.First+i), weight)
	}
}

// All yields the lowest value and the weight of each bin in use, in ascending order.
func (h *Histogram) All() iter.Seq2[int64, int64] {
	return func(yield func(floor, weight int64) bool) {
		for i, weight := range h.Weights {
			if weight != 0 && !yield(floorOf(h.First+i), weight) {
				return
			}
		}
	}
}

// Total is the sum of the weights.
func (h *Histogram) Total() (total int64) {
	for _, weight := range h.Weights {
		total += weight
	}
	return total
}

// Quantile returns the lowest value of the bin that holds the given fraction of the weight.
func (h *Histogram) Quantile(fraction float64) int64 {
	remaining := int64(math.Ceil(fraction * float64(h.Total())))
	for floor, weight := range h.All() {
		if remaining -= weight; remaining <= 0 {
			return floor
		}
	}
	return 0
}

// Validate checks a histogram that was read from a file.
func (h *Histogram) Validate() error {
	if h.First < 0 || h.First > binOf(math.MaxInt64)+1-len(h.Weights) {
		return errors.New("a histogram has bins out of range")
	}
	return nil
}
