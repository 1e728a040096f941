package findings_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

func TestHorizonsAddUpAndEndOnTheSecond(t *testing.T) {
	s := shardOf(keys(1, "a:*", ttl(-1, 1)), keys(2, "b:*", ttl(60, 1)), keys(3, "c:*", ttl(61, 1)), keys(4, "d:*", ttl(day, 1)),
		keys(5, "e:*", ttl(math.MaxInt64/1000-now-1, 1)), keys(6, "f:*"))
	for live, want := range map[bool][]int64{false: {1, 2, 3, 0, 0, 4, 0, 0, 5, 6}, true: {0, 3, 3, 0, 0, 4, 0, 0, 5, 6}} {
		s.origin.Live = live
		result := resultOf(t, s)
		var got []int64
		var bytes int64
		for _, h := range result.Expiry {
			if got, bytes = append(got, h.Keys), bytes+h.Bytes; h.Within != findings.Never && h.Freed != bytes {
				t.Errorf("freed within %s: %d, want %d", h.Within, h.Freed, bytes)
			}
		}
		if !slices.Equal(got, want) || bytes != result.Total.Bytes-result.State.Tables() {
			t.Errorf("live %v: got %v holding %d, want %v", live, got, bytes, want)
		}
	}
}

func TestSpikesAreFoundInACrowdHoweverFarAway(t *testing.T) {
	if testing.Short() {
		t.Skip("too many keys for -short")
	}
	// The first two share a cell of one wheel, and the next two of the other.
	ahead := []int64{hour, hour + 5*4093, 400 * day, 400*day + 9*4099, 30_000 * 365 * day}
	const each = 2000
	random := rand.New(rand.NewPCG(3, 4))
	s := shardOf(keys(300_000, "session:*", sized(100), func(_ int, r *keyspace.Record) {
		r.HasExpiry, r.ExpiresAt = true, now*1000+int64(random.ExpFloat64()*day*1000)
	}))
	for i, seconds := range ahead {
		s.keys = append(s.keys, keys(each, "price:*:"+string(rune('a'+i)), ttl(seconds, 1))...)
	}
	var got []int64
	for _, f := range resultOf(t, s).Findings {
		if got = append(got, f.Evidence.At-now); math.Abs(float64(f.Evidence.Keys)/each-1) > 0.02 || !f.Estimated {
			t.Errorf("want about %d keys: %+v", each, f)
		}
	}
	if slices.Sort(got); !slices.Equal(got, ahead) {
		t.Errorf("spikes at %v, want %v", got, ahead)
	}
}

func FuzzCalendar(f *testing.F) {
	text, _ := resultOf(f, shardOf(keys(50, "a:*", ttl(hour, 5)))).State.Findings.Calendar.MarshalText()
	f.Add(text)
	f.Fuzz(func(t *testing.T, text []byte) {
		var loaded, merged findings.State
		if loaded.Calendar.UnmarshalText(text) != nil {
			return
		}
		merged.Merge(&loaded)
		findings.Judge(findings.Input{State: &merged, Time: now})
		again, _ := merged.Calendar.MarshalText()
		if err := loaded.Calendar.UnmarshalText(again); err != nil {
			t.Errorf("%s does not read back: %v", again, err)
		}
	})
}

func BenchmarkAdd(b *testing.B) {
	for name, records := range map[string][]keyspace.Record{"plain": keys(1<<16, "img:*"), "ttl": keys(1<<16, "img:*", ttl(60, 7*day))} {
		b.Run(name, func(b *testing.B) {
			origin := shardOf().origin
			server, _ := costmodel.Resolve(origin, costmodel.Options{})
			meter, tally := server.NewMeter(), new(findings.Tally)
			cost, _ := meter.Price(&records[0])
			collector := findings.NewCollector(meter, origin, findings.Options{})
			for i := 0; b.Loop(); i++ {
				_ = collector.Add(tally, &records[i&(1<<16-1)], cost)
			}
		})
	}
}
