package savings_test

import (
	"flag"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/savings"
	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/livescan"
)

var (
	table    = flag.Bool("table", false, "print the table of docs/savings.md")
	releases = flag.String("releases", "redis-7.2,redis-8.8,valkey-9.1", "carry out the recipes on these servers")
)

// trial is a data set, and the kind of change that must come true for it.
type trial struct {
	kind savings.Kind
	data string
	keys func(n int) []key
	// fieldTTLs means that the change exists only where those do.
	fieldTTLs bool
}

const week = 7 * 24 * 3600

var trials = []trial{
	{kind: savings.HashPacking, data: "dense ids, 12-byte values", keys: func(n int) []key {
		// The bystanders have the names that buckets would otherwise get.
		return append(strs("img:%d", n, sized(12)), text("img#0", "bystander"), hashOf("img##1", 3, sized(5)))
	}},
	{kind: savings.HashPacking, data: "dense ids, 80-byte values", keys: func(n int) []key { return strs("img:%d", 2*n, sized(80)) }},
	{kind: savings.HashPacking, data: "7 in 10 ids, integer values", keys: func(n int) []key {
		r := seeded()
		return slices.DeleteFunc(strs("photo:%d:owner", n, func(int) string { return fmt.Sprint(r.IntN(1e6)) }), func(key) bool { return r.IntN(10) < 3 })
	}},
	{kind: savings.HashPacking, data: "1 value in 500 over the limit", keys: func(n int) []key {
		r := seeded()
		return strs("note:%d", n, func(i int) string { return sized(10 + r.IntN(20) + 90*(r.IntN(500)/499))(i) })
	}},
	{kind: savings.HashPacking, data: "hex ids, values of 5 to 40 bytes", keys: func(n int) []key {
		r := seeded()
		return series(n, func(i int) key { return text(fmt.Sprintf("token:%016x", r.Uint64()), sized(5+r.IntN(36))(i)) })
	}},
	{kind: savings.HashPacking, data: "sparse numeric ids", keys: func(n int) []key {
		return series(n, func(i int) key { return text(fmt.Sprint("order:", i*1000), sized(12)(i)) })
	}},
	{kind: savings.HashPacking, data: "dense ids with TTLs", fieldTTLs: true, keys: func(n int) []key {
		r := seeded()
		return with(strs("rate:limit:customer:%d", n, sized(12)), func(_ int, k *key) { k.ttl = week + r.Int64N(3600) })
	}},
	{kind: savings.EntityHash, data: "three siblings, one optional", keys: func(n int) []key {
		r := seeded()
		varied := func(i int) string { return sized(5 + r.IntN(25))(i) }
		return slices.Concat(strs("user:%d:name", n/2, varied), strs("user:%d:email", n/2, varied), strs("user:%d:phone", n/4, sized(12)))
	}},
	{kind: savings.SplitHash, data: "one large hash", keys: func(n int) []key { return []key{hashOf("prices", 3*n, sized(12))} }},
	{kind: savings.SplitHash, data: "hashes of many sizes", keys: func(n int) []key {
		r := seeded()
		return series(n/1000, func(i int) key { return hashOf(fmt.Sprintf("tenant:%d:stock", i), 600+r.IntN(5000), sized(8)) })
	}},
	{kind: savings.RaiseLimit, data: "hashes with one 90-byte value", keys: func(n int) []key {
		return series(n/8, func(i int) key {
			k := hashOf(fmt.Sprint("cart:", i), 12, sized(6))
			k.items[1] = sized(90)(i)
			return k
		})
	}},
	{kind: savings.RaiseLimit, data: "sorted sets of 200", keys: func(n int) []key {
		return series(n/100, func(i int) key {
			return key{name: fmt.Sprint("board:", i), typ: keyspace.ZSet, items: series(200, func(j int) string { return sized(10)(i*200 + j) })}
		})
	}},
	{kind: savings.RaiseLimit, data: "sets of 900 integers", keys: func(n int) []key {
		return series(n/200, func(i int) key {
			return key{name: fmt.Sprint("followers:", i), typ: keyspace.Set, items: series(900, func(j int) string { return fmt.Sprint(j*1000 + i) })}
		})
	}},
	{kind: savings.Reload, data: "hashes that once had a long value", keys: func(n int) []key {
		return with(series(n/4, func(i int) key { return hashOf(fmt.Sprint("profile:", i), 12, sized(8)) }), func(_ int, k *key) { k.shrunk = true })
	}},
	{kind: savings.ShorterNames, data: "a 45-byte prefix", keys: func(n int) []key {
		r := seeded()
		return strs("production:storefront:recommendations:viewed:%d", 2*n, func(i int) string { return sized(5 + r.IntN(60))(i) })
	}},
	{kind: savings.CompressValues, data: "JSON of 0.3 to 20 KiB", keys: func(n int) []key {
		r := seeded()
		return strs("page:%d", n/20, func(int) string { return document(r, 300<<r.IntN(7)) })
	}},
	{kind: savings.CompressLists, data: "lists of JSON", keys: func(n int) []key {
		r := seeded()
		return series(5, func(i int) key {
			return key{name: fmt.Sprint("queue:", i), typ: keyspace.List, items: series(n/4, func(int) string { return document(r, 100) })}
		})
	}},
	{kind: savings.SortedSetToList, data: "sorted sets of 5,000", keys: func(n int) []key {
		return series(n/5000, func(i int) key {
			return key{name: fmt.Sprint("feed:", i), typ: keyspace.ZSet, items: series(5000, sized(14))}
		})
	}},
	{kind: savings.DropExpired, data: "2 keys in 3 expired", keys: func(n int) []key {
		return with(strs("cache:%d", n, sized(100)), func(i int, k *key) { k.ttl = []int64{week, -1, -1}[i%3] })
	}},
	{kind: savings.DropIdle, data: "1 key in 2 idle for 10 weeks", keys: func(n int) []key {
		return with(strs("report:%d", n/10, sized(2000)), func(i int, k *key) { k.idle = int64(i%2) * 10 * week })
	}},
}

const dataSize = 20_000

// Nothing but the data may move used_memory, and a reload must free the old data at once.
var quietServer = []string{
	"--enable-debug-command", "yes", "--latency-tracking", "no", "--slowlog-log-slower-than", "-1", "--replica-lazy-flush", "no",
}

func start(t *testing.T, release, dump string, args ...string) *testserver.Server {
	if testing.Short() {
		t.Skip("runs real servers")
	}
	server := testserver.Start(t, release, dump, append(args, quietServer...)...)
	quieten(t, server)
	return server
}

func quieten(t *testing.T, server *testserver.Server) {
	check(t, server.Do(ctx, "DEBUG", "REPLYBUFFER", "RESIZING", 0).Err())
	check(t, server.Do(ctx, "DEBUG", "SET-ACTIVE-EXPIRE", 0).Err())
}

// visit runs the application on a connection of its own, whose buffers then go.
func (a *application) visit(server *testserver.Server, work func()) {
	a.client = redis.NewClient(&redis.Options{Network: "unix", Addr: server.Socket, Protocol: 2, DisableIdentity: true, ReadTimeout: -1})
	work()
	check(a.t, server.ClientKillByFilter(ctx, "TYPE", "normal").Err())
	_ = a.client.Close()
}

func newApplication(t *testing.T, keys []key) *application {
	return &application{t: t, keys: keys, moved: map[string]reader{}, gone: map[string]bool{}}
}

func reload(t *testing.T, server *testserver.Server) {
	check(t, server.Do(ctx, "DEBUG", "RELOAD").Err())
}

func dumpOf(t *testing.T, server *testserver.Server) string {
	path := filepath.Join(t.TempDir(), "dump.rdb")
	check(t, server.SaveAs(path))
	return path
}

// judge holds a projection to 2% of the measurement, or 10% where it was sampled.
func judge(t *testing.T, projected, measured int64, sampled bool) (cell string) {
	t.Helper()
	miss, allowed := float64(projected-measured)/float64(measured), 0.02
	if sampled {
		allowed = 0.10
	}
	if math.Abs(miss) > allowed {
		t.Errorf("projected %d bytes and measured %d: %+.1f%%", projected, measured, 100*miss)
	}
	return fmt.Sprintf("%s, %+.1f%%", bytesize.Format(measured), 100*miss)
}

func TestRecipesComeTrue(t *testing.T) {
	rows := []string{"| Change | Data | " + strings.ReplaceAll(*releases, ",", " | ") + " |"}
	for _, trial := range trials {
		cells := []string{"`" + string(trial.kind) + "`", trial.data}
		for release := range strings.SplitSeq(*releases, ",") {
			t.Run(fmt.Sprintf("%s/%s/%s", trial.kind, trial.data, release), func(t *testing.T) { cells = append(cells, trial.run(t, release)) })
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |")
	}
	if *table {
		fmt.Println(strings.Join(rows, "\n"))
	}
}

func (trial trial) run(t *testing.T, release string) (cell string) {
	var args []string
	if trial.kind == savings.DropIdle {
		args = []string{"--maxmemory-policy", "allkeys-lru"}
	}
	server := start(t, release, "", args...)
	app := newApplication(t, trial.keys(dataSize))
	app.visit(server, app.write)
	dump := dumpOf(t, server)
	report := project(dumpAt(t, dump))
	if trial.fieldTTLs && server.Do(ctx, "HTTL", "none", "FIELDS", 1, "none").Err() != nil {
		if offered := ofKind(report, trial.kind); len(offered) > 0 {
			t.Errorf("offered without field TTLs: %+v", offered)
		}
		return "not offered"
	}
	saving := best(t, report, trial.kind)

	var before, after int64
	if trial.kind == savings.Reload || trial.kind == savings.DropExpired {
		// Loading would itself carry out these two, so the same process is measured twice.
		before = must(server.UsedMemory())
		app.visit(server, func() { app.follow(saving) })
		reload(t, server)
		after = must(server.UsedMemory())
	} else {
		before = must(start(t, release, dump).UsedMemory())
		app.visit(server, func() { app.follow(saving) })
		server = start(t, release, dumpOf(t, server), app.settings...)
		after = must(server.UsedMemory())
	}
	app.visit(server, app.verify)
	cell = judge(t, saving.Bytes, before-after, saving.Sampled)
	t.Log(cell)
	return cell
}

// mixture has a family for most kinds of change, some of which overlap.
func mixture(n int) (keys []key) {
	for _, trial := range trials {
		if slices.Contains([]string{
			"dense ids, 12-byte values", "three siblings, one optional", "one large hash", "sorted sets of 200", "a 45-byte prefix", "lists of JSON",
		}, trial.data) {
			keys = append(keys, trial.keys(n)...)
		}
	}
	return keys
}

func TestTheTotalComesTrue(t *testing.T) {
	server := start(t, "redis-7.2", "")
	app := newApplication(t, mixture(dataSize/2))
	app.visit(server, app.write)
	dump := dumpOf(t, server)
	report := project(dumpAt(t, dump))
	before := must(start(t, "redis-7.2", dump).UsedMemory())
	for _, saving := range report.Savings {
		if saving.InTotal {
			app.visit(server, func() { app.follow(saving) })
		}
	}
	server = start(t, "redis-7.2", dumpOf(t, server), app.settings...)
	after := must(server.UsedMemory())
	app.visit(server, app.verify)
	t.Log(report.SavingsTotal.Changes, "changes:", judge(t, report.SavingsTotal.Bytes, before-after, false))
}

func TestOtherServersComeTrue(t *testing.T) {
	app := newApplication(t, mixture(dataSize/2))
	writer := start(t, "redis-7.2", "")
	app.visit(writer, app.write)
	dump := dumpOf(t, writer)
	holds := func(release string) int64 {
		return must(start(t, release, dump).UsedMemory()) - must(start(t, release, "").UsedMemory())
	}
	before := holds("redis-7.2")
	offers := ofKind(reportOf(scan(analyzer.Settings{Savings: savings.Options{Compare: true}}, dumpAt(t, dump))), savings.OtherServer)
	if len(offers) != 2 {
		t.Fatalf("want the newest Redis and Valkey, got %+v", offers)
	}
	for _, offer := range offers {
		t.Log(offer.Recipe.Target+":", judge(t, offer.Bytes, before-holds(offer.Recipe.Target), false))
	}
}

// A dump cannot tell how large a table once grew. A live server can.
func TestReloadComesTrueAfterALiveScan(t *testing.T) {
	server := start(t, "redis-7.2", "")
	app := newApplication(t, series(300, func(i int) key { return hashOf(fmt.Sprint("profile:", i), 600, sized(8)) }))
	app.visit(server, func() {
		app.write()
		app.each(app.keys, func(p redis.Pipeliner, k key) {
			p.HDel(ctx, k.name, series(400, func(i int) string { return k.items[2*i] })...)
		})
	})
	before := must(server.UsedMemory())
	sources := must(livescan.Open(ctx, server.URL(), livescan.Options{}))
	saving := best(t, project(sources[0]), savings.Reload)
	reload(t, server)
	t.Log(judge(t, saving.Bytes, before-must(server.UsedMemory()), false))
}

// In a cluster, a bucket gathers keys from every node.
func TestPackingComesTrueInACluster(t *testing.T) {
	if testing.Short() {
		t.Skip("runs real servers")
	}
	for release := range strings.SplitSeq(*releases, ",") {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			cluster := testserver.StartCluster(t, release, quietServer...)
			app := newApplication(t, strs("img:%d", 2*dataSize, sized(12)))
			app.client = cluster
			reloaded := func() (used int64) {
				for _, node := range cluster.Primaries {
					quieten(t, node.Server)
					check(t, node.ClientKillByFilter(ctx, "TYPE", "normal").Err())
					reload(t, node.Server)
					used += must(node.UsedMemory())
				}
				return used
			}
			app.write()
			before := reloaded()
			var settings analyzer.Settings
			if release == "redis-7.2" { // whose dumps do not record it
				settings.Pricing.Settings = map[string]string{"cluster-enabled": "yes"}
			}
			dumps := series(3, func(i int) keyspace.Source { return dumpAt(t, dumpOf(t, cluster.Primaries[i].Server)) })
			saving := best(t, reportOf(scan(settings, dumps...)), savings.HashPacking)
			app.follow(saving)
			after := reloaded()
			app.verify()
			t.Log(judge(t, saving.Bytes, before-after, false))
		})
	}
}
