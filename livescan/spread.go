package livescan

import "math"

// spread sums up the sizes of a collection's elements.
type spread struct {
	count, sum, largest int64
	squares             float64
	sampled             int64 // the sum of the first thoroughSamples
}

func (s *spread) add(size int64) {
	if s.count++; s.count <= thoroughSamples {
		s.sampled += size
	}
	s.sum += size
	s.squares += float64(size) * float64(size)
	s.largest = max(s.largest, size)
}

// samplingError bounds what MEMORY USAGE may have added by scaling up its
// samples. They are the first elements if the collection is ordered, and
// otherwise as good as random.
func (s *spread) samplingError(ordered bool) int64 {
	if s.count <= thoroughSamples {
		return 0
	}
	// Rounding to a size class adds up to a quarter or 16 bytes, and skiplist levels vary by less.
	const rounding, step, deviations = 1.25, 16, 4
	mean := float64(s.sum) / float64(s.count)
	deviation := rounding*math.Sqrt(max(s.squares/float64(s.count)-mean*mean, 0)) + step
	each := deviations*deviation/math.Sqrt(thoroughSamples) + rounding*float64(s.largest)/thoroughSamples
	if bias := float64(s.sampled)/thoroughSamples - mean; ordered && bias > 0 {
		each += rounding*bias + step*min(bias, 1)
	}
	return int64(each * float64(s.count))
}
