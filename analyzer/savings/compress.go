package savings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Large strings are sampled by priority: a key's rank is a hash of its name over
// the length of its value, and the lowest ranks are kept. A value's chance thus
// grows with its size, and the sample does not depend on the order of the keys.
const (
	largeValue  = 256
	valueSample = 256
	// sampledBytes is how much of a value is compressed. The rest is taken to be like it.
	sampledBytes = 8 << 10
	// leastDrawn is the fewest samples that may speak for values that were not drawn.
	leastDrawn = 5
	// rankBits keeps a rank exact in any reader of JSON.
	rankBits = 52
)

// Codec is a compression format.
type Codec string

// The codecs.
const (
	Snappy Codec = "snappy"
	Zstd   Codec = "zstd"
)

// sample is one value. It is compressed only once it is sure to stay in the sample.
type sample struct {
	measurement
	head []byte
}

type measurement struct {
	Rank   uint64 `json:"rank"`
	Len    int64  `json:"len"`
	Snappy int64  `json:"snappy"`
	Zstd   int64  `json:"zstd"`
}

// compressors is how many samples are compressed at once.
const compressors = 2

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(compressors), zstd.WithEncoderCRC(false), // fails only on bad options
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(2*sampledBytes), zstd.WithLowerEncoderMem(true))
	return encoder
})

func (s *sample) measured() measurement {
	if s.head != nil {
		whole := func(compressed []byte) int64 { return min(int64(len(compressed))*s.Len/int64(len(s.head)), s.Len) }
		s.Snappy, s.Zstd = whole(snappy.Encode(nil, s.head)), whole(zstdEncoder().EncodeAll(s.head, nil))
		if bytes.HasPrefix(s.head, []byte("HYLL")) {
			s.Snappy, s.Zstd = s.Len, s.Len // the server must be able to read a HyperLogLog
		}
		s.head = nil
	}
	return s.measurement
}

// MarshalJSON implements json.Marshaler.
func (s *sample) MarshalJSON() ([]byte, error) { return json.Marshal(s.measured()) }

// samples are in the order of their ranks.
type samples []*sample

// measure compresses all samples, which is most of the time that a small dump takes.
func (s samples) measure() {
	var workers sync.WaitGroup
	for first := range compressors {
		workers.Go(func() {
			for i := first; i < len(s); i += compressors {
				s[i].measured()
			}
		})
	}
	workers.Wait()
}

func (s samples) admits(rank uint64) bool { return len(s) < valueSample || rank <= s[len(s)-1].Rank }

func (s samples) find(rank uint64) (at int, found bool) {
	return slices.BinarySearchFunc(s, rank, func(s *sample, rank uint64) int { return cmp.Compare(s.Rank, rank) })
}

func (s *samples) add(drawn *sample) {
	at, found := s.find(drawn.Rank)
	switch {
	case found: // one name on two shards
		if a, b := drawn.measured(), (*s)[at].measured(); cmp.Or(cmp.Compare(a.Len, b.Len), cmp.Compare(a.Zstd, b.Zstd), cmp.Compare(a.Snappy, b.Snappy)) < 0 {
			(*s)[at] = drawn
		}
	case at < valueSample:
		*s = slices.Insert((*s)[:min(len(*s), valueSample-1)], at, drawn)
	}
}

func (s samples) valid() bool {
	return len(s) <= valueSample && !slices.ContainsFunc(s, func(s *sample) bool {
		return s == nil || s.Len < largeValue || !inRange(s.Len, s.Snappy, s.Zstd)
	})
}

func (c *Collector) addLarge(t *Tally, r *keyspace.Record, cost *costmodel.Cost) error {
	t.Large.add(cost.Bytes, cost.Bytes-c.server.StringAllocation(r.String.Len))
	rank := xxh3.HashSeed(r.Name, uint64(r.DB)) >> (64 - rankBits) / uint64(r.String.Len)
	if !c.state.Samples.admits(rank) || r.Value == nil {
		return nil
	}
	head, err := r.Value.Head(sampledBytes)
	if len(head) > 0 {
		c.state.Samples.add(&sample{measurement{Rank: rank, Len: r.String.Len}, slices.Clone(head)})
		t.Drawn.add(rank, valueSample)
	}
	return err
}

// Settle makes a tally forget the values that were drawn early and later left the
// sample. Which those are depends on the order of the keys, and no saving does.
func (s *State) Settle(t *Tally) {
	t.Drawn = slices.DeleteFunc(t.Drawn, func(rank uint64) bool {
		_, found := s.Samples.find(rank)
		return !found
	})
}

// compress offers to compress a family's large strings.
func (p *projector) compress(f *family) {
	// Each sample stands for the inverse of its chance to be drawn.
	all, chancePerByte := p.State.Samples, 1.0
	if len(all) == valueSample {
		chancePerByte = float64(all.ceiling()+1) / (1 << rankBits)
	}
	var drawn, cutShort int64
	var held, bySnappy, byZstd float64
	for _, rank := range f.Drawn {
		at, found := all.find(rank)
		if !found {
			continue
		}
		m := all[at].measured()
		weight := 1 / min(chancePerByte*float64(m.Len), 1)
		price := func(length int64) float64 { return weight * float64(p.Server.StringAllocation(length)) }
		held, bySnappy, byZstd = held+price(m.Len), bySnappy+price(m.Len)-price(m.Snappy), byZstd+price(m.Len)-price(m.Zstd)
		drawn, cutShort = drawn+1, max(cutShort, m.Len-sampledBytes)
	}
	if drawn == 0 || drawn < min(leastDrawn, f.Large.Keys) {
		return
	}

	// Large.Saved is what the values would save by vanishing, of which a codec gets a part.
	o := p.offerOf(CompressValues, f, f.Large, touches(keyspace.String))
	saved := map[Codec]int64{Snappy: round(o.inKeys * bySnappy / held), Zstd: round(o.inKeys * byZstd / held)}
	best, other := Zstd, Snappy
	if saved[Snappy] >= saved[Zstd] {
		best, other = Snappy, Zstd
	}
	o.inKeys, o.Sampled = float64(saved[best]), drawn < f.Large.Keys || cutShort > 0
	o.Recipe = Recipe{Codec: best, MinBytes: largeValue, Codecs: saved}
	o.Summary = fmt.Sprintf("Compress %s of %d bytes or more with %s, in the client; %s would save %s",
		plural(o.Keys, "value"), largeValue, best, other, bytesize.Format(saved[other]))
	o.Costs = []string{"Clients spend CPU on each read and write, and APPEND, GETRANGE, bit commands and scripts no longer see the text."}
	if o.inKeys > worthRegrouping*o.held {
		p.propose(o)
	}
}
