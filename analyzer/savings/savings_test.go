package savings_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/savings"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
)

func images(n int) []key { return strs("img:%d", n, sized(12)) }

func TestScheme(t *testing.T) {
	for name, c := range map[string]struct {
		keys []key
		want savings.Scheme
	}{
		"dense ids":                   {images(1000), savings.Div},
		"ids padded to one width":     {strs("img:%08d", 1000, sized(12)), savings.Div},
		"two spellings of one number": {append(images(1000), text("img:007", "v")), savings.CRC32},
		"one id far from the rest":    {append(images(1000), text("img:9223372036854775807", "v")), savings.CRC32},
		"an id past 63 bits":          {append(images(1000), text("img:9223372036854775808", "v")), savings.CRC32},
		"two numbers":                 {strs("img:%d:%[1]d", 1000, sized(12)), savings.CRC32},
	} {
		if got := best(t, project(onRedis("7.2.0", c.keys)), savings.HashPacking).Recipe.Scheme; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestBucketsStayWithinTheServersLimit(t *testing.T) {
	settings := analyzer.Settings{Pricing: costmodel.Options{Settings: map[string]string{"hash-max-listpack-entries": "30"}}}
	if got := best(t, reportOf(scan(settings, onRedis("7.2.0", images(1000)))), savings.HashPacking).Recipe.FieldsPerHash; got > 30 {
		t.Errorf("%d fields a hash", got)
	}
}

func TestKeysWithTTLsStayWhereFieldsHaveNone(t *testing.T) {
	keys := with(images(2000), func(i int, k *key) { k.ttl = int64(i % 2 * week) })
	if s := best(t, project(onRedis("7.2.0", keys)), savings.HashPacking); s.Keys != 1000 || !s.Recipe.SkipsExpiring || s.Recipe.FieldTTLs {
		t.Errorf("on 7.2: %+v", s)
	}
	if s := best(t, project(onRedis("7.4.0", keys)), savings.HashPacking); s.Keys != 2000 || s.Recipe.SkipsExpiring || !s.Recipe.FieldTTLs {
		t.Errorf("on 7.4: %+v", s)
	}
}

func TestNothingIsOfferedThatSavesNothing(t *testing.T) {
	r := seeded()
	noise := func(int) string { return string(series(4000, func(int) byte { return byte(r.Uint32()) })) }
	measuredOnly := func(_ int, k *key) { k.items = nil }
	for name, keys := range map[string][]key{
		"no keys":                         nil,
		"random bytes":                    strs("b:%d", 500, noise),
		"HyperLogLogs":                    strs("h:%d", 50, func(int) string { return "HYLL" + strings.Repeat("\x00", 12_300) }),
		"a hash of long values":           {hashOf("h", 5000, sized(100))},
		"a name within its size class":    with(strs("abcdefghijk:%080d", 1000, sized(12)), func(_ int, k *key) { k.ttl = week }),
		"keys that were only measured":    with(images(1000), measuredOnly),
		"keys idle for less than 30 days": with(strs("b:%d", 100, noise), func(_ int, k *key) { k.idle = 4 * week }),
	} {
		if report := project(onRedis("7.2.0", keys)); len(report.Savings) > 0 || report.Savings == nil {
			t.Errorf("%s: %+v", name, report.Savings)
		}
	}
}

func TestNewNamesAreNeverTaken(t *testing.T) {
	families := slices.Concat(images(200), strs("img_%d", 200, sized(12)), strs("user:%d:name", 200, sized(9)), strs("user:%d:email", 200, sized(9)),
		strs("long:list:of:words:%d", 200, sized(9)), []key{hashOf("prices", 600, sized(5))})
	settings := analyzer.Settings{Filter: analyzer.Filter{Regex: "^[^#]*$"}}
	r, stems := seeded(), []string{"img", "img2", "user", "user:name", "llow", "prices"}
	for range 25 {
		taken := series(1+r.IntN(8), func(i int) string { return fmt.Sprint(stems[r.IntN(len(stems))], strings.Repeat("#", 1+r.IntN(20)), i) })
		// They are left out by the filter, in another database of another shard.
		other := onRedis("7.2.0", series(len(taken), func(i int) key { return key{name: taken[i], items: []string{"v"}, db: 3} }))
		other.origin.Label = "other"
		var prefixes []string
		for _, s := range reportOf(scan(settings, onRedis("7.2.0", families), other)).Savings {
			if prefix := s.Recipe.BucketPrefix + s.Recipe.KeyPrefix; prefix != "" {
				prefixes = append(prefixes, prefix)
			}
		}
		if len(prefixes) < 7 {
			t.Fatalf("only %q", prefixes)
		}
		for i, prefix := range prefixes {
			if slices.ContainsFunc(slices.Concat(taken, prefixes[:i], prefixes[i+1:]), func(name string) bool { return strings.HasPrefix(name, prefix) }) {
				t.Fatalf("%s is taken, among %q", prefix, prefixes)
			}
		}
	}
}

func TestTheTotalTakesOneChangeForEachKey(t *testing.T) {
	report := project(onRedis("7.2.0", strs("customer:%d:first_name", 2000, sized(9)), strs("customer:%d:last_name", 2000, sized(9)),
		[]key{{name: "feed", typ: keyspace.ZSet, items: series(5000, sized(9))}}))
	var counted []savings.Kind
	var sum int64
	for _, s := range report.Savings {
		if s.InTotal {
			counted, sum = append(counted, s.Kind), sum+s.Bytes
		}
	}
	for _, kind := range []savings.Kind{savings.EntityHash, savings.ShorterNames, savings.SortedSetToList} {
		best(t, report, kind)
	}
	if !slices.Equal(counted, []savings.Kind{savings.HashPacking, savings.HashPacking}) {
		t.Errorf("counted %v", counted)
	}
	// Either alone halves the table of 4,096 buckets; both leave 32 or 64.
	if total := report.SavingsTotal.Bytes; total >= sum || total < sum-1024 {
		t.Errorf("a total of %d for a sum of %d", total, sum)
	}
}

func TestDatabasesDoNotShareBuckets(t *testing.T) {
	one := best(t, project(onRedis("7.2.0", images(5000))), savings.HashPacking)
	two := best(t, project(onRedis("7.2.0", images(5000), with(images(5000), func(_ int, k *key) { k.db = 1 }))), savings.HashPacking)
	if two.Bytes/10 != 2*one.Bytes/10 {
		t.Errorf("one database saves %d, and two like it %d", one.Bytes, two.Bytes)
	}
}

func TestASampleIsScaledAndMarked(t *testing.T) {
	whole := best(t, project(onRedis("7.2.0", images(20_000))), savings.HashPacking)
	r := seeded()
	sample := onRedis("7.2.0", slices.DeleteFunc(images(20_000), func(key) bool { return r.IntN(10) > 0 }))
	sample.origin.Population = 20_000
	got := best(t, project(sample), savings.HashPacking)
	if !got.Sampled || !strings.Contains(strings.Join(got.Costs, " "), "check that no name starts with img#") {
		t.Errorf("not marked: %+v", got)
	}
	judge(t, got.Bytes, whole.Bytes, false)
}

func varied(n int) []key {
	r := seeded()
	keys := slices.Concat(mixture(n), strs("page:%d", n/2, func(int) string { return document(r, 300<<r.IntN(3)) }),
		with(strs("old:%d", n, sized(20)), func(i int, k *key) { k.ttl, k.db = int64(i%3-1)*week, i%2 }))
	return slices.DeleteFunc(keys, func(k key) bool { return k.typ == keyspace.List })
}

func TestSavingsDoNotDependOnHowKeysAreRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	keys, r := varied(2000), seeded()
	first, second := onRedis("7.2.0", keys[:len(keys)/2]), onRedis("7.2.0", keys[len(keys)/2:])
	second.origin.Label = "second"
	settings := analyzer.Settings{Savings: savings.Options{Compare: true}}
	partsOf := func(state *analyzer.State) (parts []byte) {
		parts = must(json.Marshal(reportOf(state)))
		for _, p := range state.Patterns {
			parts = append(parts, must(json.Marshal(p.Tally.Savings))...)
		}
		return append(parts, must(json.Marshal(state.Savings))...)
	}
	want := partsOf(scan(settings, first, second))
	for _, cores := range []int{1, 6} {
		runtime.GOMAXPROCS(cores)
		for _, s := range []*shard{first, second} {
			r.Shuffle(len(s.keys), func(i, j int) { s.keys[i], s.keys[j] = s.keys[j], s.keys[i] })
		}
		merged := must(analyzer.Load(bytes.NewReader(saved(scan(settings, second)))))
		check(t, merged.Merge(must(analyzer.Load(bytes.NewReader(saved(scan(settings, first)))))))
		if !bytes.Equal(partsOf(merged), want) {
			t.Errorf("on %d cores, merged reports differ from one scan", cores)
		}
	}
}

func TestRedactionHidesIDsAndKeepsTheFigures(t *testing.T) {
	state := scan(analyzer.Settings{}, onRedis("7.2.0", varied(2000),
		series(100, func(i int) key { return text(fmt.Sprint("phone:", 447700900123+i*7919), "v") })))
	want := reportOf(state)
	secrets := []string{"447700900123", fmt.Sprint(state.Savings.Samples[0].Rank)}
	var tallies []*savings.Tally
	for _, p := range state.Patterns {
		tallies = append(tallies, &p.Tally.Savings)
		if hashes := p.Tally.Savings.Entities; len(hashes) > 1 {
			secrets = append(secrets, fmt.Sprint(hashes[len(hashes)-1]))
		}
	}
	holds := func(secret string) bool { return bytes.Contains(saved(state), []byte(secret)) }
	if len(secrets) < 3 || slices.ContainsFunc(secrets, func(secret string) bool { return !holds(secret) }) {
		t.Fatalf("not all of %q are there to be hidden", secrets)
	}
	state.Savings.Redact(tallies)
	if at := slices.IndexFunc(secrets, holds); at >= 0 {
		t.Errorf("the saved report holds %s", secrets[at])
	}
	if got := reportOf(must(analyzer.Load(bytes.NewReader(saved(state))))); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

// A saved report may be damaged in any figure: it is refused, or it is priced.
func TestDamagedFiguresAreRefusedOrHarmless(t *testing.T) {
	state := scan(analyzer.Settings{}, onRedis("7.2.0", images(100), strs("u:%d:a", 40, sized(70)), strs("u:%d:b", 40, func(int) string { return "7" }),
		with(strs("page:%d", 3, sized(300)), func(_ int, k *key) { k.ttl = week }), []key{hashOf("prices", 600, sized(5))}))
	saved(state)
	for _, p := range state.Patterns {
		tally := &p.Tally.Savings
		sound := must(json.Marshal(tally))
		for _, at := range regexp.MustCompile(`":\[?(\d+)`).FindAllSubmatchIndex(sound, -1) {
			for _, figure := range []string{"-1", "0", "1125899906842623", "9223372036854775807"} {
				*tally = savings.Tally{}
				damaged := slices.Concat(sound[:at[2]], []byte(figure), sound[at[3]:])
				if json.Unmarshal(damaged, tally) != nil || tally.Validate() != nil {
					continue
				}
				family := savings.Family{Pattern: "u:*:a", Tally: tally}
				sibling := savings.Family{Pattern: "u:*:b", Tally: tally}
				must(savings.Project(savings.Input{Server: must(state.Server()), State: &state.Savings, Weight: 1, Families: []savings.Family{family, sibling}}))
			}
		}
	}
	if (&savings.State{MostPacked: [4]int64{-1}}).Validate() == nil {
		t.Error("a negative count passes")
	}
}

func TestSuggestedCommandsAreInert(t *testing.T) {
	for _, prefix := range []string{"plain:", "a b:", "$(echo no):", "it's `echo no`!:", `"; echo no; "\:`, "#x:", "line\nbreak:", "\xff'$HOME:", "{tag}*~:"} {
		family := strings.ReplaceAll(keyspace.Escape([]byte(prefix)), "*", `\x2a`) + "*"
		keys := series(100, func(i int) key { return text(fmt.Sprint(prefix, "x-", i, "-", i), "v") })
		before := best(t, reportOf(scan(analyzer.Settings{Families: []string{family}}, onRedis("7.2.0", keys))), savings.HashPacking).Recipe.Before

		t.Run("shell", func(t *testing.T) {
			if _, err := exec.LookPath("sh"); err != nil {
				testserver.Missing(t, "sh")
			}
			words := must(exec.Command("sh", "-c", `printf '%s|' `+before).Output())
			if got := string(keyspace.Unescape(string(words))); got != "GET|"+prefix+"abc123|" {
				t.Errorf("%s gives %q", before, got)
			}
		})
		t.Run("redis-cli", func(t *testing.T) {
			server := start(t, "redis-7.2", "")
			check(t, server.Set(ctx, prefix+"abc123", "found", 0).Err())
			cli := exec.Command(testserver.Need(t, "redis-7.2", "cli"), "-s", server.Socket)
			cli.Stdin = strings.NewReader(before + "\n")
			if got := string(must(cli.Output())); got != "found\n" {
				t.Errorf("%s gives %q", before, got)
			}
		})
	}
}
