package cmd

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer/explain"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/report"
)

func TestExplainTakesNamesAsPrinted(t *testing.T) {
	dump := fileOfNames(t, append(slices.Clip(awkwardNames), "abcz", "long:\xff\xfe:name "))
	printed := map[string]string{`long:\x…fe:name\x20`: "long:\xff\xfe:name "}
	for i, row := range keyRows(t, 0, "csv", dump)[:len(awkwardNames)] {
		name := awkwardNames[i]
		printed[row["key"]], printed[report.Name(keyspace.Escape([]byte(name))).Text] = name, name
	}
	for text, name := range printed {
		if got := jsonOf[explain.Result](t, 0, "explain", "--", dump, text).Key; string(got) != name {
			t.Errorf("%q led to %q, want %q", text, got, name)
		}
	}
}

func TestExplainAccountsForEveryByteOfKeys(t *testing.T) {
	skipIfShort(t, "it reads the demo dump several times")
	for _, target := range []string{"--target=", "--target=valkey-9.1"} {
		seen := map[string]bool{}
		for _, row := range keyRows(t, 0, "csv", demoDump, target, "--db", "0", "--min-bytes", "90") {
			if kind := row["type"] + row["encoding"]; !seen[kind] {
				seen[kind] = true
				r := jsonOf[explain.Result](t, 0, "explain", demoDump, row["key"], target)
				var sum int64
				for _, a := range r.Allocations {
					sum += a.Rounded
				}
				if sum != r.Bytes || fmt.Sprint(r.Bytes) != row["bytes"] {
					t.Errorf("%s: allocations of %d bytes, a total of %d, and %s in keys", row["key"], sum, r.Bytes, row["bytes"])
				}
				if row["type"] != "string" && row["type"] != "stream" && fmt.Sprint(r.Largest[0].Bytes) != row["largest_element_bytes"] {
					t.Errorf("%s: the largest element has %d bytes, and %s in keys", row["key"], r.Largest[0].Bytes, row["largest_element_bytes"])
				}
			}
		}
		if len(seen) < 7 {
			t.Errorf("only %v were explained", seen)
		}
	}
}

// A key is filled to each limit that explain gives, and then by one more.
func TestExplainedLimitsAreTheServers(t *testing.T) {
	fills := []struct {
		name     string
		headroom int
		script   string
	}{
		{"string", 0, `redis.call('SET', KEYS[1], string.rep('x', n))`},
		{"hash-fields", 0, `for i = 1, n do redis.call('HSET', KEYS[1], 'f' .. i, 'v') end`},
		{"hash-value", 1, `redis.call('HSET', KEYS[1], 'f', string.rep('x', n))`},
		{"zset", 0, `for i = 1, n do redis.call('ZADD', KEYS[1], i, 'm' .. i) end`},
		{"intset", 0, `for i = 1, n do redis.call('SADD', KEYS[1], i) end`},
		{"list", 1, `redis.call('DEL', KEYS[1]) for i = 1, n do redis.call('RPUSH', KEYS[1], i) end`},
	}
	for _, release := range []string{"redis-7.2", "redis-8.8", "valkey-9.1"} {
		server := testserver.Start(t, release, "", "--list-max-listpack-size", "20")
		fill := func(name, script string, n int64) string {
			checked(server.Eval(t.Context(), "local n = tonumber(ARGV[1]) "+script+" return 1", []string{name}, n).Result())
			return server.ObjectEncoding(t.Context(), name).Val()
		}
		for _, f := range fills {
			fill(f.name, f.script, 1)
			r := jsonOf[explain.Result](t, 0, "explain", server.URL(), f.name)
			limit := r.Headroom[f.headroom].Limit
			at, past := fill(f.name, f.script, limit), fill(f.name, f.script, limit+1)
			if at != r.Encoding.String() || past != r.Alternatives[0].Encoding.String() {
				t.Errorf("%s, %s: %s at %d and %s past it, want %s and %s", release, f.name, at, limit, past, r.Encoding, r.Alternatives[0].Encoding)
			}
		}
	}
}

func TestExplainRanksElementsAcrossBatches(t *testing.T) {
	server := testserver.Start(t, "redis-7.2", "")
	items := slices.Repeat([]any{"short"}, 5000)
	items[4321], items[7], items[2000] = strings.Repeat("a", 100), "medium-one", "medium-two"
	checked(server.RPush(t.Context(), "list", items...).Result())
	dump := filepath.Join(t.TempDir(), "dump.rdb")
	checked(0, server.SaveAs(dump))
	for _, source := range []string{dump, server.URL()} {
		var got []string
		for _, e := range jsonOf[explain.Result](t, 0, "explain", source, "list", "--values", "--top", "4").Largest {
			got = append(got, fmt.Sprint(e.Position, e.Bytes, e.Value))
		}
		want := []string{"4321 100 &{" + strings.Repeat("a", 64) + " true}", "7 10 &{medium-one false}", "2000 10 &{medium-two false}", "0 5 &{short false}"}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %q", source, got)
		}
	}
}
