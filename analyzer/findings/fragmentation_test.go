package findings_test

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/livescan"
	"github.com/rdbcost/rdbcost/report"
)

func TestADumpAloneGivesRoundingAndNoRatio(t *testing.T) {
	s := shardOf(troubled())
	s.origin.UsedMemory = 9 << 20
	result := resultOf(t, s)
	f := result.Fragmentation
	if len(f.Walk)+len(f.Processes) > 0 || *f.Gap != 9<<20-result.Total.Bytes {
		t.Errorf("%+v", f)
	}
	for _, rows := range [][]analyzer.RoundingRow{f.SizeClasses, f.Families} {
		var lost int64
		for _, row := range rows {
			lost += row.Lost
		}
		if lost != f.Rounding || lost == 0 || !rows[len(rows)-1].Bracketed {
			t.Errorf("%+v do not add up to %d", rows, f.Rounding)
		}
	}
}

func TestTheWalkGoesAsFarAsIsKnown(t *testing.T) {
	const (
		used     = "used_memory:5000 used_memory_startup:100 mem_clients_normal:20 mem_replication_backlog:30 mem_aof_buffer:8 used_memory_scripts:4 "
		rss      = used + "used_memory_rss:9000 allocator_allocated:6000 allocator_active:7000 allocator_resident:8000 mem_allocator:"
		data     = "data structures rounding "
		toUsed   = "startup clients replication aof scripts other"
		toRSS    = toUsed + " allocator-caches holes retained process"
		jemalloc = rss + "jemalloc-5.3.0"
	)
	s := shardOf(keys(10, "user:*"))
	var filtered, retargeted analyzer.Settings
	filtered.Filter.Match, retargeted.Pricing.Target = []string{"user:1"}, "valkey-9.1"
	for _, c := range []struct {
		state *analyzer.State
		want  string
		end   int64
	}{
		{scan(t, analyzer.Settings{}, s.informed(jemalloc)), data + toRSS, 9000},
		{scan(t, analyzer.Settings{}, s.informed(jemalloc), s.informed(jemalloc)), data + toRSS, 18000},
		{scan(t, analyzer.Settings{}, s.informed(rss+"libc")), data + toUsed + " process", 9000},
		{scan(t, analyzer.Settings{}, s.informed(used)), data + toUsed, 5000},
		{scan(t, filtered, s.informed(jemalloc)), "keys " + toRSS, 9000},
		{scan(t, retargeted, s.informed(jemalloc)), "", 0},
		{scan(t, analyzer.Settings{}, s.informed(jemalloc), s), "", 0},
	} {
		var names []string
		var end int64
		for _, step := range summary(t, c.state).Fragmentation.Walk {
			names, end = append(names, string(step.Name)), end+step.Bytes
		}
		if got := strings.Join(names, " "); got != c.want || end != c.end {
			t.Errorf("walked %q to %d, want %q to %d", got, end, c.want, c.end)
		}
	}
}

func TestNoActiveDefragWhereThereIsNone(t *testing.T) {
	const fields = "used_memory:100000000 used_memory_rss:300000000 allocator_allocated:100000000 allocator_active:290000000 " +
		"allocator_resident:295000000 allocator_frag_bytes:190000000 mem_allocator:"
	libc, debian := shardOf(keys(1, "a")).informed(fields+"libc"), shardOf(keys(1, "a")).informed(fields+"jemalloc-5.3.0")
	debian.origin.Allocator = "jemalloc-q16"
	for _, s := range []shard{libc, debian} {
		found := resultOf(t, s).Findings
		if verdicts(found) != "warning fragmentation" || strings.Contains(found[0].Remedy.String(), "activedefrag") {
			t.Error(found)
		}
	}
}

// FuzzSavedInfo takes whatever ParseInfo accepts through to a report.
func FuzzSavedInfo(f *testing.F) {
	text, err := os.ReadFile("../../livescan/testdata/redis-8.8.info")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(text))
	f.Add("used_memory:0\nused_memory_rss:5\nmaxmemory:-1\nmaxmemory_policy:odd\n")
	f.Add("used_memory:1\nused_memory_rss:99999999999999999999\nmaxmemory:9223372036854775807\nmaxmemory_policy:volatile-lru\n")
	state := scan(f, analyzer.Settings{}, shardOf(keys(3, "user:*")))
	f.Fuzz(func(t *testing.T, text string) {
		info, err := livescan.ParseInfo(strings.NewReader(text))
		if err != nil {
			return
		}
		state.Shards[0].Origin = livescan.WithSavedInfo(shardOf().origin, info)
		result := summary(t, state)
		if slices.ContainsFunc(result.Findings, func(f findings.Finding) bool { return f.Evidence.Limit < 0 || f.Evidence.Bytes < 0 }) {
			t.Error(result.Findings)
		}
		if _, err := json.Marshal(result.Fragmentation); err != nil {
			t.Error(err)
		}
		if err := (report.Terminal{Width: 80}).Write(io.Discard, report.Scan(result)); err != nil {
			t.Error(err)
		}
	})
}
