package livescan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
)

// commandsDuring returns all that a server runs meanwhile, from its slow log.
func commandsDuring(t *testing.T, server *testserver.Server, run func()) (commands [][]string) {
	do(t, server, "config", "set", "slowlog-max-len", "1000000")
	do(t, server, "slowlog", "reset")
	do(t, server, "config", "set", "slowlog-log-slower-than", "0")
	run()
	do(t, server, "config", "set", "slowlog-log-slower-than", "-1")
	entries, err := server.Do(t.Context(), "slowlog", "get", 1000000).Slice()
	must(t, err)
	for _, entry := range entries[:len(entries)-1] { // the oldest is the CONFIG SET above
		var command []string
		for _, arg := range item[[]any](entry, 3) {
			command = append(command, arg.(string))
		}
		commands = append(commands, command)
	}
	return commands
}

// TestEachCommandIsShortAndOnlyReads judges the work that a command is given,
// since its time depends on the machine.
func TestEachCommandIsShortAndOnlyReads(t *testing.T) {
	slow(t)
	server := testserver.Start(t, "redis-7.2", "")
	const wide, narrow = 84_000, 20
	element := map[string]int64{"wide list": wide, "wide hash": wide, "wide stream": wide, "string": 1, "hiding hash": narrow}
	blob := strings.Repeat("x", wide)
	do(t, server, "set", "string", strings.Repeat(blob, 50))
	repeat(t, server, 200, func(int) []any { return []any{"rpush", "wide list", blob} })
	repeat(t, server, 100, func(i int) []any { return []any{"hset", "wide hash", i, blob} })
	repeat(t, server, 100, func(int) []any { return []any{"xadd", "wide stream", "*", "blob", blob} })
	repeat(t, server, 600, func(i int) []any { return []any{"hset", "hiding hash", i, i} })
	do(t, server, "hset", "hiding hash", "blob", strings.Repeat(blob, 10))
	for name, add := range map[string][]any{"list": {"rpush"}, "set": {"sadd"}, "zset": {"zadd", 1}, "hash": {"hset", "f"}} {
		element[name] = narrow
		repeat(t, server, 20_000, func(i int) []any {
			args := slices.Concat(add[:1], []any{name}, add[1:], []any{fmt.Sprint("member:", i)})
			if name == "hash" {
				args[2] = i
			}
			return args
		})
	}

	for _, rules := range []string{"~* +@all", "~* +@all -memory"} {
		options := addUser(t, server, rules)
		for _, command := range commandsDuring(t, server, func() { wantKeys(t, scan(t, server.URL(), options), len(element)) }) {
			elements := elementsAsked(t, command)
			if elements != 0 && (elements < 0 || elements > 5000 || elements*element[command[1]] > 1<<20) {
				t.Errorf("%s: %q asks for too much", rules, command)
			}
		}
	}
}

// elementsAsked is the size of a command's page. It fails the test on a command that has no bound.
func elementsAsked(t *testing.T, command []string) (elements int64) {
	switch command[0] {
	case "lrange", "zrange", "getrange":
		elements = number(command[3]) - number(command[2]) + 1
	case "hscan", "sscan", "xrange":
		elements = number(command[len(command)-1])
	case "memory":
		if samples := number(command[4]); samples < 1 || samples > 10000 {
			t.Errorf("%q is unbounded", command)
		}
	case "dump", "mget":
		if command[1] != probeKey {
			t.Errorf("%q fetches a big key whole", command)
		}
	case "config", "client":
		if command[1] != "get" && command[1] != "no-touch" {
			t.Errorf("%q is not expected", command)
		}
	case "hello", "info", "scan", "type", "object", "pexpiretime", "strlen", "llen", "hlen", "scard", "zcard", "xlen", "xinfo":
	default:
		t.Errorf("%q is not expected", command)
	}
	return elements
}

func TestAgesStayAsTheyWere(t *testing.T) {
	slow(t)
	for _, release := range []string{"redis-6.2", "redis-7.0", "redis-7.2", "redis-8.8", "valkey-9.1"} {
		t.Run(release, func(t *testing.T) {
			// Every touch raises a counter, and nothing lowers it.
			server := testserver.Start(t, release, "", "--maxmemory-policy", "allkeys-lfu", "--lfu-log-factor", "0", "--lfu-decay-time", "0")
			addStrings(t, server, 300)
			addEveryType(t, server, "redis-6.2", 3)
			repeat(t, server, 20_000, func(i int) []any { return []any{"sadd", "paged", fmt.Sprint("m", i)} })
			for _, name := range server.Keys(t.Context(), "*").Val() {
				payload := server.Dump(t.Context(), name).Val()
				do(t, server, "restore", name, 0, payload, "replace", "freq", 20)
			}
			o, err := tryScan(t, server.URL(), Options{}, func(seen int) {
				if seen%50 == 0 {
					do(t, server, "client", "kill", "type", "normal")
				}
			})
			must(t, err)
			wantKeys(t, o, int(server.DBSize(t.Context()).Val()))
			for name, key := range o.keys {
				if now := server.ObjectFreq(t.Context(), name).Val(); now != 20 || key.HasFreq && key.Freq != 20 || name == "paged" && !key.HasFreq {
					t.Errorf("%s: the scan saw frequency %d, and left %d", name, key.Freq, now)
				}
			}
		})
	}
}

func TestRecordsHoldTimesAndDatabases(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"redis-6.2", "redis-7.2"} {
		t.Run(release, func(t *testing.T) {
			server := testserver.Start(t, release, "")
			const odd, farAway = "a,\"b\"\r\n\xff", 1_000_000_000_000_000
			do(t, server, "set", "", "text", "pxat", int64(farAway))
			do(t, server, "set", "shared", 7)
			do(t, server, "restore", odd, 0, server.Dump(t.Context(), "").Val(), "idletime", 5000)
			do(t, server, "copy", "shared", "other", "db", 9)

			o := scan(t, server.URL(), Options{})
			wantKeys(t, o, 4)
			wantNear(t, "expiry", o.keys[""].ExpiresAt, farAway, 1e-8)
			if key := o.keys[odd]; key.HasExpiry || key.Idle < 4999 || server.ObjectIdleTime(t.Context(), odd).Val() < 4999*time.Second {
				t.Errorf("got %+v, or the key is no longer idle", key.Record)
			}
			if key := o.keys["shared"]; !key.SharedValue || key.HasIdle {
				t.Errorf("a shared integer has no idle time of its own: got %+v", key)
			}
			wantKeys(t, scan(t, server.URL()+"?db=9", Options{}), 1)
			_, err := tryScan(t, server.URL()+"?db=99", Options{}, nil)
			wantError(t, err, "out of range")
		})
	}
}

func TestKeysThatChangeDoNoHarm(t *testing.T) {
	t.Parallel()
	server := testserver.Start(t, "redis-7.2", "")
	for _, change := range []string{"del", "set"} {
		do(t, server, "flushall")
		do(t, server, "set", "first", "small keys are visited before the others are read")
		repeat(t, server, 15_000, func(i int) []any { return []any{"sadd", "before", fmt.Sprint("m", i)} })
		do(t, server, "copy", "before", "during")
		o, err := tryScan(t, server.URL(), quickly, func(seen int) {
			args := []any{change, []string{"before", "during", "other"}[seen], "absent"}
			do(t, server, args...)
		})
		must(t, err)
		if key, found := o.keys["before"]; found != (change == "set") || key.Bytes > 100 || o.keys["during"].Bytes > 2000 && change == "del" {
			t.Errorf("after %s: got %+v", change, o.keys)
		}
	}
}

func TestScanRepeatsCountOnce(t *testing.T) {
	slow(t)
	server := testserver.Start(t, "redis-7.2", "", "--hz", "500")
	sources, err := Open(t.Context(), server.URL(), quickly)
	must(t, err)
	l := sources[0].node.connect(t.Context(), 0)
	defer l.close()

	// A table that shrinks mid-scan repeats names, unless the cursor stopped at a
	// round number, so each try takes another count. The same cursor without the
	// feed shows when.
	for count, repeated := int64(80), false; !repeated; count++ {
		if count == 130 {
			t.Fatal("the server never repeated a name")
		}
		do(t, server, "flushall")
		addStrings(t, server, 4000)
		var cursor uint64
		next, raw, fed := scanFeed(l), map[string]int{}, map[string]int{}
		step := func() {
			var names []string
			names, cursor = server.Scan(t.Context(), cursor, "", count).Val()
			kept, _, err := next(t.Context(), int(count))
			must(t, err)
			for _, name := range names {
				raw[name]++
				repeated = repeated || raw[name] > 1
			}
			for _, name := range kept {
				if fed[name]++; fed[name] > 1 {
					t.Fatalf("%s came twice", name)
				}
			}
		}
		step()
		repeat(t, server, 4000, func(i int) []any {
			if name := fmt.Sprint("key:", i); raw[name] == 0 && i >= 20 {
				return []any{"del", name}
			}
			return []any{"ping"}
		})
		testserver.Await(t, "the table to shrink", func() bool {
			stats := fmt.Sprint(server.Do(t.Context(), "memory", "stats").Val())
			_, table, _ := strings.Cut(stats, "overhead.hashtable.main ")
			return number(strings.Fields(table)[0]) < 10_000
		})
		for cursor != 0 {
			step()
		}
		if len(fed) != len(raw) {
			t.Fatalf("got %d names, want %d", len(fed), len(raw))
		}
	}
}

func TestALostServerIsAnError(t *testing.T) {
	slow(t)
	const release = "redis-7.2"
	faults := map[string]func(t *testing.T, node *testserver.Node){
		"connection refused": func(_ *testing.T, node *testserver.Node) { node.Stop() },
		"no answer in 2s":    func(t *testing.T, node *testserver.Node) { do(t, node, "client", "pause", 600_000, "all") },
		"another server": func(t *testing.T, node *testserver.Node) {
			node.Stop()
			testserver.Start(t, release, "", "--port", fmt.Sprint(node.Port))
		},
	}
	for want, fault := range faults {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			node := testserver.StartNode(t, release, "")
			addStrings(t, node, 500)
			_, err := tryScan(t, node.URL(), Options{Timeout: 2 * time.Second}, func(seen int) {
				if seen == 0 {
					fault(t, node)
				}
			})
			wantError(t, err, want)
		})
	}
}

func TestSampleDrawsDistinctKeysFromEachDatabase(t *testing.T) {
	t.Parallel()
	server := testserver.Start(t, "redis-7.2", "")
	addStrings(t, server, 1000)
	do(t, server, "swapdb", 0, 1)
	addStrings(t, server, 3000)
	sources, err := Open(t.Context(), server.URL(), quickly)
	must(t, err)
	sources[0].Sample(0.1)
	o := outcome{keys: map[string]priced{}}
	must(t, sources[0].Read(t.Context(), []keyspace.Visitor{o.visitor(t, sources[0], nil)}))
	var inDatabase [2]int
	for _, key := range o.keys {
		inDatabase[key.DB]++
	}
	if population := sources[0].Origin().Population; inDatabase != [2]int{300, 100} || population != 4000 {
		t.Errorf("drew %v of %d keys", inDatabase, population)
	}
}

func TestLongStringsGiveTheirHead(t *testing.T) {
	t.Parallel()
	server := testserver.Start(t, "redis-7.2", "")
	value := strings.Repeat("0123456789", 10_000)
	for _, length := range []int{30, 5000, len(value)} {
		must(t, server.Set(t.Context(), "text", value[:length], redis.KeepTTL).Err())
		sources, err := Open(t.Context(), server.URL(), quickly)
		must(t, err)
		var heads []string
		must(t, sources[0].Lookup(t.Context(), []byte("text"), keyspace.VisitorFunc(func(r *keyspace.Record) error {
			for _, limit := range []int{10, 1 << 20} {
				head, err := r.Value.Head(limit)
				must(t, err)
				heads = append(heads, string(head))
			}
			return nil
		})))
		if !slices.Equal(heads, []string{value[:10], value[:min(length, keyspace.MaxHead)]}) {
			t.Errorf("a string of %d bytes gave the wrong heads", length)
		}
	}
}

func TestOnlyUnknownModulesAreStrange(t *testing.T) {
	const bundled = "# Modules\r\nmodule:name=ReJSON,ver=80000\r\nmodule:name=vectorset,ver=1\r\n"
	if listsStrangeModules(bundled) || !listsStrangeModules(bundled+"module:name=graph,ver=1\r\n") {
		t.Error("a module was misjudged")
	}
}
