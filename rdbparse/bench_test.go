package rdbparse_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

// tally is a visitor and a sink that does next to nothing.
type tally struct {
	shape
	expand         bool
	keys, elements int64
	_              [64]byte // keeps workers off each other's cache lines
}

func (c *tally) Visit(record *keyspace.Record) error {
	c.keys++
	if record.Type == keyspace.String {
		return nil
	}
	return record.Value.Walk(c)
}

func (c *tally) Begin(int64) keyspace.Wants        { return keyspace.Wants{} }
func (c *tally) Block(keyspace.Block) bool         { return c.expand }
func (c *tally) Elements(batch []keyspace.Element) { c.elements += int64(len(batch)) }
func (c *tally) Group([]byte)                      {}
func (c *tally) Consumer([]byte)                   {}
func (c *tally) Producer([]byte)                   {}
func (c *tally) Pending([]keyspace.StreamID)       {}

// BenchmarkRead reads the files that the glob $RDBCOST_BENCH_DUMPS matches, or else the test dumps.
func BenchmarkRead(b *testing.B) {
	pattern := os.Getenv("RDBCOST_BENCH_DUMPS")
	if pattern == "" {
		pattern = "testdata/*.rdb"
	}
	paths, err := filepath.Glob(pattern)
	check(b, err)
	for _, path := range paths {
		b.Run(filepath.Base(path)+"/counts", func(b *testing.B) { benchmarkRead(b, path, false) })
		b.Run(filepath.Base(path)+"/expanded", func(b *testing.B) { benchmarkRead(b, path, true) })
	}
}

func benchmarkRead(b *testing.B, path string, expand bool) {
	b.ReportAllocs()
	for b.Loop() {
		file, err := os.Open(path)
		check(b, err)
		r, err := rdbparse.NewReader(file)
		check(b, err)
		visitors := make([]keyspace.Visitor, runtime.GOMAXPROCS(0))
		for i := range visitors {
			visitors[i] = &tally{expand: expand}
		}
		check(b, r.Read(b.Context(), visitors))
		r.Close()
		file.Close()
	}
}
