// Command accuracy holds the cost model against every server that is installed,
// and prints the tables of docs/cost-model.md. It fails if a limit is missed.
//
//	go run ./internal/tools/accuracy
//	go run ./internal/tools/accuracy -releases redis-7.2,valkey-9.1 -seed 7
//	go run ./internal/tools/accuracy -record testdata/recorded
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rdbcost/rdbcost/internal/accuracy"
)

var (
	releases = flag.String("releases", strings.Join(accuracy.Installed(), ","), "the servers to try")
	seed     = flag.Uint64("seed", 1, "the seed of the random data")
	loads    = flag.Int("loads", 5, "how often to load each dump of boundary data")
	record   = flag.String("record", "", "try only the boundary data, and keep its dumps and answers in this `folder`")
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); *releases == "" {
		log.Fatal("no server is installed; .ci/install installs them")
	}
	if err := run(strings.Split(*releases, ",")); err != nil {
		log.Fatal(err)
	}
}

func run(releases []string) error {
	trials := accuracy.BoundaryTrials(releases)
	if *record != "" {
		// To stay small, the recording has one ziplist and one listpack writer with raised limits.
		trials = slices.DeleteFunc(trials, func(t accuracy.Trial) bool {
			return t.Writer.Settings != nil && t.Writer.Release != "redis-6.2" && t.Writer.Release != "redis-7.4"
		})
	}
	boundaries, err := runTrials(trials, *loads)
	if err != nil {
		return err
	}
	var totals []result
	if *record == "" {
		every := func(accuracy.Data) bool { return true }
		if totals, err = runTrials(accuracy.TotalTrials(releases, every, every), 1); err != nil {
			return err
		}
		printTotals(releases, totals)
	}
	all := slices.Concat(boundaries, totals)
	printKeys(releases, all)

	var missed []error
	for _, r := range all {
		if err := r.Err(); err != nil {
			missed = append(missed, fmt.Errorf("%s loaded by %s: %w", r.trial.Name(), r.Setup, err))
		}
	}
	return errors.Join(missed...)
}

type result struct {
	trial accuracy.Trial
	accuracy.Outcome
}

func runTrials(trials []accuracy.Trial, loads int) ([]result, error) {
	dir, err := os.MkdirTemp("", "accuracy")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	results := make([][]result, len(trials))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, trial := range trials {
		group.Go(func() error {
			dump, outcomes, err := trial.Run(dir, *seed, loads)
			if err != nil {
				return err
			}
			defer os.Remove(dump)
			if *record != "" {
				err = accuracy.Record(*record, dump, outcomes)
			}
			for _, outcome := range outcomes {
				outcome.Encodings, outcome.Usage = nil, nil // millions of keys in all
				results[i] = append(results[i], result{trial, outcome})
			}
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(results...), err
}
