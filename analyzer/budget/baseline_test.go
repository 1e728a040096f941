package budget

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
)

func reopen(t testing.TB, baseline *Baseline) *Baseline {
	t.Helper()
	file, err := json.Marshal(baseline)
	if err != nil {
		t.Fatal(err)
	}
	if baseline, err = ParseBaseline(file); err != nil {
		t.Fatal(err)
	}
	return baseline
}

func TestGrowthAtItsEdge(t *testing.T) {
	for _, c := range []struct {
		limit        string
		before, edge int64
	}{
		{"10%", 1000, 1100},
		{"10%", 1009, 1109},
		{"0.7%", 1000, 1007}, // 6.999… in floating point
		{"10%", 0, 0},
		{"0", 1000, 1000},
		{"1kb", 1000, 2024},
	} {
		budget := mustParse(t, oneRule+"max_growth: "+c.limit)
		baseline := reopen(t, budget.Baseline(judge(t, budget, nil, testKey{bytes: c.before})))
		for bytes, want := range map[int64]Status{0: Pass, c.edge: Pass, c.edge + 1: Fail} {
			if got := judge(t, budget, baseline, testKey{bytes: bytes}).Status; got != want {
				t.Errorf("%s from %d to %d: %s, want %s", c.limit, c.before, bytes, got, want)
			}
		}
	}
}

func TestBaselineFollowsTheKeysOfARule(t *testing.T) {
	budget := mustParse(t, "rules: [{name: a, match: [x*, y*], max_keys: 1}]")
	baseline := budget.Baseline(judge(t, budget, nil))
	for rule, want := range map[string]string{
		"name: renamed, match: [y*, x*]":      "",
		"name: a, match: x*":                  "had another match",
		"name: a, match: x*, except: y*":      "had another match",
		"name: a, match: [x*, y*], db: 0":     "had another match",
		"name: a, match: [x*, y*], type: set": "had another match",
		"name: b, match: z*":                  "not in the baseline",
	} {
		err := baseline.Fits(mustParse(t, "rules: [{max_growth: 0, "+rule+"}]"), testFleet.PricedFor)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rule, err, want)
		}
	}
}

func TestParseBaselineRefuses(t *testing.T) {
	const start = `{"schema": 1, "kind": "rdbcost-baseline", "rules": [`
	for file, want := range map[string]string{
		"":                                     "damaged",
		start:                                  "damaged",
		start + `{"scope": "ab", "keys": 1}]}`: "rule 1 lacks",
		start + `null]}`:                       "rule 1 lacks",
		`{"schema": 1, "total": {}}`:           "not a baseline",
		`{"schema": 2, "rules": {}}`:           "upgrade rdbcost",
	} {
		if _, err := ParseBaseline([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func FuzzParseBaseline(f *testing.F) {
	stored, err := os.ReadFile("../../testdata/baseline-schema1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(stored)
	f.Add(bytes.ReplaceAll(stored, []byte("761600"), []byte("9223372036854775807")))
	f.Add([]byte(`{"schema": 1, "state": {"shards": [{}], "slots": ""}}`))
	budget := mustParse(f, "rules: [{match: 'img:*', max_growth: 500%}, {max_growth: 1kb}]")
	f.Fuzz(func(t *testing.T, file []byte) {
		baseline, err := ParseBaseline(file)
		if errors.Is(err, ErrSavedReport) {
			baseline, err = budget.BaselineFromReport(file)
		}
		if err != nil || baseline.covers(budget) != nil {
			return
		}
		baseline.PricedFor = testFleet.PricedFor
		for _, rule := range judge(t, budget, baseline, testKey{name: "img:1", bytes: 5000}).Rules {
			if c := rule.Checks[0]; c.Status == Skipped || c.Broken() != (c.Headroom < 0) {
				t.Fatalf("got %+v", c)
			}
		}
	})
}
