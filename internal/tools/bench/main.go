//go:build linux

// Command bench times rdbcost beside other programs, on dumps that a real
// server writes, and prints Markdown tables. From the repository's root:
//
//	go run ./internal/tools/bench
//	go run ./internal/tools/bench -tables scan,keys -shapes tiny -scale 0.1
//	go run ./internal/tools/bench -tables growth -scale 10
//
// It needs the servers that .ci/install installs, gzip and zstd.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/internal/testserver"
)

// writer is the release that writes the dumps, and checker that of redis-check-rdb.
const writer, checker = "redis-7.2", "redis-8.8"

type bench struct {
	store
	shapes            []string
	runs              int
	rdbcost, checkRDB string
	// scratch holds what depends on the program under test.
	scratch string
}

func main() {
	log.SetFlags(0)
	var b bench
	names := flag.String("tables", strings.Join(tableNames(), ","), "the tables to print")
	shapes := flag.String("shapes", "tiny,mixed,big", "the dumps to time")
	flag.Float64Var(&b.scale, "scale", 1, "the size of the data; at 1 each dump is 200 to 300 MB")
	flag.Uint64Var(&b.seed, "seed", 1, "the seed of the data")
	flag.IntVar(&b.runs, "runs", 5, "timed runs of each command, after one to warm up")
	flag.StringVar(&b.dir, "data", defaultFolder(), "the folder that keeps dumps for the next time")
	flag.StringVar(&b.rdbcost, "rdbcost", "", "the program to time (default: built from this repository)")
	write := flag.String("write", "", "only write the dump of this `shape`")
	flag.Parse()
	b.shapes = strings.Split(*shapes, ",")

	var err error
	switch {
	case flag.NArg() > 0 || b.runs < 1 || !(b.scale > 0):
		err = errors.New("bench takes no arguments, and -runs and -scale must be above 0")
	case *write != "":
		err = b.write(*write)
	default:
		err = b.print(strings.Split(*names, ","))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func defaultFolder() string {
	cache, _ := os.UserCacheDir() // without one, the folder is under the working one
	return filepath.Join(cache, "rdbcost", "bench")
}

func (b *bench) print(names []string) (err error) {
	for _, name := range names {
		if !slices.Contains(tableNames(), name) {
			return fmt.Errorf("there is no table %q: use %s", name, strings.Join(tableNames(), ", "))
		}
	}
	if b.scratch, err = os.MkdirTemp("", "rdbcost-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.findPrograms(); err != nil {
		return err
	}
	// Linux counts a parent's peak memory toward its child's.
	floor, err := command{args: []string{"true"}}.run()
	if err != nil {
		return err
	}
	fmt.Printf("Scale %g, seed %d, %d cores. Times are medians of %d runs, taken in turns, with output sent to /dev/null. "+
		"Peak RSS is the highest of those runs, and cannot read below about %s.\n",
		b.scale, b.seed, runtime.NumCPU(), b.runs, bytesize.Format(floor.peakRSS))

	var failures []error
	for _, t := range tables {
		if slices.Contains(names, t.name) {
			failures = append(failures, b.printTable(t))
		}
	}
	return errors.Join(failures...)
}

func (b *bench) findPrograms() (err error) {
	if b.checkRDB, err = testserver.Program(checker, "check-rdb"); err != nil {
		return fmt.Errorf("%w: .ci/install installs it", err)
	}
	if b.rdbcost != "" {
		return nil
	}
	b.rdbcost = filepath.Join(b.scratch, "rdbcost")
	return prepare(exec.Command("go", "build", "-o", b.rdbcost, "./cmd/rdbcost"))
}

// prepare runs a step that is not timed.
func prepare(step *exec.Cmd) error {
	step.Stderr = os.Stderr
	if err := step.Run(); err != nil {
		return fmt.Errorf("%s: %w", step, err)
	}
	return nil
}
