package cmd

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/plan"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
)

// One release for each way of keeping the keyspace.
var plannedReleases = []string{"redis-7.2", "redis-7.4", "redis-8.8", "valkey-9.1"}

// stillServer changes its used_memory only when it is written to.
var stillServer = []string{
	"--activerehashing", "no", "--hz", "200", "--latency-tracking", "no", "--slowlog-log-slower-than", "-1", "--enable-debug-command", "local",
}

func onEachPlannedRelease(t *testing.T, test func(t *testing.T, release string)) {
	skipIfShort(t, "fills real servers")
	for _, release := range plannedReleases {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			test(t, release)
		})
	}
}

// tenantKey is key i of a data set in which one hash tag holds about an eighth.
func tenantKey(i int) (name string, write []any) {
	switch id := 1_000_000 + i; i % 10 {
	case 0:
		name = fmt.Sprintf("{acme}:order:%d", id)
		return name, []any{"HSET", name, "state", "paid", "note", strings.Repeat("n", i%60)}
	case 1:
		name = fmt.Sprintf("{team%d}:members:%d", 100+i%700, id)
		return name, []any{"SADD", name, i, i + 1, i + 2}
	case 2, 3, 4:
		name = fmt.Sprintf("session:%d", id)
		return name, []any{"SET", name, strings.Repeat("s", 50+i%200), "EX", 86400}
	default:
		name = fmt.Sprintf("user:%d:name", id)
		return name, []any{"SET", name, strings.Repeat("u", 5+i%30)}
	}
}

// sendTenantKeys writes each key from first up to end that is in a
// range of slots, on a connection that takes its buffers with it.
func sendTenantKeys(t *testing.T, server *testserver.Server, first, end int, slots plan.Range) {
	t.Helper()
	options := *server.Options()
	client := redis.NewClient(&options)
	pipeline := client.Pipeline()
	for i := first; i < end; i++ {
		name, write := tenantKey(i)
		if slot := keyspace.Slot([]byte(name)); slots.First <= slot && slot <= slots.Last {
			pipeline.Do(t.Context(), write...)
		}
		if pipeline.Len() == 2000 || i == end-1 {
			_, err := pipeline.Exec(t.Context())
			must(t, err)
		}
	}
	must(t, client.Close())
	testserver.Await(t, "the connection to close", func() bool {
		return server.InfoMap(t.Context(), "clients").Item("Clients", "connected_clients") == "1"
	})
}

var allSlots = plan.Range{Last: keyspace.NumSlots - 1}

// endDoublings lets the server move its keys into their new tables.
func endDoublings(t *testing.T, server *testserver.Server) {
	t.Helper()
	must(t, server.ConfigSet(t.Context(), "activerehashing", "yes").Err())
	testserver.Await(t, "the tables to settle", func() bool {
		// Before Redis 7.4 only DEBUG tells.
		if bytes := server.InfoMap(t.Context(), "memory").Item("Memory", "mem_overhead_db_hashtable_rehashing"); bytes != "" {
			return bytes == "0"
		}
		stats, err := server.Do(t.Context(), "debug", "htstats", 0).Text()
		must(t, err)
		return !strings.Contains(stats, "rehashing target")
	})
	must(t, server.ConfigSet(t.Context(), "activerehashing", "no").Err())
}

// heldBy is used_memory less the buffers of clients and cluster links, which come and go.
func heldBy(t *testing.T, server *testserver.Server) int64 {
	t.Helper()
	info := server.InfoMap(t.Context(), "memory")
	must(t, info.Err())
	field := func(name string) int64 {
		n, _ := strconv.ParseInt(info.Item("Memory", name), 10, 64)
		return n
	}
	return field("used_memory") - field("mem_clients_normal") - field("mem_cluster_links")
}

func wantWithinOnePercent(t *testing.T, what string, predicted, measured int64) {
	t.Helper()
	off := float64(predicted-measured) / float64(measured)
	t.Logf("%s: predicted %d, measured %d (%+.2f%%)", what, predicted, measured, 100*off)
	if math.Abs(off) > 0.01 {
		t.Errorf("%s is off by more than 1%%", what)
	}
}

func startClusterOf(t *testing.T, release string, ranges []plan.Range) (nodes []*testserver.Node) {
	for i, slots := range ranges {
		node := testserver.StartNode(t, release, "", append([]string{"--cluster-enabled", "yes"}, stillServer...)...)
		must(t, node.ClusterAddSlotsRange(t.Context(), slots.First, slots.Last).Err())
		must(t, node.Do(t.Context(), "cluster", "set-config-epoch", i+1).Err())
		for _, other := range nodes {
			must(t, node.ClusterMeet(t.Context(), "127.0.0.1", strconv.Itoa(other.Port)).Err())
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		testserver.Await(t, "the cluster to form", func() bool {
			return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
		})
	}
	return nodes
}

func TestPlannedShardsHoldWhatARealClusterDoes(t *testing.T) {
	const keys = 150_000
	onEachPlannedRelease(t, func(t *testing.T, release string) {
		single := testserver.Start(t, release, "", stillServer...)
		sendTenantKeys(t, single, 0, keys, allSlots)
		split := jsonOf[plan.Plan](t, 0, "plan", dumpOf(t, single), "--shards", "3").Split
		single.Stop()

		var dumps []string
		for i, node := range startClusterOf(t, release, split.Balanced) {
			slots, empty := split.Balanced[i], heldBy(t, node.Server)
			sendTenantKeys(t, node.Server, 0, keys, slots)
			endDoublings(t, node.Server)
			wantWithinOnePercent(t, fmt.Sprintf("slots %d-%d", slots.First, slots.Last), slots.Bytes, heldBy(t, node.Server)-empty)
			if held := node.DBSize(t.Context()).Val(); held != slots.Keys {
				t.Errorf("shard %d holds %d keys, not the %d planned", i, held, slots.Keys)
			}
			dumps = append(dumps, dumpOf(t, node.Server))
		}
		wantSavedReportsToMerge(t, dumps)
	})
}

// wantSavedReportsToMerge saves each shard with another --top, as each host might.
func wantSavedReportsToMerge(t *testing.T, dumps []string) {
	reports := t.TempDir()
	for i, dump := range dumps {
		outputOf(t, 0, "scan", dump, "--top", strconv.Itoa(i), "-o", filepath.Join(reports, fmt.Sprint(9-i, ".json")))
	}
	together := jsonOf[analyzer.Result](t, 0, "scan", slices.Concat([]string{"--top", "0"}, dumps)...)
	merged := jsonOf[analyzer.Result](t, 0, "scan", "--top", "0", reports)
	if merged.Total != together.Total || !reflect.DeepEqual(merged.Families, together.Families) || !reflect.DeepEqual(merged.Fleet, together.Fleet) {
		t.Errorf("the saved reports give\n%+v\n%+v\nand the dumps\n%+v\n%+v", merged.Families, merged.Fleet, together.Families, together.Fleet)
	}
	if tag := merged.Fleet.Tags[0]; string(tag.Name) != "acme" || tag.Keys != merged.Total.Keys/10 || len(merged.Fleet.Overlaps) > 0 {
		t.Errorf("the heaviest tag is %+v, and the overlaps are %v", tag, merged.Fleet.Overlaps)
	}
}

func TestAProjectionComesTrueWithTwiceTheKeys(t *testing.T) {
	const keys, overhead = 100_000, 1 << 20
	onEachPlannedRelease(t, func(t *testing.T, release string) {
		server := testserver.Start(t, release, "", stillServer...)
		empty := heldBy(t, server)
		sendTenantKeys(t, server, 0, keys, allSlots)
		p := jsonOf[plan.Plan](t, 0, "plan", dumpOf(t, server), "--growth", "100%/year", "--horizon", "1year", "--overhead", strconv.Itoa(overhead))

		at := slices.IndexFunc(p.Doublings, func(d plan.Doubling) bool { return d.Table == "keys" })
		if at < 0 {
			t.Fatalf("twice the keys, and no doubling of their table among %+v", p.Doublings)
		}
		doubling := p.Doublings[at]
		then := int(keys * math.Pow(2, float64(doubling.Days)/float64(plan.Year)))
		// The doublings before it have had time to end.
		sendTenantKeys(t, server, keys, then-500, allSlots)
		endDoublings(t, server)
		sendTenantKeys(t, server, then-500, then, allSlots)
		wantWithinOnePercent(t, fmt.Sprintf("the peak at %d keys", then), doubling.Peak-overhead, heldBy(t, server)-empty)

		sendTenantKeys(t, server, then, 2*keys, allSlots)
		endDoublings(t, server)
		wantWithinOnePercent(t, "twice the keys", p.Horizon.Bytes, heldBy(t, server)-empty)
		if p.Horizon.Keys != 2*keys {
			t.Errorf("the plan has %d keys at the horizon", p.Horizon.Keys)
		}
	})
}

func TestOneShardIsNeverAddedUpTwice(t *testing.T) {
	wantRefusal := func(t *testing.T, sign string, sources ...string) {
		t.Helper()
		if stdout, stderr := outputOf(t, exitError, append([]string{"scan"}, sources...)...); stdout != "" || !strings.Contains(stderr, sign) {
			t.Errorf("got %q, want a refusal for %q", stdout+stderr, sign)
		}
	}
	t.Run("a primary and its replica", func(t *testing.T) {
		t.Parallel()
		primary := testserver.StartNode(t, "redis-7.2", "")
		sendTenantKeys(t, primary.Server, 0, 5, allSlots)
		replica := testserver.StartReplica(t, "redis-7.2", primary)
		testserver.Await(t, "the primary's fork to end", func() bool {
			return primary.InfoMap(t.Context(), "persistence").Item("Persistence", "rdb_bgsave_in_progress") == "0"
		})
		wantRefusal(t, "replication id", dumpOf(t, primary.Server), dumpOf(t, replica.Server))
		wantRefusal(t, "replication id", primary.URL(), dumpOf(t, replica.Server))
	})
	t.Run("a cluster node after all its keys have changed", func(t *testing.T) {
		if t.Parallel(); testing.Short() {
			t.Skip("waits for a cluster")
		}
		node := startClusterOf(t, "valkey-9.1", []plan.Range{allSlots})[0]
		sendTenantKeys(t, node.Server, 0, 2000, allSlots)
		before := dumpOf(t, node.Server)
		must(t, node.FlushAll(t.Context()).Err())
		sendTenantKeys(t, node.Server, 2000, 4000, allSlots)
		wantRefusal(t, "cluster slots", before, dumpOf(t, node.Server))
	})
	t.Run("a server and its dump, but not its neighbour", func(t *testing.T) {
		t.Parallel()
		server, neighbour := testserver.Start(t, "redis-8.8", ""), testserver.Start(t, "redis-8.8", "")
		sendTenantKeys(t, server, 0, 2000, allSlots)
		sendTenantKeys(t, neighbour, 2000, 4000, allSlots)
		dump := dumpOf(t, server)
		wantRefusal(t, "would count twice", dump, server.URL())
		if fleet := jsonOf[analyzer.Result](t, 0, "scan", dump, dumpOf(t, neighbour)); fleet.Total.Keys != 4000 || len(fleet.Fleet.Overlaps) > 0 {
			t.Errorf("two distinct servers give %+v and %v", fleet.Total, fleet.Fleet.Overlaps)
		}
	})
}

func TestAllSavingsInAPlanFreeWhatScanSays(t *testing.T) {
	const demo = "../testdata/demo.rdb"
	want := jsonOf[analyzer.Result](t, 0, "scan", demo).SavingsTotal
	got := jsonOf[plan.Plan](t, 0, "plan", demo, "--savings", "1000").WithSavings
	if len(got.Applied) != want.Changes {
		t.Errorf("the plan makes %d changes, and scan counts %d", len(got.Applied), want.Changes)
	}
	wantWithinOnePercent(t, "what all savings free", got.Bytes, want.Bytes)
}
