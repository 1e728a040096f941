package histogram

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestABinIsNarrowAndHoldsItsValue(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		value := r.Int64N(math.MaxInt64) >> r.IntN(63)
		floor := floorOf(binOf(value))
		if floor > value || value-floor > value/16 || binOf(floor) != binOf(value) {
			t.Fatalf("%d is in the bin from %d", value, floor)
		}
	}
}

func TestQuantiles(t *testing.T) {
	var h Histogram
	h.Add(1<<20, 1)
	h.Add(72, 90)
	h.Add(4096, 9)
	for fraction, want := range map[float64]int64{0.5: 72, 0.9: 72, 0.99: 4096, 1: 1 << 20} {
		if got := h.Quantile(fraction); got != want {
			t.Errorf("quantile %v is %d, want %d", fraction, got, want)
		}
	}
}

func TestMergingEqualsAdding(t *testing.T) {
	var whole, even, odd Histogram
	for i := range int64(1000) {
		whole.Add(i*i, i)
		[]*Histogram{&even, &odd}[i%2].Add(i*i, i)
	}
	if odd.Merge(&even); !reflect.DeepEqual(odd, whole) {
		t.Errorf("merged %v, want %v", odd, whole)
	}
}
