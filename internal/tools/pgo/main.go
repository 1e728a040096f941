// Command pgo records the profile that guides the compiler when it builds
// rdbcost. A stale profile costs only speed, so record one after a change to the
// hot path, on the dumps that bench has made:
//
//	go run -trimpath ./internal/tools/pgo ~/.cache/rdbcost/bench/{tiny,mixed,big}-scale1-seed1.rdb
package main

import (
	"bytes"
	"context"
	"io"
	"log"
	"os"
	"runtime/pprof"

	"github.com/rdbcost/rdbcost/cmd"
)

const profilePath = "cmd/rdbcost/default.pgo"

// jobs says how many times each command runs on each dump.
var jobs = map[string]int{"scan": 12, "keys": 2}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: pgo DUMP...")
	}
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		log.Fatal(err)
	}
	for _, dump := range os.Args[1:] {
		for command, runs := range jobs {
			for range runs {
				if code := cmd.Run(context.Background(), []string{command, dump}, nil, io.Discard, os.Stderr); code != 0 {
					os.Exit(code)
				}
			}
		}
	}
	pprof.StopCPUProfile()
	if err := os.WriteFile(profilePath, profile.Bytes(), 0o666); err != nil {
		log.Fatal(err)
	}
}
