package analyzer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

// demoShard is a demo dump with a label.
type demoShard struct {
	*rdbparse.Reader
	label string
}

func (d demoShard) Origin() keyspace.Origin {
	origin := d.Reader.Origin()
	origin.Label = d.label
	return origin
}

func scanDemo(t testing.TB, settings analyzer.Settings, files ...string) *analyzer.State {
	t.Helper()
	var shards []analyzer.Opener
	for _, file := range files {
		shards = append(shards, func() (keyspace.Source, error) {
			dump, err := os.ReadFile("../testdata/" + file)
			if err != nil {
				return nil, err
			}
			reader, err := rdbparse.NewReader(bytes.NewReader(dump))
			return demoShard{reader, file}, err
		})
	}
	state, err := analyzer.Scan(t.Context(), shards, analyzer.ScanOptions{Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func resultOf(t testing.TB, state *analyzer.State, view analyzer.View) *analyzer.Result {
	t.Helper()
	result, err := analyzer.Summarize(state, view)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func savedText(t testing.TB, state *analyzer.State, view analyzer.View) []byte {
	t.Helper()
	text, err := json.Marshal(resultOf(t, state, view))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func reopened(t *testing.T, state *analyzer.State, view analyzer.View) *analyzer.State {
	t.Helper()
	loaded, err := analyzer.Load(bytes.NewReader(savedText(t, state, view)))
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func wantSameText(t *testing.T, what string, got, want []byte) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || got[i] != want[i] {
			from := max(i-150, 0)
			t.Fatalf("%s differs:\n got %.300s\nwant %.300s", what, got[from:], want[from:])
		}
	}
}

func randomSettings(r *rand.Rand) analyzer.Settings {
	filters := []analyzer.Filter{
		{}, {}, {Match: []string{"user:*", "cart:*"}}, {Types: []keyspace.Type{keyspace.Hash}}, {TTL: analyzer.TTLAny},
		{MinBytes: 500}, {DBs: []int{1}}, {Match: []string{"no such key"}},
	}
	targets := append(costmodel.Profiles(), "", "", "")
	return analyzer.Settings{
		Filter:   filters[r.IntN(len(filters))],
		Pricing:  costmodel.Options{Target: targets[r.IntN(len(targets))], Allocator: costmodel.Allocators()[r.IntN(3)]},
		Families: []string{"*:name", "c*"}[:r.IntN(3)],
	}
}

func TestEveryViewAddsUpToTheTotal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 24 {
		settings := randomSettings(r)
		view := analyzer.View{Top: r.IntN(8), Tree: true, Sort: []analyzer.Order{analyzer.ByBytes, analyzer.ByKeys}[r.IntN(2)]}
		result := resultOf(t, scanDemo(t, settings, "demo.rdb"), view)
		what := fmt.Sprintf("%+v %+v", settings, view)
		wantSum(t, what+" families", result.Families, func(f analyzer.Family) analyzer.Sum { return f.Sum }, result.Total)
		wantSum(t, what+" types", result.Types, func(f analyzer.TypeRow) analyzer.Sum { return f.Sum }, result.Total)
		wantSum(t, what+" databases", result.Databases, func(f analyzer.DatabaseRow) analyzer.Sum { return f.Sum }, result.Total)
		wantSum(t, what+" sources", result.Sources, func(f analyzer.SourceRow) analyzer.Sum { return f.Sum }, result.Unfiltered)
		wantSum(t, what+" ledger", result.Ledger, func(f analyzer.LedgerRow) analyzer.Sum { return analyzer.Sum{Bytes: f.Bytes} },
			analyzer.Sum{Bytes: result.Total.Bytes})
		wantSum(t, what+" sizes", result.KeySizes, func(f analyzer.SizeRow) analyzer.Sum { return analyzer.Sum{Keys: f.Keys} },
			analyzer.Sum{Keys: result.Total.Keys})
		wantTreeSums(t, what+" tree", result.Tree, result.Total)
	}
}

func wantSum[Row any](t *testing.T, what string, rows []Row, sumOf func(Row) analyzer.Sum, want analyzer.Sum) {
	t.Helper()
	var got analyzer.Sum
	for _, row := range rows {
		got.Add(sumOf(row))
	}
	if got != want {
		t.Errorf("%s add up to %+v, want %+v", what, got, want)
	}
}

func wantTreeSums(t *testing.T, what string, prefixes []analyzer.Prefix, want analyzer.Sum) {
	t.Helper()
	wantSum(t, what, prefixes, func(p analyzer.Prefix) analyzer.Sum { return p.Sum }, want)
	for _, p := range prefixes {
		if len(p.Children) > 0 {
			wantTreeSums(t, what+" "+p.Text, p.Children, p.Sum)
		}
	}
}

func TestTheCoreCountDoesNotShow(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := savedText(t, scanDemo(t, analyzer.Settings{}, "demo.rdb"), analyzer.View{})
	for _, cores := range []int{2, 3, 8} {
		runtime.GOMAXPROCS(cores)
		wantSameText(t, fmt.Sprint("the report on ", cores, " cores"), savedText(t, scanDemo(t, analyzer.Settings{}, "demo.rdb"), analyzer.View{}), want)
	}
}

func TestSavedReportsMergeInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 6 {
		settings, files := randomSettings(r), []string{"demo.rdb", "demo-yesterday.rdb"}
		want := savedText(t, scanDemo(t, settings, files...), analyzer.View{})
		r.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
		merged := reopened(t, scanDemo(t, settings, files[0]), analyzer.View{Top: 1})
		if err := merged.Merge(reopened(t, scanDemo(t, settings, files[1]), analyzer.View{Top: 3})); err != nil {
			t.Fatal(err)
		}
		wantSameText(t, fmt.Sprintf("the merge under %+v", settings), savedText(t, merged, analyzer.View{}), want)
	}
}

func TestAFilterKeepsTheWholeInView(t *testing.T) {
	whole := resultOf(t, scanDemo(t, analyzer.Settings{}, "demo.rdb"), analyzer.View{})
	var keys int64
	for _, ttl := range []string{analyzer.TTLAny, analyzer.TTLNone} {
		part := resultOf(t, scanDemo(t, analyzer.Settings{Filter: analyzer.Filter{TTL: ttl}}, "demo.rdb"), analyzer.View{})
		if keys += part.Total.Keys; part.Unfiltered != whole.Total || part.Total.Keys == 0 {
			t.Errorf("--ttl %s selects %+v of %+v, want some of %+v", ttl, part.Total, part.Unfiltered, whole.Total)
		}
	}
	if keys != whole.Total.Keys {
		t.Errorf("keys with and without a TTL are %d, want %d", keys, whole.Total.Keys)
	}
}

// Whatever Load accepts must be fit for Summarize.
func FuzzLoad(f *testing.F) {
	few := analyzer.Settings{Filter: analyzer.Filter{Match: []string{"cart:100*", "img:1", "user:1:*", "orders:*"}}}
	var saved struct {
		Schema int
		State  *analyzer.State
	}
	saved.Schema, saved.State = analyzer.Schema, scanDemo(f, few, "demo.rdb")
	seed, err := json.Marshal(saved)
	if err != nil {
		f.Fatal(err)
	}
	// The slots are most of the text, and would draw most of the mutations.
	slots, _ := saved.State.Slots.MarshalText()
	f.Add(bytes.Replace(seed, slots, []byte("SLOTS"), 1))
	f.Add([]byte(`{"schema": 1, "state": {"shards": [{}], "slots": "SLOTS", "patterns": [null]}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if state, err := analyzer.Load(bytes.NewReader(bytes.Replace(text, []byte("SLOTS"), slots, 1))); err == nil {
			savedText(t, state, analyzer.View{Tree: true})
		}
	})
}
