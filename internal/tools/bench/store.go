//go:build linux

package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/internal/workload"
)

var workloads = map[string]workload.Workload{
	"tiny": workload.Tiny, "mixed": workload.Mixed, "big": workload.Big,
	"patternless": workload.Patternless, "huge-hash": workload.HugeHash, "huge-string": workload.HugeString,
}

// store is a folder of dumps, each made when it is first needed.
type store struct {
	dir   string
	scale float64
	seed  uint64
}

func (s store) path(shape string) string {
	return filepath.Join(s.dir, fmt.Sprintf("%s-scale%g-seed%d.rdb", shape, s.scale, s.seed))
}

// dump returns the path of a shape's dump. Another process writes it, to keep
// this one's peak memory out of the measurements.
func (s store) dump(shape string) (string, error) {
	path := s.path(shape)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return path, prepare(exec.Command(self, "-write", shape, "-data", s.dir, "-scale", fmt.Sprint(s.scale), "-seed", fmt.Sprint(s.seed)))
}

func (s store) write(shape string) error {
	load := workloads[shape]
	if load == nil {
		return fmt.Errorf("there is no shape %q: use %s", shape, strings.Join(slices.Sorted(maps.Keys(workloads)), ", "))
	}
	server, err := testserver.Program(writer, "server")
	if err != nil {
		return fmt.Errorf("%w: .ci/install installs it", err)
	}
	return create(s.path(shape), func(temp string) error { return load.Save(server, temp, s.scale, s.seed) })
}

// compressed returns the path of a dump as gzip or zstd writes it by default.
func compressed(dump, program string) (string, error) {
	path := dump + map[string]string{"gzip": ".gz", "zstd": ".zst"}[program]
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, create(path, func(temp string) error {
		file, err := os.Create(temp)
		if err != nil {
			return err
		}
		defer file.Close()
		compress := exec.Command(program, "-c", dump)
		compress.Stdout = file
		return prepare(compress)
	})
}

// create gives a file its name only once it is whole, so that an interrupted
// run leaves nothing that the next would trust.
func create(path string, fill func(temp string) error) error {
	log.Print("writing ", path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp := path + ".part"
	if err := fill(temp); err != nil {
		return err
	}
	return os.Rename(temp, path)
}
