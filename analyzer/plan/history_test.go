package plan

import (
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/keyspace"
)

func scanEach(t *testing.T, shards ...shard) (states []*analyzer.State) {
	t.Helper()
	for _, s := range shards {
		states = append(states, scan(t, s))
	}
	return states
}

func TestEachFamilyIsFittedByItself(t *testing.T) {
	carts := func(n int) keys { return keys{format: "cart:%d", n: n, length: 2000} }
	jobs := func(n int) keys { return keys{format: "job:%d", n: n, length: 300} }
	logs := func(n int) keys { return keys{format: "log:%d", n: n, length: 300} }
	today := scan(t, on(30, users(500), carts(400), jobs(100), logs(300)))
	history := func() []*analyzer.State {
		return scanEach(t, on(20, users(500), carts(200), jobs(200), logs(200)), on(10, users(500), carts(100), jobs(300)))
	}

	p := planFor(t, today, func(o *Options) { o.Horizon, o.MaxMemory = 20, 3*mib }, history()...)
	later := scan(t, on(50, users(500), carts(700), logs(600)))
	wantNear(t, "the horizon", p.Horizon.Bytes, later.Total().Bytes, 0.0001)
	if steady := familyIn(t, p, "user:*"); steady.Later != steady.Today || familyIn(t, p, "job:*").Later != 0 || p.Horizon.Keys != 1800 {
		t.Errorf("got %+v", p.Families)
	}
	if d := p.Limit.Drivers; len(d) != 2 || d[0].Pattern != "cart:*" || d[1].Pattern != "log:*" || p.History[0].Date != "2027-01-11" {
		t.Errorf("the drivers are %+v, from %+v", d, p.History)
	}

	p = planFor(t, today, func(o *Options) { o.Horizon, o.Fit = 20, Compound }, history()...)
	wantNear(t, "carts that double", familyIn(t, p, "cart:*").Later, 4*familyIn(t, p, "cart:*").Today, 0.0001)
	wantNear(t, "logs that were once none", familyIn(t, p, "log:*").Later, 2*familyIn(t, p, "log:*").Today, 0.0001)
}

func TestGrowthInOneSlotFillsOneShard(t *testing.T) {
	// The tag is in slot 15495.
	cluster := func(day float64, tagged int) *analyzer.State {
		s := on(day, blobs(600), keys{format: "{a}:event:%d", n: tagged, length: mib - 100})
		return scan(t, s.node(0, 12_000), s.node(12_000, 16_384))
	}
	p := planFor(t, cluster(10, 20), func(o *Options) { o.MaxMemory = gib }, cluster(0, 10))
	if len(p.HotSlots) != 1 || string(p.HotSlots[0].Tag) != "a" || !strings.Contains(p.Limit.Shard, "12000") {
		t.Fatalf("the hot slots are %+v, and the limit is %+v", p.HotSlots, p.Limit)
	}
	wantNear(t, "the days left, at a MiB a day", int64(p.Limit.RunsOut.Days), p.Limit.Headroom/mib, 0.005)
}

func TestSnapshots(t *testing.T) {
	server := func(day float64, name string) shard {
		s := on(day, keys{format: name + ":%d", n: 2000, length: 10})
		s.origin.Label += " of " + name
		return s
	}
	third := func(day float64, i int) shard { return server(day, "a").node(i*5462, (i+1)*5462) }
	half := func(day float64, i int) shard { return server(day, "a").node(i*8192, (i+1)*8192) }
	pair, cluster := []shard{server(9, "a"), server(9, "b")}, []shard{third(9, 0), third(9, 1), third(9, 2)}
	undated := server(1, "a")
	undated.origin.Time = 0
	for _, c := range []struct {
		name           string
		today, earlier []shard
		snapshots      int
		refusal        string
	}{
		{"hourly dumps of one server", pair[:1], []shard{server(8, "a"), server(8.04, "a"), server(8.08, "a")}, 3, ""},
		{"today's own dump among them", pair[:1], []shard{server(8, "a"), server(9, "a")}, 1, ""},
		{"two servers saved hours apart", pair, []shard{server(1, "a"), server(2.2, "b"), server(1.2, "b"), server(2, "a")}, 2, ""},
		{"a cluster that has been resharded", cluster, []shard{half(1, 0), half(1, 1), server(0, "a")}, 2, ""},
		{"a missing server", pair, []shard{server(1, "a"), server(2, "a"), server(2, "b")}, 0, "1 of the 2 shards"},
		{"a missing node", cluster, []shard{third(1, 0), third(1, 2)}, 0, "2 of the 3 shards"},
		{"the wrong way round", pair[:1], []shard{server(10, "a")}, 0, "is newer than"},
		{"minutes of history", pair[:1], []shard{server(8.99, "a")}, 0, "an hour or more"},
		{"no date", pair[:1], []shard{undated}, 0, "when it was saved"},
	} {
		snapshots, err := Snapshots(scan(t, c.today...), scanEach(t, c.earlier...))
		if len(snapshots) != c.snapshots || (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %d snapshots and error %v", c.name, len(snapshots), err)
		}
	}
}

func TestAnUpgradeInTheHistoryIsPointedOut(t *testing.T) {
	today := on(100, users(100))
	today.origin.Product, today.origin.Version = keyspace.Valkey, "9.1.0"
	if p := planFor(t, scan(t, today), defaults, scan(t, on(0, users(100)))); len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "--target valkey-9.1") {
		t.Errorf("got %q", p.Warnings)
	}
}
