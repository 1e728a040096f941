//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// command is one row of a table.
type command struct {
	label string
	args  []string
	// piped is a file to send to standard input through a pipe.
	piped string
}

type measurement struct {
	time    time.Duration
	peakRSS int64
}

func (c command) run() (measurement, error) {
	var stderr bytes.Buffer
	process := exec.Command(c.args[0], c.args[1:]...)
	process.Stderr = &stderr
	if c.piped != "" {
		file, err := os.Open(c.piped)
		if err != nil {
			return measurement{}, err
		}
		defer file.Close()
		process.Stdin = struct{ io.Reader }{file} // a bare file would be handed over as it is
	}
	start := time.Now()
	if err := process.Run(); err != nil {
		return measurement{}, fmt.Errorf("%s: %w\n%s", process, err, &stderr)
	}
	return measurement{time.Since(start), process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

// outcome is a command's median time and highest memory, or why it failed.
type outcome struct {
	measurement
	err error
}

// race runs the commands in turns, so that a slow spell of the machine falls on
// all alike. The first round only warms the page cache.
func race(commands []command, runs int) []outcome {
	outcomes, times := make([]outcome, len(commands)), make([][]time.Duration, len(commands))
	for round := range 1 + runs {
		for i, c := range commands {
			o := &outcomes[i]
			if o.err != nil {
				continue
			}
			var m measurement
			if m, o.err = c.run(); round > 0 {
				times[i] = append(times[i], m.time)
				o.time, o.peakRSS = median(times[i]), max(o.peakRSS, m.peakRSS)
			}
		}
	}
	return outcomes
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
