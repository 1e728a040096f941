package analyzer

import (
	"math"
	"slices"
)

// Sample says how far a result was extrapolated.
type Sample struct {
	Keys       int64 `json:"keys"`
	Population int64 `json:"population"`
	// Margin is half the 95% confidence interval of the total's bytes. It
	// cannot allow for a big key that the sample missed.
	Margin int64 `json:"margin_bytes"`
}

// Sampled reports whether only some of the keys were read.
func (s *State) Sampled() bool {
	return slices.ContainsFunc(s.Shards, func(shard Shard) bool { return shard.Sampled() })
}

// Weight is the number of keys that each key read stands for: 1 unless sampled.
// Tallies hold what was read, and Summarize scales them by it.
func (s *State) Weight() float64 {
	read := s.keysRead()
	if read == 0 {
		return 1
	}
	return float64(s.Total().Keys) / float64(read)
}

func (s *State) keysRead() (keys int64) {
	for i := range s.Shards {
		keys += s.Shards[i].All.Keys
	}
	return keys
}

// margin is half the 95% confidence interval of a tally's scaled bytes. Each
// key read is a draw that yields its bytes if it is in the tally, and else 0.
func (s *State) margin(t *Tally) int64 {
	draws, weight := float64(s.keysRead()), s.Weight()
	if weight <= 1 {
		return 0
	}
	squares := 0.0
	for size, keys := range t.Sizes.All() {
		squares += float64(size) * float64(size) * float64(keys)
	}
	spread := max(squares-float64(t.Bytes)*float64(t.Bytes)/draws, 0)
	return int64(1.96 * weight * math.Sqrt(spread*(1-1/weight)))
}

// Scaled returns the sum that a sample of the given weight stands for.
func (s Sum) Scaled(weight float64) Sum { return Sum{scaled(s.Keys, weight), scaled(s.Bytes, weight)} }

func scaled(n int64, weight float64) int64 {
	if weight == 1 {
		return n
	}
	return int64(math.Round(float64(n) * weight))
}

// settle gives the largest row what scaling has rounded away, so that the rows
// still add up to the total.
func settle[Row any](rows []Row, total Sum, sumOf func(*Row) *Sum) {
	var largest *Sum
	for i := range rows {
		sum := sumOf(&rows[i])
		total.Add(Sum{-sum.Keys, -sum.Bytes})
		if largest == nil || sum.Bytes > largest.Bytes {
			largest = sum
		}
	}
	if largest != nil {
		largest.Add(total)
	}
}

func (s *Sum) sum() *Sum { return s }
