package cmd

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/internal/rdbtest"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
)

// scanned is the part of a saved report that these tests look at.
type scanned struct {
	Total    struct{ Keys, Bytes int64 }
	Families []scannedFamily
}

type scannedFamily struct {
	Pattern     string
	Keys, Bytes int64
}

func (s scanned) family(pattern string) scannedFamily {
	at := slices.IndexFunc(s.Families, func(f scannedFamily) bool { return f.Pattern == pattern })
	return append([]scannedFamily{{}}, s.Families...)[at+1]
}

func scanOf(t *testing.T, stdin io.Reader, want exitCode, args ...string) (result scanned) {
	t.Helper()
	must(t, json.Unmarshal([]byte(runOn(t, stdin, want, append([]string{"scan", "--format", "json"}, args...)...)), &result))
	return result
}

// generated is a dump whose parts are made as it is read.
type generated struct {
	count, next int
	part        func(i int) []byte
	rest        []byte
}

func (g *generated) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(g.rest) == 0 {
			if g.next == g.count {
				return n, io.EOF
			}
			g.rest, g.next = g.part(g.next), g.next+1
		}
		copied := copy(p[n:], g.rest)
		n, g.rest = n+copied, g.rest[copied:]
	}
	return n, nil
}

func generatedDump(start string, count int, part func(i int) []byte) io.Reader {
	return io.MultiReader(strings.NewReader("REDIS0011"+start), &generated{count: count, part: part}, strings.NewReader(rdbtest.End))
}

func repeatedDump(start string, count int, part string) io.Reader {
	data := []byte(part)
	return generatedDump(start, count, func(int) []byte { return data })
}

// bytesAllocated counts all that work allocates on two cores, freed or not.
func bytesAllocated(work func()) uint64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestFlatMemory(t *testing.T) {
	skipIfShort(t, "reads a gigabyte")
	random, name := rand.New(rand.NewPCG(1, 2)), make([]byte, 0, 64)
	randomKey := func(int) []byte {
		name = append(name[:0], "\x00\x1dt:"...)
		for i := range 25 {
			if name = append(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"[random.IntN(62)]); i == 12 {
				name[len(name)-1] = ':'
			}
		}
		return append(name, ":x\x01v"...)
	}
	item := rdbtest.Lengths(2) + rdbtest.Compressed(rdbtest.Listpack(strings.Repeat("i", 84_000)))
	for _, c := range []struct {
		family      string
		keys, bytes int64
		dump        io.Reader
	}{
		{"string", 1, 400e6, repeatedDump(rdbtest.Key(0, "string", rdbtest.Lengths(400e6)), 400, strings.Repeat("s", 1e6))},
		{"hash", 1, 3e6 * 50, repeatedDump(rdbtest.Key(4, "hash", rdbtest.Lengths(3e6)), 3e6, rdbtest.Strings("field:1234567", "a value of some size"))},
		{"list", 1, 2000 * 84_000, repeatedDump(rdbtest.Key(18, "list", rdbtest.Lengths(2000)), 2000, item)},
		{"t:*:*:x", 2e6, 2e6 * 50, generatedDump("", 2e6, randomKey)},
	} {
		t.Run(c.family, func(t *testing.T) {
			var result scanned
			if size := bytesAllocated(func() { result = scanOf(t, c.dump, 0, "-") }); size > 80<<20 {
				t.Errorf("%d bytes were allocated", size)
			}
			if f := result.family(c.family); f.Keys != c.keys || f.Bytes < c.bytes {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func dumpOfNames(names []string) io.Reader {
	return generatedDump("", len(names), func(i int) []byte { return []byte(rdbtest.Key(0, names[i], rdbtest.Strings("v"))) })
}

func TestGluedIdsBesideUserNames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var names []string
	for i := range 3000 {
		syllables := strings.Fields("an bel cor da el fin gus hal ida jo kim lu mar ned")
		user := syllables[i%14] + syllables[i/14%14] + syllables[i/196%14] + syllables[i/2744]
		names = append(names, "user:"+user+":profile", fmt.Sprintf("cache_page_%016x%016x", random.Uint64(), random.Uint64()))
	}
	result := scanOf(t, dumpOfNames(names), 0, "-")
	if result.family("cache_page_*").Keys != 3000 || result.family("user:*:profile").Keys != 3000 {
		t.Errorf("got %+v", result.Families)
	}
}

func TestAwkwardNamesStayDistinct(t *testing.T) {
	names := []string{"", "a,b", `a"b`, "a\nb", "a\r\nb", `a\x0ab`, "\xff\xfe", "\xff", "\x00", "=1+1", "名前", "\x1b[2J", " a "}
	rows, err := csv.NewReader(strings.NewReader(runOn(t, dumpOfNames(names), 0, "keys", "-", "--quiet"))).ReadAll()
	must(t, err)
	for i, name := range names {
		row := rows[1+i]
		if string(keyspace.Unescape(row[1])) != name || row[2] != "string" {
			t.Errorf("%q became %q", name, row)
		}
		runOn(t, dumpOfNames(names), 0, "explain", "-", row[1])
	}
	if table := runOn(t, dumpOfNames(names), 0, "scan", "-", "--top", "0"); strings.ContainsAny(table, "\x1b\x00\r\ufffd") {
		t.Errorf("a name was printed raw:\n%q", table)
	}
}

func eachInputServer(t *testing.T, releases []string, test func(t *testing.T, release string)) {
	skipIfShort(t, "starts servers")
	for _, release := range releases {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			test(t, release)
		})
	}
}

// appendingServer has rewritten its append-only file with one key, and logged a second since.
func appendingServer(t *testing.T, release, preamble string) *testserver.Server {
	s, ctx := testserver.Start(t, release, "", "--appendfsync", "always", "--aof-use-rdb-preamble", preamble), t.Context()
	must(t, s.Set(ctx, "before", "v", 0).Err())
	must(t, s.ConfigSet(ctx, "appendonly", "yes").Err())
	testserver.Await(t, "the rewrite", func() bool {
		info := s.Info(ctx, "persistence").Val()
		return strings.Contains(info, "aof_rewrite_in_progress:0") && strings.Contains(info, "aof_rewrite_scheduled:0")
	})
	must(t, s.Set(ctx, "after", "v", 0).Err())
	return s
}

func TestAppendOnlyFile(t *testing.T) {
	eachInputServer(t, []string{"redis-6.2"}, func(t *testing.T, release string) {
		plain := filepath.Join(appendingServer(t, release, "no").Dir, "appendonly.aof")
		wantPhrase(t, runOn(t, nil, exitError, "scan", plain), "it is an append-only file of commands; get a full dump with BGSAVE")

		path := filepath.Join(appendingServer(t, release, "yes").Dir, "appendonly.aof")
		data, err := os.ReadFile(path)
		must(t, err)
		commands := len(data) - bytes.Index(data, []byte("*2\r\n$6\r\nSELECT"))
		message := runOn(t, nil, exitError, "scan", path)
		wantPhrase(t, message, strconv.Itoa(commands)+" B more follow the snapshot: this is an append-only file")
		wantPhrase(t, message, "get a full dump with BGSAVE")
		if keys := scanOf(t, nil, exitPartial, path, "--allow-partial").Total.Keys; keys != 1 {
			t.Errorf("%d keys come before the commands", keys)
		}
	})
}

func TestAppendOnlyFolder(t *testing.T) {
	eachInputServer(t, []string{"redis-7.2", "valkey-9.1"}, func(t *testing.T, release string) {
		dir := filepath.Join(appendingServer(t, release, "yes").Dir, "appendonlydir")
		for pattern, phrase := range map[string]string{
			"..":         "holds append-only files and no dump",
			".":          "is an append-only folder, whose base file lacks every write since the last rewrite",
			"*.manifest": "it is the manifest of an append-only folder",
			"*.incr.aof": "it is an append-only file of commands",
		} {
			paths, _ := filepath.Glob(filepath.Join(dir, pattern))
			wantPhrase(t, runOn(t, nil, exitError, "scan", paths[0]), phrase)
		}
		base, _ := filepath.Glob(filepath.Join(dir, "*.base.rdb"))
		wantPhrase(t, runOn(t, nil, 0, "scan", base[0]), "This is the base file of an append-only folder")
	})
}

// freedBy returns what a command takes off used_memory.
func freedBy(t *testing.T, s *testserver.Server, command ...any) int64 {
	before, err := s.UsedMemory()
	must(t, err)
	must(t, s.Do(t.Context(), command...).Err())
	after, err := s.UsedMemory()
	must(t, err)
	return before - after
}

func wantWithin(t *testing.T, percent, got, want int64) {
	t.Helper()
	if 100*max(got-want, want-got) > percent*want {
		t.Errorf("rdbcost says %d bytes, and the server frees %d", got, want)
	}
}

func TestStreamWithManyPendingEntries(t *testing.T) {
	eachInputServer(t, []string{"redis-7.2"}, func(t *testing.T, release string) {
		s := testserver.Start(t, release, "")
		must(t, s.Eval(t.Context(), `
			for i = 1, 20000 do redis.call('XADD', 's', 1700000000000 + 7 * i .. '-0', 'f', i) end
			redis.call('XGROUP', 'CREATE', 's', 'g', 0)
			return #redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', 's', '>')`, nil).Err())
		path := dumpOf(t, s)
		wantWithin(t, 3, scanOf(t, nil, 0, path).Total.Bytes, freedBy(t, testserver.Start(t, release, path), "DEL", "s"))
	})
}

func TestClusterDumpCountsItsSlotTables(t *testing.T) {
	eachInputServer(t, []string{"redis-7.4", "valkey-9.1"}, func(t *testing.T, release string) {
		alone := testserver.Start(t, release, "")
		must(t, alone.Eval(t.Context(), "for i = 1, 20000 do redis.call('SET', 'k:' .. i, 'v') end return 1", nil).Err())
		node := testserver.StartNode(t, release, dumpOf(t, alone), "--cluster-enabled", "yes").Server
		result := scanOf(t, nil, 0, dumpOf(t, node))
		wantWithin(t, 5, result.Total.Bytes, freedBy(t, node, "FLUSHALL", "SYNC"))
		if tables := result.family("[keyspace tables]"); 3*tables.Bytes < result.Total.Bytes {
			t.Errorf("the tables of some 12,000 slots take only %d bytes", tables.Bytes)
		}
	})
}

// Framing passes over the inside of a listpack, so the keys after this damage are within other workers' reach.
func TestPartialReportStopsAtTheDamage(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	const before = 30_000
	keys := strings.Repeat(rdbtest.Key(0, "key", rdbtest.Strings("value")), before)
	dump := rdbtest.Dump("REDIS0011", keys, rdbtest.Key(16, "odd", rdbtest.Strings(rdbtest.Listpack("field"))), strings.Repeat(keys, 10))
	if got := scanOf(t, bytes.NewReader(dump), exitPartial, "-", "--allow-partial").Total.Keys; got != before {
		t.Errorf("%d keys are reported, and %d come before the damage", got, before)
	}
}
