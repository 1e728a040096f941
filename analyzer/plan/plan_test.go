package plan

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer/savings"
	"github.com/rdbcost/rdbcost/keyspace"
)

func users(n int) keys { return keys{format: "user:%d", n: n, length: 100} }

// blobs are a MiB each, with the allocator's rounding.
func blobs(n int) keys { return keys{format: "blob:%d", n: n, length: mib - 100} }

func TestMemoryRunsOutWhenAScanOfThatDaySaysSo(t *testing.T) {
	const limit = 3 * gib
	p := planFor(t, scan(t, on(0, blobs(1000))), func(o *Options) { o.Growth, o.MaxMemory = Growth{Fraction: 0.1, Per: Month}, limit })
	used := func(day int) int64 {
		return scan(t, on(0, blobs(int(1000*math.Pow(1.1, float64(day)/float64(Month)))))).Total().Bytes + emptyServer
	}
	if day := p.Limit.RunsOut.Days; used(day-1) > limit || used(day) <= limit || p.Limit.RunsOut.Date != "2027-12-26" || p.Limit.AtDoubling {
		t.Errorf("runs out %+v, with %d bytes the day before and %d on it", p.Limit.RunsOut, used(day-1), used(day))
	}
	if p.Limit.Headroom != limit-used(0) {
		t.Errorf("the headroom is %d, want %d", p.Limit.Headroom, limit-used(0))
	}
}

func TestADoublingThatDoesNotFitEndsTheHeadroom(t *testing.T) {
	state := scan(t, on(0, users(8000)))
	full, doubled := scan(t, on(0, users(8192))).Total().Bytes, scan(t, on(0, users(8300))).Total().Bytes
	// There is room for the new table, but not for both.
	p := planFor(t, state, func(o *Options) { o.Growth, o.MaxMemory = Growth{Fraction: 0.1, Per: Year}, doubled+emptyServer })
	day := int(math.Ceil(math.Log(8192.5/8000) / math.Log(1.1) * float64(Year)))
	if !p.Limit.AtDoubling || p.Limit.RunsOut.Days != day || len(p.Doublings) != 1 {
		t.Fatalf("the limit is %+v on %+v, with doublings %+v; want day %d", p.Limit, p.Limit.RunsOut, p.Doublings, day)
	}
	wantNear(t, "the peak", p.Doublings[0].Peak, full+16384*8+emptyServer, 0.001)
	if !slices.ContainsFunc(p.Projection, func(point Point) bool { return point.Peak == p.Doublings[0].Peak }) {
		t.Errorf("the peak is missing from %+v", p.Projection)
	}
}

func TestLimits(t *testing.T) {
	live := on(0, blobs(100))
	live.origin.Info, live.origin.UsedMemory = map[string]string{"maxmemory": "524288000"}, 130*mib
	state, shrinking := scan(t, live), Growth{Fraction: -0.1, Per: Month}
	if l := planFor(t, state, defaults).Limit; l.Basis != ServersOwn || l.Headroom != 370*mib || l.RunsOut != nil {
		t.Errorf("with the server's own limit: %+v", l)
	}
	if l := planFor(t, state, func(o *Options) { o.NodeRAM = gib }).Limit; l.MaxMemory != 768*mib || l.SafeMaxMemory != 0 {
		t.Errorf("with the node's RAM: %+v", l)
	}
	if l := planFor(t, state, func(o *Options) { o.NodeRAM, o.MaxMemory, o.CopyOnWrite = 420*mib, 400*mib, 1 }).Limit; l.SafeMaxMemory != 200*mib {
		t.Errorf("with no room for a fork: %+v", l)
	}
	if l := planFor(t, state, func(o *Options) { o.MaxMemory, o.Growth = 100*mib, shrinking }).Limit; l.Headroom != -30*mib || l.RunsOut.Days != 0 {
		t.Errorf("over the limit: %+v", l)
	}
	if l := planFor(t, scan(t, on(0, blobs(100))), defaults).Limit; l != nil {
		t.Errorf("without a limit: %+v", l)
	}
}

func TestTheNumberOfShards(t *testing.T) {
	thirds := func(all keys) []shard {
		return []shard{on(0, all).node(0, 5461), on(0, all).node(5461, 10923), on(0, all).node(10923, 16384)}
	}
	var eighths []shard
	for i := range 8 {
		eighths = append(eighths, on(0, blobs(20_000)).node(i*2048, (i+1)*2048))
	}
	whale := keys{format: "{whale}:%d", n: 9000, length: mib - 100}
	for _, c := range []struct {
		name      string
		shards    []shard
		want      int
		oversized bool
	}{
		{"5 GiB fit one server", []shard{on(0, blobs(5000))}, 1, false},
		{"a cluster has at least three", []shard{on(0, blobs(7000))}, 3, false},
		{"20 GiB need four", []shard{on(0, blobs(20_000))}, 4, false},
		{"eight of a good size stay", eighths, 8, false},
		{"three small ones merge", thirds(blobs(900)), 1, false},
		{"a tag of 9 GiB gets a shard to itself", []shard{on(0, whale, blobs(3000))}, 3, true},
	} {
		p := planFor(t, scan(t, c.shards...), defaults)
		if p.Provision.Shards != c.want || p.Provision.Oversized != c.oversized || c.oversized != (len(p.Split.Lumps) == 1) {
			t.Errorf("%s: got %+v with lumps %+v", c.name, p.Provision, p.Split.Lumps)
		}
	}
}

func TestARecommendationHoldsAndAddsUp(t *testing.T) {
	r, state := rand.New(rand.NewPCG(1, 1)), scan(t, on(0, blobs(3000), users(5000)))
	for range 8 {
		growth, replicas := Growth{Fraction: r.Float64()/4 - 0.05, Per: Month}, r.IntN(3)
		p := planFor(t, state, func(o *Options) { o.Growth, o.Replicas, o.Price = growth, replicas, 10 })
		got, b := p.Provision, p.Provision.Budget
		if share := float64(got.MaxMemory) / float64(got.NodeRAM); share < 0.7 || share > 0.75 ||
			b.Keys+b.Tables+b.Doubling+b.Overhead+b.Backlog+b.Headroom != got.MaxMemory || b.Headroom < got.MaxMemory/10 ||
			got.MaxMemory+b.CopyOnWrite+b.Fragmentation+b.System != got.NodeRAM || b.System < 0 || (b.Backlog == 0) != (replicas == 0) ||
			got.TotalRAM != got.NodeRAM*int64(got.Shards*(1+replicas)) || math.Abs(got.MonthlyCost-10*float64(got.TotalRAM)/gib) > 0.01 {
			t.Errorf("at %+v: %+v", growth, got)
		}
		again := planFor(t, state, func(o *Options) { o.Growth, o.Shards, o.NodeRAM = growth, got.Shards, got.NodeRAM })
		if when := again.Limit.RunsOut; when != nil && when.Days <= p.Horizon.Days {
			t.Errorf("at %+v, %+v runs out on %+v", growth, got, when)
		}
	}
}

func TestBalancedRangesAreTheBestThereAre(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		weights, m := make([]float64, 1+r.IntN(9)), &slotMap{before: make([]float64, keyspace.NumSlots+1)}
		slots := make([]int, len(weights))
		for i := range weights {
			weights[i], slots[i] = float64(1+r.IntN(1+r.IntN(100))), i*1820+r.IntN(2)*1819
		}
		for slot := range keyspace.NumSlots {
			if m.before[slot+1] = m.before[slot] + 1.0/(1<<20); slices.Contains(slots, slot) {
				m.before[slot+1] += weights[slices.Index(slots, slot)]
			}
		}
		n := 1 + r.IntN(5)
		borders, heaviest := m.balanced(n), 0.0
		for i := range n {
			if borders[i] >= borders[i+1] {
				t.Fatalf("%d ranges have the borders %v", n, borders)
			}
			heaviest = max(heaviest, m.before[borders[i+1]]-m.before[borders[i]])
		}
		if best := bestSplit(weights, n); math.Floor(heaviest) != best || borders[0] != 0 || borders[n] != keyspace.NumSlots {
			t.Fatalf("%v in %d ranges: the heaviest is %v with %v, want %v", weights, n, heaviest, borders, best)
		}
	}
}

// bestSplit tries every way to cut weights into n runs.
func bestSplit(weights []float64, n int) float64 {
	best, first := math.Inf(1), 0.0
	for i, weight := range weights {
		if first += weight; i == len(weights)-1 {
			best = min(best, first)
		} else if n > 1 {
			best = min(best, max(first, bestSplit(weights[i+1:], n-1)))
		}
	}
	return best
}

func TestEvenRangesAreThoseOfRedisCLI(t *testing.T) {
	if got := even(3); !slices.Equal(got, []int{0, 5461, 10923, 16384}) {
		t.Errorf("got %v", got)
	}
}

func TestEviction(t *testing.T) {
	lasting := keys{"user:%d", 800, 10_000, func(i int, r *keyspace.Record) { r.HasIdle, r.Idle = true, int64(i/40) }}
	expiring := keys{"page:%d", 200, 10_000, func(i int, r *keyspace.Record) {
		r.HasIdle, r.Idle, r.HasExpiry, r.ExpiresAt = true, int64(i/20), true, (newYear+int64(i/20))*1000
	}}
	state := scan(t, on(0, lasting, expiring))
	growing := func(evict float64) func(*Options) {
		return func(o *Options) {
			o.Growth, o.MaxMemory, o.Evict = Growth{Fraction: 1, Per: Year}, 2*state.Total().Bytes+emptyServer, evict
		}
	}
	p := planFor(t, state, growing(0.09))
	policies := map[string]Policy{}
	for _, policy := range p.Eviction.Policies {
		policies[policy.Name] = policy
	}
	// Ninety keys must go.
	for name, want := range map[string]int64{"allkeys-lru": 17, "volatile-lru": 5, "volatile-ttl": 4} {
		if got := policies[name].Reach; got == nil || *got != want {
			t.Errorf("%s is %+v, want a reach of %d", name, policies[name], want)
		}
	}
	if len(policies) != 8 || policies["allkeys-lfu"].Reach != nil || policies["noeviction"].Evictable != 0 ||
		*policies["noeviction"].WritesFail != *p.Limit.RunsOut || policies["allkeys-random"].WritesFail != nil {
		t.Errorf("got %+v", policies)
	}
	wantNear(t, "what allkeys may evict", policies["allkeys-random"].Evictable, 2*state.Total().Bytes, 0.01)
	wantNear(t, "what volatile may evict", policies["volatile-random"].Evictable, 2*state.Total().Bytes/5, 0.01)
	wantNear(t, "the day that four fifths fill the limit", int64(policies["volatile-ttl"].WritesFail.Days), whole(math.Log2(2.5)*float64(Year)), 0.01)
	for _, policy := range planFor(t, state, growing(0.3)).Eviction.Policies {
		if policy.Enough != (policy.Name[0] == 'a') {
			t.Errorf("for 30%%: %+v", policy)
		}
	}
}

func TestSavingsGrowWithTheirFamilyAndShrinkTheTables(t *testing.T) {
	pages := func(n int) keys { return keys{format: "page:%d", n: n, length: 1000} }
	state := scan(t, on(30, users(20_000), pages(2000)))
	history, err := Snapshots(state, scanEach(t, on(0, users(20_000), pages(1000))))
	if err != nil {
		t.Fatal(err)
	}
	p, f, err := newPlanner(state, history, optionsWith(func(o *Options) { o.Horizon = 60 }))
	if err != nil {
		t.Fatal(err)
	}
	total := func(all ...keys) int64 { return scan(t, on(0, all...)).Total().Bytes }
	for _, c := range []struct {
		family         string
		keys           int64
		today, horizon int64
	}{
		{"page:*", 0, total(users(20_000), keys{"page:%d", 2000, 500, nil}), total(users(20_000), keys{"page:%d", 4000, 500, nil})},
		{"user:*", 15_000, total(users(5000), pages(2000)), total(users(5000), pages(4000))},
	} {
		bytes := state.Total().Bytes - c.today
		got, _ := p.withSavings(f, &savings.Report{
			Savings:      []savings.Saving{{Family: "*", Bytes: gib}, {Kind: savings.DropIdle, Family: c.family, Keys: c.keys, Bytes: bytes, InTotal: true}},
			SavingsTotal: savings.Total{Bytes: bytes, Keys: c.keys},
		})
		wantNear(t, "today without part of "+c.family, got.Today.Bytes, c.today, 0.0001)
		wantNear(t, "the horizon without part of "+c.family, got.Horizon.Bytes, c.horizon, 0.001)
	}
}

func TestASampleIsScaledAndMarked(t *testing.T) {
	sample := on(0, users(2000))
	sample.origin.Population = 40_000
	threeShards := func(o *Options) { o.Shards, o.Growth = 3, Growth{Fraction: 1, Per: Year} }
	got, want := planFor(t, scan(t, sample), threeShards), planFor(t, scan(t, on(0, users(40_000))), threeShards)
	if !got.Sampled || want.Sampled || got.Horizon != want.Horizon {
		t.Errorf("the sample gives %+v, and all keys %+v", got.Horizon, want.Horizon)
	}
	wantNear(t, "a shard", got.Split.Balanced[1].Bytes, want.Split.Balanced[1].Bytes, 0.01)
}
