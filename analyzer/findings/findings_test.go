package findings_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/internal/redact"
	"github.com/rdbcost/rdbcost/keyspace"
)

// example is a keyspace with one finding, or with none.
type example struct {
	name string
	shard
	want, says string
	// silencer is a threshold under which the finding must go.
	silencer string
}

func fires(want string, s shard, says, silencer string) example {
	return example{want + ": " + says, s, want, says, silencer}
}

func quiet(name string, s shard) example { return example{name: name, shard: s} }

var examples = sync.OnceValue(func() []example {
	return slices.Concat(sizeExamples(), encodingExamples(), expiryExamples(), useExamples(), serverExamples())
})

func sizeExamples() []example {
	long := "query:" + strings.Repeat("a", 125) + ":*"
	return []example{
		fires("warning big-string", shardOf(keys(1, "page", sized(10<<10+1))), "page is a string of 10.0 KiB", "big-string=11kb"),
		fires("critical big-string", shardOf(keys(5, "page:*", sized(20<<10)), keys(1, "page:7", sized(1<<20+1))), "The longest is page:7", ""),
		fires("warning big-string", shardOf(keys(1, "page", sized(1<<20))), "1.00 MiB", ""),
		quiet("a string at the limit", shardOf(keys(9, "page:*", sized(10<<10)))),
		fires("warning big-collection", shardOf(keys(1, "board", table(10_001, 8))), "board has 10,001 elements", "big-elements=10001"),
		fires("warning big-collection", shardOf(keys(2, "blob:*", table(3, 2<<20))), "2 keys in blob:* hold over 5.00 MiB each", "big-bytes=1gb"),
		quiet("a collection at the limit", shardOf(keys(1, "board", table(10_000, 8)))),
		fires("info tiny-keys", shardOf(keys(100_000, "img:*")), "img:* has 100,000 keys with values of 10 B", "tiny-keys=100001"),
		quiet("many keys that are mostly data", shardOf(keys(100_000, "img:*", sized(200)))),
		fires("info long-names", shardOf(keys(600, long)), "The longest has 135 B", "long-name=135"),
		quiet("a few long names", shardOf(keys(20, long))),
		fires("warning stream-pending", shardOf(keys(1, "events", stream(1001))), "events has 1,001 entries", "pending-entries=1001"),
		quiet("a short pending list", shardOf(keys(1, "events", stream(1000)))),
	}
}

func encodingExamples() []example {
	set := func(encoding keyspace.Encoding, n int) trait { return collection(keyspace.Set, encoding, n, 0) }
	return []example{
		fires("warning encoding-upgrade", shardOf(keys(9, "cart:*", table(513, 8))), "hash-max-listpack-entries (512), at up to 513", "min-waste=1mb"),
		fires("warning encoding-upgrade", shardOf(keys(200, "cart:*", table(20, 65))), "hash-max-listpack-value (64), at up to 65", "over-value=0%"),
		fires("warning encoding-upgrade", shardOf(keys(20, "ids:*", set(keyspace.Hashtable, 520))), "set-max-intset-entries (512)", "over-entries=1%"),
		fires("warning encoding-upgrade", shardOf(keys(20, "rank:*", collection(keyspace.ZSet, keyspace.Skiplist, 129, 8))), "zset-max-listpack-entries", ""),
		quiet("far over a limit", shardOf(keys(9, "cart:*", table(2000, 8)), keys(200, "doc:*", table(20, 500)))),
		quiet("just over one limit and far over the other", shardOf(keys(9, "cart:*", table(513, 500)))),
		quiet("an upgrade that costs little", shardOf(keys(1, "cart:*", table(513, 8)))),
		quiet("tables within the limits", shardOf(keys(200, "cart:*", table(20, 8)), keys(50, "ids:*", set(keyspace.Hashtable, 130)))),
		fires("info encoding-near-limit", shardOf(keys(9, "cart:*", packed(512))), "close to hash-max-listpack-entries (512)", "min-waste=1mb"),
		fires("info encoding-near-limit", shardOf(keys(20, "ids:*", set(keyspace.Intset, 470))), "set-max-intset-entries", "near-entries=95%"),
		quiet("well under a limit", shardOf(keys(90, "cart:*", packed(460)), keys(90, "ids:*", set(keyspace.Intset, 128)))),
		quiet("a limit that was evidently raised", shardOf(keys(9, "cart:*", packed(512)), keys(1, "config", packed(900)))),
	}
}

func expiryExamples() []example {
	spread := ttl(hour, day)
	return []example{
		fires("warning expiry-spike", shardOf(keys(1000, "price:*", ttl(5*hour, 1))),
			"1,000 keys holding 93.8 KiB expire in the same second, 5 hours after the data was taken (2027-01-15 13:00:00 UTC). Keys of price:*", "spike-keys=1001"),
		fires("warning expiry-spike", shardOf(keys(6000, "price:*", ttl(hour, 3))), "6,000 keys holding 562 KiB expire within 3 seconds", ""),
		quiet("TTLs with jitter", shardOf(keys(20_000, "price:*", spread))),
		quiet("a steady flow", shardOf(keys(66_000, "price:*", ttl(hour, 60)))),
		fires("warning expired-held", shardOf(keys(1000, "old:*", ttl(-hour, 600)), keys(1000, "new:*", spread)), "50% of the keys with a TTL", "expired-share=51%"),
		quiet("a few expired keys", shardOf(keys(1000, "old:*", ttl(-hour, 1)), keys(9000, "new:*", spread))),
		fires("warning missing-ttl", shardOf(keys(100, "session:1*", spread), keys(10, "session:2*")), "10 keys without a TTL", "stray-keys=11"),
		fires("warning missing-ttl", shardOf(keys(100, "session:1*", spread), keys(100, "session:2*")), "though 100 have one", "ttl-share=90%"),
		quiet("a family that mostly has no TTL", shardOf(keys(20, "user:1*", spread), keys(100, "user:2*"))),
		fires("warning lock-without-ttl", shardOf(keys(1, "lock:job:1"), keys(50, "lock:job:2*", spread)), "has 1 key without a TTL", ""),
		fires("warning lock-without-ttl", shardOf(keys(3, "order:*:mutex")), "order:*:mutex looks like a lock", ""),
		fires("warning lock-without-ttl", shardOf(keys(3, "payLock:*")), "payLock:*", ""),
		quiet("locks with a TTL", shardOf(keys(50, "lock:job:*", spread))),
		quiet("words that hold lock", shardOf(keys(9, "block:*"), keys(9, "clock:*"), keys(9, "user:*:locked"), keys(9, "LOCKER:*"))),
		quiet("data about locks", shardOf(keys(9, "lock:history:*", sized(2000)))),
	}
}

func useExamples() []example {
	tagged := shardOf(keys(1000, "{tenant}:*"), keys(4000, "user:{*}"))
	clustered := tagged
	clustered.origin.Cluster = true
	return []example{
		fires("warning empty-values", shardOf(keys(500, "user:1*", text("null")), keys(500, "user:2*", text(""))), "1,000 of them never expire", "empty-keys=1001"),
		fires("info empty-values", shardOf(keys(1000, "user:*", text("N;"), ttl(60, 600))), "100% of the family", ""),
		quiet("short values", shardOf(keys(2000, "flag:*", text("yes")), keys(2000, "count:*", text("0")))),
		quiet("a few cached misses", shardOf(keys(1000, "user:1*", text("null")), keys(9500, "user:2*"))),
		fires("info hot-key", shardOf(keys(50, "item:1*", counter(5)), keys(1, "item:7", counter(200))), "item:7 is hot: its LFU counter is 200", "hot-counter=201"),
		fires("info hot-family", shardOf(keys(50, "item:*", counter(100))), "50 keys in item:*, 100% of the family", "hot-counter=101"),
		fires("warning hot-key-expiring, info hot-key", shardOf(keys(1, "home", counter(200), ttl(30, 1))), "home is hot and expires within 5 minutes", ""),
		fires("info hot-key", shardOf(keys(1, "home", counter(200), ttl(hour, 1))), "home is hot", ""),
		quiet("warm keys about to expire", shardOf(keys(50, "item:*", counter(99), ttl(30, 1)))),
		quiet("the counter of a shared integer", shardOf(keys(50, "flag:*", text("1"), counter(255)))),
		fires("info cold-data", shardOf(keys(1000, "report:*", idle(30*day))), "1,000 keys in report:* for 30 days or more", "cold-idle=31d"),
		fires("info cold-data", shardOf(keys(1000, "old:*", idle(90*day)), keys(1000, "new:*", idle(5))), "old:*", "min-share=60%"),
		quiet("keys in use", shardOf(keys(1000, "report:*", idle(29*day)))),
		fires("warning hash-tag-skew", clustered, "The hash tag {tenant} puts 1,000 keys", "tag-share=25%"),
		fires("info hash-tag-skew", tagged, "would, in a cluster,", ""),
		quiet("fine tags", shardOf(keys(5000, "user:{*}:a"), keys(5000, "user:{*}:b"))),
	}
}

func serverExamples() []example {
	lasting, expiring := shardOf(keys(100, "user:*")), shardOf(keys(100, "page:*", ttl(hour, day)))
	process := func(active, resident, rss, peak int) shard {
		const allocated = 101
		return lasting.informed(fmt.Sprintf("mem_allocator:jemalloc-5.3.0 used_memory:%d allocator_allocated:%d allocator_active:%d allocator_resident:%d "+
			"used_memory_rss:%d used_memory_peak:%d allocator_frag_bytes:%d", 100<<20, allocated<<20, active<<20, resident<<20, rss<<20, peak<<20, (active-allocated)<<20))
	}
	return []example{
		fires("warning no-maxmemory", lasting.informed("used_memory:900 maxmemory:0 maxmemory_policy:noeviction"), "has no maxmemory", ""),
		quiet("an unknown limit", lasting.informed("used_memory:900")),
		fires("warning noeviction-near-limit", lasting.informed("used_memory:800 maxmemory:1000 maxmemory_policy:noeviction"), "uses 80%", "near-limit=81%"),
		fires("critical noeviction-near-limit", lasting.informed("used_memory:950 maxmemory:1000 maxmemory_policy:noeviction"), "uses 95%", ""),
		quiet("buffers that do not count", lasting.informed("used_memory:900 mem_not_counted_for_evict:200 maxmemory:1000 maxmemory_policy:noeviction")),
		quiet("a full cache", lasting.informed("used_memory:999 maxmemory:1000 maxmemory_policy:allkeys-lru")),
		fires("warning little-to-evict", lasting.informed("used_memory:500 maxmemory:1000 maxmemory_policy:volatile-lru"), "volatile-lru may evict only the 0%", "evictable-share=0%"),
		fires("critical little-to-evict", lasting.informed("used_memory:900 maxmemory:1000 maxmemory_policy:volatile-ttl"), "uses 90%", ""),
		quiet("plenty to evict", expiring.informed("used_memory:999 maxmemory:1000 maxmemory_policy:volatile-lru")),
		fires("warning fragmentation", process(300, 305, 310, 400), "a ratio of 3.10", "fragmented-bytes=1gb"),
		fires("warning fragmentation", process(150, 152, 155, 400), "a ratio of 1.55", "fragmented-share=60%"),
		quiet("some holes", process(140, 145, 150, 400)),
		fires("info old-peak", process(105, 380, 385, 400), "it once used 400 MiB", ""),
		quiet("memory outside the allocator", process(105, 110, 385, 400)),
		quiet("a nearly empty server", lasting.informed("used_memory:900000 used_memory_rss:8000000 used_memory_peak:900000 mem_allocator:libc")),
		fires("critical swapping", process(105, 110, 60, 100), "40.0 MiB is not in RAM", "fragmented-bytes=50mb"),
		quiet("a little under 1", process(105, 110, 98, 100)),
	}
}

func TestEachFindingFiresOnlyWhereItShould(t *testing.T) {
	for _, e := range examples() {
		t.Run(e.name, func(t *testing.T) {
			if testing.Short() && len(e.keys) > 10_000 {
				t.Skip("too many keys for -short")
			}
			found := resultOf(t, e.shard).Findings
			if got := verdicts(found); got != e.want {
				t.Fatalf("found %q, want %q: %v", got, e.want, found)
			}
			if e.want != "" && (!strings.Contains(found[0].Message.String(), e.says) || len(found[0].Remedy) == 0) {
				t.Errorf("says %q, with the remedy %q", found[0].Message, found[0].Remedy)
			}
			name, value, given := strings.Cut(e.silencer, "=")
			if !given {
				return
			}
			var settings analyzer.Settings
			if err := settings.Findings.Set(name, value); err != nil {
				t.Fatal(err)
			}
			if found := summary(t, scan(t, settings, e.shard)).Findings; len(found) > 0 {
				t.Errorf("under %s, found %v", e.silencer, found)
			}
		})
	}
}

func TestTheManualHasEveryFindingAndThreshold(t *testing.T) {
	manual, err := os.ReadFile("../../docs/findings.md")
	if err != nil {
		t.Fatal(err)
	}
	names := findings.ThresholdNames()
	for _, e := range examples() {
		if words := strings.Fields(e.want); len(words) == 2 {
			names = append(names, words[1])
		}
	}
	for _, name := range names {
		if !bytes.Contains(manual, []byte("| `"+name+"` |")) {
			t.Errorf("no row for %s", name)
		}
	}
}

// troubled has a sign of most kinds, and more TTLs than the calendar draws.
func troubled() []keyspace.Record {
	return slices.Concat(
		keys(9, "page:*", sized(20<<10), counter(150), ttl(30, 5)), keys(9, "cart:*", table(513, 8)), keys(9, "box:*", packed(500)),
		keys(7000, "session:*", ttl(60, 7*day), idle(40*day)), keys(3000, "price:*", text("null"), ttl(hour, 1)), keys(2, "log:*", stream(1500)),
	)
}

func TestOrderShardsAndSavingDoNotShow(t *testing.T) {
	asText := func(r *analyzer.Result) string {
		text, err := json.Marshal([]any{r.FindingsReport, &r.State.Findings})
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	all := troubled()
	whole := resultOf(t, shardOf(all))
	if len(whole.Findings) != 9 {
		t.Fatal("found", verdicts(whole.Findings))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2 {
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		var merged *analyzer.State
		for part := range slices.Chunk(all, len(all)/3+random.IntN(len(all)/2)) {
			saved, _ := json.Marshal(resultOf(t, shardOf(part)))
			state, err := analyzer.Load(bytes.NewReader(saved))
			if merged == nil {
				merged = state
			} else if err == nil {
				err = merged.Merge(state)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if got, want := asText(summary(t, merged)), asText(whole); got != want {
			t.Errorf("got %.3000s\nwant %.3000s", got, want)
		}
	}
}

func TestRedactionCoversFindings(t *testing.T) {
	state := scan(t, analyzer.Settings{}, shardOf(keys(3, "user:8675309*", sized(20<<10)), keys(2000, "{5550123}:*")))
	analyzer.Redact(redact.New("key"), state)
	result := summary(t, state)
	saved, _ := json.Marshal(result)
	if verdicts(result.Findings) != "warning big-string, info hash-tag-skew" {
		t.Errorf("found %v", result.Findings)
	}
	if leak := regexp.MustCompile(".{0,80}(8675309|5550123).{0,20}").Find(saved); leak != nil {
		t.Errorf("the report holds %s", leak)
	}
}

func TestASampleIsScaledAndMarked(t *testing.T) {
	sample := shardOf(keys(100, "price:*", text("null"), ttl(hour, 1)), keys(100, "user:*"))
	sample.origin.Live, sample.origin.Population = true, 20_000
	result := resultOf(t, sample)
	if got := verdicts(result.Findings); got != "warning expiry-spike, info empty-values" {
		t.Fatal("found", got)
	}
	for _, f := range result.Findings {
		if !f.Estimated || f.Evidence.Keys != 10_000 {
			t.Errorf("%+v", f)
		}
	}
	if message := result.Findings[1].Message.String(); !strings.HasPrefix(message, "~10,000 keys") {
		t.Error(message)
	}
}

func TestNotesSayWhatIsUnknown(t *testing.T) {
	timeless := shardOf(keys(2000, "price:*", ttl(hour, 1), counter(5)))
	timeless.origin.Time = 0
	for want, s := range map[string]shard{
		"neither LFU counters nor idle times": shardOf(keys(5, "user:*")),
		"5 keys with a shared small integer":  shardOf(keys(5, "user:*", text("7"), idle(3))),
		"Give the time with --now":            timeless,
	} {
		r := resultOf(t, s)
		if len(r.FindingNotes) != 1 || !strings.Contains(r.FindingNotes[0], want) || len(r.Findings) > 0 || (r.Expiry == nil) != (s.origin.Time == 0) {
			t.Errorf("want a note on %q alone, got %+v", want, r.FindingsReport)
		}
	}
}

func TestThresholdsRefuseWhatTheyCannotRead(t *testing.T) {
	for pair, want := range map[string]string{
		"big-strings=1kb": "unknown threshold", "big-string=big": "not a size", "spike-keys=1.5": "not a whole number",
		"tag-share=0.1": "not a share", "tag-share=NaN%": "not a share", "cold-idle=30": "not a length of time",
		"cold-idle=-1h": "out of range", "cold-idle=1e30d": "out of range", "spike-keys=-1": "out of range",
	} {
		name, value, _ := strings.Cut(pair, "=")
		if err := new(findings.Options).Set(name, value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pair, err, want)
		}
	}
	var options findings.Options
	if err := options.Set(" Big-String ", "10 KiB"); err != nil || options != (findings.Options{}) {
		t.Errorf("spelling out a default gives %v, %v", options, err)
	}
}
