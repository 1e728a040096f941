package costmodel_test

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/accuracy"
	"github.com/rdbcost/rdbcost/internal/testserver"
)

var seed = flag.Uint64("seed", 1, "the seed of the random data for real servers")

func recordedDumps(t *testing.T) []string {
	t.Helper()
	dumps, err := accuracy.RecordedDumps(filepath.Join("..", "testdata", "recorded"))
	if err != nil || len(dumps) == 0 {
		t.Fatalf("no recorded dumps: %v", err)
	}
	return dumps
}

func TestRecordedAnswers(t *testing.T) {
	t.Parallel()
	for _, dump := range recordedDumps(t) {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			t.Parallel()
			recorded := must(accuracy.RecordedAnswers(dump))
			if testing.Short() {
				recorded = recorded[:1]
			}
			for _, answers := range recorded {
				if err := must(accuracy.Predict(dump, answers.Options())).Compare(answers).Err(); err != nil {
					t.Errorf("loaded by %s:\n%v", answers.Setup, err)
				}
			}
		})
	}
}

func TestConfidenceFollowsTheRecordings(t *testing.T) {
	recorded := map[string]string{}
	for _, dump := range recordedDumps(t) {
		for _, answers := range must(accuracy.RecordedAnswers(dump)) {
			recorded[answers.Release] = answers.Version
		}
	}
	for _, profile := range costmodel.Profiles() {
		level, sentence := target(profile).Confidence()
		if version, found := recorded[profile]; found != (level == costmodel.Checked) || !strings.Contains(sentence, version) {
			t.Errorf("%s is %s (%q), and the recorded version is %q", profile, level, sentence, version)
		}
	}
}

func TestComparisonCatchesAWrongModel(t *testing.T) {
	dump := recordedPath("boundaries-redis-7.0")
	answers := must(accuracy.RecordedAnswers(dump))[0]
	for want, options := range map[string]costmodel.Options{
		"is hashtable, not listpack": {Target: "redis-7.2"},
		"(embstr) reports":           {Target: "redis-7.0", Allocator: costmodel.JemallocQ16},
		"varying keys of type zset":  {Target: "redis-8.8"},
		"used_memory grows by":       {Target: "valkey-9.1"},
	} {
		c := must(accuracy.Predict(dump, options)).Compare(answers)
		if got := strings.Join(c.Wrong, "\n") + c.Err().Error(); !strings.Contains(got, want) {
			t.Errorf("priced as %+v, no fault says %q", options, want)
		}
	}
}

// realServers returns the installed releases, which must include all that have a package.
func realServers(t *testing.T) []string {
	t.Helper()
	if testing.Short() {
		t.Skip("loads real servers")
	}
	for _, release := range append([]string{testserver.Debian}, testserver.Releases...) {
		t.Run("has-"+release, func(t *testing.T) { testserver.Need(t, release, "server") })
	}
	return accuracy.Installed()
}

func runTrials(t *testing.T, trials []accuracy.Trial, leastGrowth float64) {
	for _, trial := range trials {
		t.Run(trial.Name(), func(t *testing.T) {
			t.Parallel()
			_, outcomes, err := trial.Run(t.TempDir(), *seed, 1)
			if err != nil {
				t.Fatal(err)
			}
			for _, outcome := range outcomes {
				if err := outcome.Err(); err != nil {
					t.Errorf("loaded by %s:\n%v", outcome.Setup, err)
				}
				if outcome.Settings == nil && outcome.MeanGrowth < leastGrowth {
					t.Errorf("the data takes only %.0f bytes on %s", outcome.MeanGrowth, outcome.Setup)
				}
			}
		})
	}
}

func TestBoundariesOnRealServers(t *testing.T) {
	runTrials(t, accuracy.BoundaryTrials(realServers(t)), 0)
}

// The accuracy command tries every kind of data under every condition.
func TestTotalsOnRealServers(t *testing.T) {
	named := func(names ...string) func(accuracy.Data) bool {
		return func(d accuracy.Data) bool { return slices.Contains(names, d.Name) }
	}
	runTrials(t, accuracy.TotalTrials(realServers(t), named("small hashes"), named("large hashes")), 10e6)
}
