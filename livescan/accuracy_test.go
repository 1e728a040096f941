package livescan

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/internal/workload"
	"github.com/rdbcost/rdbcost/keyspace"
)

// total is every key's bytes and the tables of a standalone server's database 0.
func (o outcome) total(t *testing.T) (bytes int64) {
	var population costmodel.Population
	for _, key := range o.keys {
		bytes += key.Bytes
		if population.Keys++; key.HasExpiry {
			population.Expires++
		}
	}
	server, err := costmodel.Resolve(o.origins[0], costmodel.Options{})
	must(t, err)
	return bytes + server.Tables(population)
}

func TestTotalIsTheGrowthOfUsedMemory(t *testing.T) {
	slow(t)
	shapes := map[string]workload.Workload{
		"mixed": func(w *workload.Writer, _ float64) { workload.Mixed(w, 0.02) },
		"tiny":  func(w *workload.Writer, _ float64) { workload.Tiny(w, 0.01) },
		"big":   func(w *workload.Writer, _ float64) { workload.Big(w, 0.025) },
	}
	for shape, load := range shapes {
		dump := filepath.Join(t.TempDir(), "dump.rdb")
		must(t, load.Save(testserver.Need(t, "redis-6.2", "server"), dump, 1, 1))
		releases := []string{"redis-6.2", "redis-8.8", "valkey-9.1"}
		if shape == "mixed" {
			releases = append([]string{testserver.Debian}, testserver.Releases...)
		}
		for _, release := range releases {
			t.Run(shape+"/"+release, func(t *testing.T) { checkTotals(t, release, dump) })
		}
	}
}

// settledMemory is used_memory after any rehash of the keyspace, with one new
// client, since an older one's buffers shrink with time.
func settledMemory(t *testing.T, server *testserver.Server) int64 {
	testserver.Await(t, "the rehash to end", func() bool {
		return number(infoReply(server.Info(t.Context()).Val())["mem_overhead_db_hashtable_rehashing"]) == 0
	})
	only := redis.NewClient(&redis.Options{Network: "unix", Addr: server.Socket, ReadTimeout: time.Minute})
	defer only.Close()
	do(t, only, "client", "kill", "type", "normal")
	return number(infoReply(only.Info(t.Context()).Val())["used_memory"])
}

func checkTotals(t *testing.T, release, dump string) {
	server := testserver.Start(t, release, dump)
	empty, loaded := settledMemory(t, testserver.Start(t, release, "")), settledMemory(t, server)

	o := scan(t, server.URL(), quickly)
	if strings.Contains(o.notes(), "only measured") {
		wantNear(t, "measured", o.total(t), loaded-empty, 3)
		o = scan(t, server.URL(), Options{Rate: Unlimited, Touch: true})
	}
	wantKeys(t, o, int(server.DBSize(t.Context()).Val()))
	wantNear(t, "read", o.total(t), loaded-empty, 1)

	managed := addUser(t, server, "~* +@all -memory -config -debug")
	managed.Touch = true
	wantNear(t, "without MEMORY and CONFIG", scan(t, server.URL(), managed).total(t), loaded-empty, 1)
}

func TestPagesGiveThePriceOfAPayload(t *testing.T) {
	slow(t)
	for _, release := range []string{"redis-6.2", "redis-7.4", "redis-8.8", "valkey-9.1"} {
		t.Run(release, func(t *testing.T) {
			server := testserver.Start(t, release, "")
			for _, n := range []int{3, 700} {
				addEveryType(t, server, release, n)
			}
			// Without MEMORY there is no slack to make up for a difference.
			paging := addUser(t, server, "~* +@all -memory -dump")
			paging.Touch = true
			paged := scan(t, server.URL(), paging)
			wantKeys(t, paged, int(server.DBSize(t.Context()).Val()))

			dumped := outcome{keys: map[string]priced{}}
			sources, err := Open(t.Context(), server.URL(), paging)
			must(t, err)
			for name, got := range paged.keys {
				var r reader
				record := keyspace.Record{Name: []byte(name)}
				must(t, r.decoder.Decode([]byte(server.Dump(t.Context(), name).Val()), &record))
				must(t, dumped.visitor(t, sources[0], nil)(&record))
				want := dumped.keys[name]
				if got.Bytes != want.Bytes || got.Elements != want.Elements || got.FieldTTLs != want.FieldTTLs || got.Pending != want.Pending {
					t.Errorf("%s: paged %+v, dumped %+v", name, got.Cost, want.Cost)
				}
			}
		})
	}
}

func addEveryType(t *testing.T, server *testserver.Server, release string, n int) {
	key := func(kind string) string { return fmt.Sprint(kind, ":", n) }
	text := func(i int) string { return fmt.Sprint(strings.Repeat("x", i%40), i) }
	do(t, server, "set", key("integer"), n)
	do(t, server, "set", key("string"), strings.Repeat("text ", 2*n))
	repeat(t, server, n, func(i int) []any { return []any{"hset", key("hash"), text(i), text(i + 7)} })
	repeat(t, server, n, func(i int) []any { return []any{"sadd", key("set"), text(i + 1)} })
	repeat(t, server, n, func(i int) []any { return []any{"sadd", key("integers"), i * 99} })
	repeat(t, server, n, func(i int) []any { return []any{"zadd", key("zset"), float64(i) / 3, text(i)} })
	repeat(t, server, n, func(i int) []any { return []any{"rpush", key("list"), text(i)} })
	repeat(t, server, n, func(i int) []any {
		return []any{"xadd", key("stream"), fmt.Sprint(1000+i/2*70, "-", i%2), "kind", text(i), fmt.Sprint("by", i%5/4), i}
	})
	do(t, server, "xgroup", "create", key("stream"), "idle", "0")
	do(t, server, "xgroup", "create", key("stream"), "busy", "0")
	do(t, server, "xreadgroup", "group", "busy", "one", "count", 2, "streams", key("stream"), ">")
	do(t, server, "xreadgroup", "group", "busy", "two", "streams", key("stream"), ">")
	if release != "redis-6.2" {
		repeat(t, server, n, func(i int) []any { return []any{"hset", key("expiring"), text(i), i} })
		repeat(t, server, n/2, func(i int) []any {
			return []any{"hexpireat", key("expiring"), int64(4_000_000_000), "fields", 1, text(2 * i)}
		})
	}
	if release == "redis-8.8" {
		repeat(t, server, n, func(i int) []any { return []any{"arset", key("array"), i * i, text(i), float64(i) + 0.5} })
	}
}

func TestSlackOfAChurnedServer(t *testing.T) {
	slow(t)
	for _, release := range []string{"redis-7.2", "redis-8.8", "valkey-9.1"} {
		t.Run(release, func(t *testing.T) {
			server := testserver.Start(t, release, "")
			const entries, members = 20_000, 70_000
			repeat(t, server, entries, func(i int) []any { return []any{"xadd", "thinned", i + 1, "text", strings.Repeat("x", 60)} })
			repeat(t, server, entries, func(i int) []any { return []any{"xdel", "thinned", (i + 1) * min(i%50, 1)} })
			do(t, server, "set", "appended", strings.Repeat("x", 300_000))
			do(t, server, "append", "appended", strings.Repeat("x", 100_000))
			repeat(t, server, members, func(i int) []any { return []any{"sadd", "shrunk", fmt.Sprintf("m%06d", i)} })
			repeat(t, server, members*2/3, func(i int) []any { return []any{"srem", "shrunk", fmt.Sprintf("m%06d", i)} })

			for name, key := range scan(t, server.URL(), quickly).keys {
				if key.Parts[costmodel.Slack] < key.Bytes/4 {
					t.Errorf("%s has %d bytes of slack in %d", name, key.Parts[costmodel.Slack], key.Bytes)
				}
				// Redis charges a set's sparse table for chain entries that it has not got.
				wantNear(t, name, key.Bytes, freedBy(t, server, name), map[string]float64{"thinned": 1, "appended": 1, "shrunk": 6}[name])
			}
		})
	}
}

func TestKeysThatMisleadMemoryUsage(t *testing.T) {
	slow(t)
	for _, release := range []string{"redis-7.0", "redis-7.2", "redis-8.8", "valkey-9.1"} {
		t.Run(release, func(t *testing.T) {
			server := testserver.Start(t, release, "")
			for name, fields := range map[string]int{"lopsided": 5000, "lopsided past the samples": 15_000} {
				repeat(t, server, fields, func(i int) []any { return []any{"hset", name, fmt.Sprint("f", i), "v"} })
				do(t, server, "hset", name, "blob", strings.Repeat("x", 5<<20))
			}
			repeat(t, server, 30_000, func(i int) []any {
				return []any{"zadd", "long members first", i, fmt.Sprint(strings.Repeat("x", 100*(1-min(i/10_000, 1))), i)}
			})
			repeat(t, server, 20_000, func(i int) []any { return []any{"xadd", "pending", 1_700_000_000_000 + int64(i), "n", i} })
			do(t, server, "xgroup", "create", "pending", "group", "0")
			do(t, server, "xreadgroup", "group", "group", "consumer", "streams", "pending", ">")

			measured := scan(t, server.URL(), quickly).keys["lopsided"].Bytes
			read := scan(t, server.URL(), Options{Rate: Unlimited, Touch: true})
			wantNear(t, "lopsided, by default", measured, read.keys["lopsided"].Bytes, 1)
			for name, key := range read.keys {
				// Valkey is still rehashing, and past the samples not all of that can be told from their error.
				if freed := freedBy(t, server, name); release == "valkey-9.1" && key.Elements > thoroughSamples && key.Bytes < freed {
					wantNear(t, name, key.Bytes, freed, 12)
				} else {
					wantNear(t, name, key.Bytes, freed, 1)
				}
			}
		})
	}
}

func TestAllocatorIsFoundWithoutMemoryCommands(t *testing.T) {
	t.Parallel()
	for release, want := range map[string]string{
		"redis-6.2": costmodel.Jemalloc, "redis-8.8": costmodel.Jemalloc, "valkey-9.1": costmodel.Jemalloc, testserver.Debian: costmodel.JemallocQ16,
	} {
		t.Run(release, func(t *testing.T) {
			server := testserver.Start(t, release, "", "--rename-command", "memory", "")
			if got := scan(t, server.URL(), Options{Touch: true}).origins[0].Allocator; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestModuleKeysAreMeasured(t *testing.T) {
	t.Parallel()
	server := testserver.Start(t, "redis-8.8", "")
	for name, vectors := range map[string]int{"small": 1, "large": 200} {
		repeat(t, server, vectors, func(i int) []any { return []any{"vadd", name, "values", 2, i, 1, fmt.Sprint("v", i)} })
	}
	o := scan(t, server.URL(), Options{})
	wantKeys(t, o, 2)
	for name, key := range o.keys {
		if key.TypeName() != "vectorset" || !key.Estimated {
			t.Errorf("%s: got a %s, estimated %t", name, key.TypeName(), key.Estimated)
		}
		wantNear(t, name, key.Bytes, server.MemoryUsage(t.Context(), name, thoroughSamples).Val(), 2)
	}
}

func TestCompressedList(t *testing.T) {
	slow(t)
	for _, release := range []string{"redis-7.2", "redis-8.8"} {
		t.Run(release, func(t *testing.T) {
			server := testserver.Start(t, release, "", "--list-compress-depth", "1")
			repeat(t, server, 300, func(int) []any { return []any{"rpush", "list", strings.Repeat("hello world ", 7000)} })
			// Redis 8.8 does not say how its compressed nodes are rounded.
			wantNear(t, "list", scan(t, server.URL(), quickly).keys["list"].Bytes, freedBy(t, server, "list"), 15)
		})
	}
}
