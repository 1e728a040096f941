package findings_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/livescan"
	"github.com/rdbcost/rdbcost/rdbparse"
)

type server struct {
	*testserver.Server
	t *testing.T
}

// onServers runs a test on each layout of memory.
func onServers(t *testing.T, test func(t *testing.T, start func(dump string, args ...string) server)) {
	if testing.Short() {
		t.Skip("starts servers")
	}
	for _, release := range []string{"redis-7.2", "redis-8.8", "valkey-9.1"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			test(t, func(dump string, args ...string) server {
				return server{testserver.Start(t, release, dump, append(args, "--latency-tracking", "no")...), t}
			})
		})
	}
}

func (s server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// each runs Lua statements for every i from 1 to n, in which r calls the server.
func (s server) each(n int, statements string) {
	s.t.Helper()
	s.must(s.Eval(s.t.Context(), fmt.Sprintf("local r = redis.call for i = 1, %d do %s end return 0", n, statements), nil).Err())
}

// info waits until the server's periodic sample of its RSS is up to date.
func (s server) info() (fields map[string]string) {
	s.t.Helper()
	s.await("a fresh sample", func() bool {
		text, err := s.Info(s.t.Context()).Result()
		s.must(err)
		fields, err = livescan.ParseInfo(strings.NewReader(text))
		s.must(err)
		sampled := number(fields["used_memory_rss"]) - number(fields["mem_fragmentation_bytes"])
		return math.Abs(sampled-number(fields["used_memory"])) < 1<<19
	})
	return fields
}

func (s server) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("gave up waiting for", what)
		}
	}
}

func number(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64)
	return n
}

type informedDump struct {
	*rdbparse.Reader
	info map[string]string
}

func (d informedDump) Origin() keyspace.Origin {
	return livescan.WithSavedInfo(d.Reader.Origin(), d.info)
}

// dumped scans the server's dump beside its INFO.
func (s server) dumped() (result *analyzer.Result, path string) {
	s.t.Helper()
	info, path := s.info(), filepath.Join(s.t.TempDir(), "dump.rdb")
	s.must(s.SaveAs(path))
	file, err := os.Open(path)
	s.must(err)
	defer file.Close()
	reader, err := rdbparse.NewReader(file)
	s.must(err)
	return resultOf(s.t, informedDump{reader, info}), path
}

func (s server) live() *analyzer.Result {
	s.t.Helper()
	sources, err := livescan.Open(s.t.Context(), s.URL(), livescan.Options{Rate: livescan.Unlimited})
	s.must(err)
	return resultOf(s.t, sources[0])
}

func (s server) wantFindings(want ...string) {
	s.t.Helper()
	dumped, _ := s.dumped()
	for kind, result := range map[string]*analyzer.Result{"dump": dumped, "live": s.live()} {
		got := verdicts(result.Findings)
		for _, verdict := range want {
			if !strings.Contains(got, verdict) {
				s.t.Errorf("%s: no %s in %q", kind, verdict, got)
			}
		}
		if len(result.Findings) != len(want) {
			s.t.Errorf("%s: found %q, want %q", kind, got, want)
		}
	}
}

func TestARealServerFallsIll(t *testing.T) {
	onServers(t, func(t *testing.T, start func(string, ...string) server) {
		s := start("", "--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lfu")
		s.each(3000, `r('SET', 'session:'..i, string.rep('s', 200), 'EX', 3600 + i * 7) r('HSET', 'user:'..i, 'name', 'n'..i, 'age', i)`)
		s.each(100, `r('ZADD', 'top', i, 'm'..i) r('RPUSH', 'queue', i) r('XADD', 'log', '*', 'a', i) r('SET', 'lock:job:'..i, 'x', 'EX', 600 + i)`)
		s.wantFindings()

		s.each(1200, fmt.Sprintf(`r('SET', 'price:'..i, 'null', 'EXAT', %d) r('XADD', 'log', '*', 'a', i)`, time.Now().Unix()+hour))
		s.each(10_001, `r('SADD', 'everyone', 'u'..i)`)
		s.each(20, `r('PERSIST', 'session:'..i) r('PERSIST', 'lock:job:'..i) for f = 1, 500 do r('HSET', 'box:'..i, f, f) end`)
		s.each(1, `r('SET', 'page', string.rep('x', 2^21)) r('XGROUP', 'CREATE', 'log', 'g', 0) r('XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', 'log', '>')`)
		s.must(s.Do(t.Context(), "RESTORE", "home", 290_000, s.Dump(t.Context(), "session:1").Val(), "FREQ", 250).Err())
		s.must(s.ConfigSet(t.Context(), "maxmemory", "0").Err())
		s.wantFindings("critical big-string", "warning big-collection", "warning expiry-spike", "info empty-values", "warning missing-ttl",
			"warning lock-without-ttl", "info encoding-near-limit", "warning stream-pending", "info hot-key", "warning hot-key-expiring", "warning no-maxmemory")
	})
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	t.Logf("%s: %.0f against %.0f, %+.1f%%", what, got, want, 100*(got/want-1))
	if math.Abs(got-want) > tolerance*want {
		t.Errorf("%s is off by more than %.0f%%", what, 100*tolerance)
	}
}

func TestAnUpgradeCostsWhatWasSaid(t *testing.T) {
	onServers(t, func(t *testing.T, start func(string, ...string) server) {
		s := start("", "--maxmemory", "1gb")
		s.each(200, `for f = 1, 512 do r('HSET', 'cart:'..i, 'sku:'..f, 'v'..f) end`)
		before, packedDump := s.dumped()
		s.each(200, `r('HSET', 'cart:'..i, 'last', 1) r('HDEL', 'cart:'..i, 'last')`)
		_, convertedDump := s.dumped()
		s.each(200, `r('HSET', 'cart:'..i, 'last', 1)`)
		after, upgradedDump := s.dumped()
		if got := verdicts(append(before.Findings, after.Findings...)); got != "info encoding-near-limit, warning encoding-upgrade" {
			t.Fatal("found", got)
		}
		used := func(dump, limit string) float64 {
			return number(start(dump, "--hash-max-listpack-entries", limit).info()["used_memory"])
		}
		wantNear(t, "the forecast", float64(before.Findings[0].Evidence.Waste), used(convertedDump, "511")-used(packedDump, "512"), 0.03)
		wantNear(t, "the cost", float64(after.Findings[0].Evidence.Waste), used(upgradedDump, "512")-used(upgradedDump, "513"), 0.03)
	})
}

// wantVerdict also checks that the walk is unbroken, ends at RSS and explains used_memory.
func wantVerdict(t *testing.T, result *analyzer.Result, want findings.Verdict) {
	t.Helper()
	f := result.Fragmentation
	if f.Processes[0].Verdict != want {
		t.Fatalf("want %s: %+v", want, f)
	}
	var total int64
	for _, step := range f.Walk {
		if total += step.Bytes; total != step.Total || step.Name == analyzer.StepOther && max(step.Bytes, -step.Bytes) > 2<<20 {
			t.Errorf("at %s: %+v", step.Name, f.Walk)
		}
	}
	if total != f.Processes[0].RSS {
		t.Errorf("the walk ends at %d: %+v", total, f.Processes)
	}
}

func TestARealServerFragments(t *testing.T) {
	onServers(t, func(t *testing.T, start func(string, ...string) server) {
		const fill, n = `r('SET', 'item:'..i, string.rep('x', 900))`, 100_000
		s := start("", "--maxmemory", "1gb", "--hz", "100")
		s.each(1, fill)
		wantVerdict(t, s.live(), findings.Small)
		s.each(n, fill)
		result, _ := s.dumped()
		wantVerdict(t, result, findings.Healthy)

		s.each(n, `if i % 5 > 0 then r('DEL', 'item:'..i) end`)
		result, dump := s.dumped()
		wantVerdict(t, result, findings.Fragmented)
		wantVerdict(t, s.live(), findings.Fragmented)
		if got := verdicts(result.Findings); got != "warning fragmentation" || !strings.Contains(result.Findings[0].Remedy.String(), "activedefrag") {
			t.Fatalf("found %v", result.Findings)
		}
		rss := float64(result.Fragmentation.Processes[0].RSS)
		wantNear(t, "what a restart returns", float64(result.Findings[0].Evidence.Waste), rss-number(start(dump).info()["used_memory_rss"]), 0.15)

		// Purging keeps pages that were free anyway out of the comparison.
		purged := func() float64 {
			s.must(s.Do(t.Context(), "MEMORY", "PURGE").Err())
			time.Sleep(200 * time.Millisecond) // for the server's next sample
			return number(s.info()["used_memory_rss"])
		}
		rss, movable := purged(), number(s.info()["allocator_frag_bytes"])
		s.must(s.Do(t.Context(), "CONFIG", "SET", "activedefrag", "yes", "active-defrag-ignore-bytes", "1mb",
			"active-defrag-cycle-min", 75, "active-defrag-cycle-max", 75).Err())
		s.await("defragmentation to end", func() bool {
			info := s.info()
			return number(info["active_defrag_hits"]) > 0 && info["active_defrag_running"] == "0"
		})
		wantNear(t, "what activedefrag returns", movable, rss-purged(), 0.15)
	})
}

func TestAnOldPeakIsNotFragmentation(t *testing.T) {
	onServers(t, func(t *testing.T, start func(string, ...string) server) {
		// Without its thread, jemalloc keeps free pages for as long as the server is idle.
		s := start("", "--maxmemory", "1gb", "--jemalloc-bg-thread", "no")
		s.each(20_000, `r('SET', 'item:'..i, string.rep('x', 4000))`)
		s.each(20_000, `if i > 1000 then r('DEL', 'item:'..i) end`)
		result, _ := s.dumped()
		wantVerdict(t, result, findings.OldPeak)
	})
}
