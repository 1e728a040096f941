package cmd

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/budget"
	"github.com/rdbcost/rdbcost/analyzer/diff"
	"github.com/rdbcost/rdbcost/internal/testserver"
)

func TestCheckTotalIsThatOfScan(t *testing.T) {
	for _, pricing := range [][]string{nil, {"--target", "valkey-9.1", "--set", "cluster-enabled=yes", "--now", "2100-01-01"}} {
		source := append([]string{"../testdata/demo.rdb"}, pricing...)
		want := jsonOf[struct{ Total analyzer.Sum }](t, 0, "scan", source...).Total
		verdict := jsonOf[budget.Verdict](t, 0, "check", append([]string{"--max-total-bytes", fmt.Sprint(want.Bytes)}, source...)...)
		if got := verdict.Rules[0].Total; analyzer.Sum(got) != want {
			t.Errorf("%q: check has %+v, scan %+v", pricing, got, want)
		}
	}
}

// startCarts runs a server with small hashes, of which the first few have outgrown their listpacks.
func startCarts(t *testing.T, release string, carts, outgrown int) *testserver.Server {
	server := testserver.Start(t, release, "")
	pipeline := server.Pipeline()
	for i := range carts {
		pipeline.HSet(t.Context(), fmt.Sprint("cart:", i), "currency", "EUR", "sku:1", 1, "sku:2", 4)
		if i < outgrown {
			pipeline.HSet(t.Context(), fmt.Sprint("cart:", i), "note", strings.Repeat("x", 70))
		}
	}
	_, err := pipeline.Exec(t.Context())
	must(t, err)
	return server
}

func TestCheckOnALiveServer(t *testing.T) {
	server := startCarts(t, "redis-7.2", 300, 7)
	dir := t.TempDir()
	starter, baseline, sample := filepath.Join(dir, "budget.yaml"), filepath.Join(dir, "baseline.json"), filepath.Join(dir, "sample.json")
	outputOf(t, 0, "check", server.URL(), "--init", "-o", starter)
	outputOf(t, 0, "check", server.URL(), "--budget", starter, "--write-baseline", baseline)
	outputOf(t, 0, "check", server.URL(), "--max-growth", "0", "--baseline", baseline)

	const name = "</failure>]]>\x1b[2J\xff&"
	must(t, server.Set(t.Context(), name, strings.Repeat("x", 5<<20), 0).Err())
	junit, _ := outputOf(t, exitOverBudget, "check", server.URL(), "--budget", starter, "--format", "junit")
	var parsed struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	must(t, xml.Unmarshal([]byte(junit), &parsed))
	if len(parsed.Failures) != 2 || !strings.Contains(parsed.Failures[0], `</failure>]]>\x1b[2J\xff&`) {
		t.Errorf("want two failures that name the big key, got %q", parsed.Failures)
	}

	outputOf(t, 0, "scan", server.URL(), "--sample", "50", "-o", sample)
	if _, stderr := outputOf(t, exitError, "check", server.URL(), "--max-growth", "0", "--baseline", sample); !strings.Contains(stderr, "is of a sample") {
		t.Error(stderr)
	}
	must(t, server.FlushAll(t.Context()).Err())
	outputOf(t, exitOverBudget, "check", server.URL(), "--max-key-bytes", "1mb")
	server.Stop()
	outputOf(t, exitError, "check", server.URL(), "--max-key-bytes", "1mb")
}

func TestCheckRefusesKeysThatWereOnlyMeasured(t *testing.T) {
	server := startCarts(t, "redis-6.2", 20, 0)
	measured := filepath.Join(t.TempDir(), "measured.json")
	outputOf(t, 0, "scan", server.URL(), "-o", measured)
	for want, flags := range map[string][]string{
		"pass --touch":          {"--max-elements", "3"},
		"measured but not read": {"--max-growth", "10%", "--baseline", measured, "--touch"},
	} {
		if _, stderr := outputOf(t, exitError, append([]string{"check", server.URL()}, flags...)...); !strings.Contains(stderr, want) {
			t.Errorf("got %q, want %q", stderr, want)
		}
	}
	outputOf(t, 0, "check", server.URL(), "--max-elements", "3", "--touch")
}

func TestDiffOfADumpAndALiveServer(t *testing.T) {
	dump := filepath.Join(t.TempDir(), "old.rdb")
	must(t, startCarts(t, "redis-7.2", 600, 0).SaveAs(dump))
	server := startCarts(t, "redis-7.2", 600, 400)

	result := jsonOf[diff.Result](t, 0, "diff", dump, server.URL())
	if len(result.Shifts) != 1 || result.Shifts[0].Keys != 400 || result.Shifts[0].Bytes < result.Total.Delta.Bytes*99/100 || len(result.Warnings) > 0 {
		t.Errorf("want all of the change in 400 upgraded keys, got %+v", result)
	}
	if stdout, _ := outputOf(t, 0, "diff", dump, server.URL(), "--sample", "100"); !strings.Contains(stdout, "Memory grew by ~") ||
		!strings.Contains(stdout, "The new side is extrapolated") {
		t.Errorf("a sample is not marked:\n%s", stdout)
	}
}

// BenchmarkCheckBesideScan sets a check of 100 rules against a default scan.
// RDBCOST_BENCH_DUMP names a larger dump than the demo.
func BenchmarkCheckBesideScan(b *testing.B) {
	dump := cmp.Or(os.Getenv("RDBCOST_BENCH_DUMP"), "../testdata/demo.rdb")
	runs := map[string][]string{"scan": {"scan", dump}}
	for name, forms := range map[string][]string{
		"check": {"*", "user:#*", "*:kind#", "*:*:tag#:*", "img:*#"},
		// Nearly every name matches another set of these.
		"check-tangled": {"*#", "*:#*", "*:*#*:*", "[a-z]*#:*"},
	} {
		rules := "rules:\n"
		for i := range 100 {
			match := strings.ReplaceAll(forms[i%len(forms)], "#", fmt.Sprint(i/len(forms)))
			rules += fmt.Sprintf("- {match: '%s', max_key_bytes: %d, max_elements: %[2]d, severity: warning}\n", match, 1000*(i+1))
		}
		file := filepath.Join(b.TempDir(), "budget.yaml")
		if err := os.WriteFile(file, []byte(rules), 0o666); err != nil {
			b.Fatal(err)
		}
		runs[name] = []string{"check", dump, "--budget", file}
	}
	for _, name := range slices.Sorted(maps.Keys(runs)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if code := Run(b.Context(), runs[name], nil, io.Discard, os.Stderr); code != 0 {
					b.Fatalf("exit code %d", code)
				}
			}
		})
	}
}
