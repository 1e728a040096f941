//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/rdbcost/rdbcost/internal/bytesize"
)

// printTable prints each row as soon as it is measured. A command that fails
// is marked, and does not hold up the others.
func (b *bench) printTable(t table) error {
	fmt.Printf("\n### %s\n\n| Dump | Command | Time | %s | Peak RSS |\n|---|---|--:|--:|--:|\n", t.title, t.ratio.heading)
	shapes := t.shapes
	if shapes == nil {
		shapes = b.shapes
	}
	var failures []error
	for _, shape := range shapes {
		label, commands, err := b.contest(t, shape)
		if err != nil {
			return err
		}
		outcomes := race(commands, b.runs)
		for i, o := range outcomes {
			fmt.Printf("| %s | %s | %s |\n", label, commands[i].label, t.ratio.cells(o, outcomes[0]))
			label, failures = "", append(failures, o.err)
		}
	}
	return errors.Join(failures...)
}

func (b *bench) contest(t table, shape string) (label string, commands []command, err error) {
	dump := demoDump
	if shape != demo {
		if dump, err = b.dump(shape); err != nil {
			return "", nil, err
		}
	}
	info, err := os.Stat(dump)
	if err != nil {
		return "", nil, err
	}
	commands, err = t.commands(b, shape, dump)
	return fmt.Sprintf("%s, %s", shape, bytesize.Format(info.Size())), commands, err
}

// ratio sets a command's time against that of the first for its dump.
type ratio struct {
	heading string
	of      func(time, first float64) float64
}

var (
	speedUp  = ratio{"Times as fast", func(time, first float64) float64 { return first / time }}
	slowDown = ratio{"Times as long", func(time, first float64) float64 { return time / first }}
)

func (r ratio) cells(o, first outcome) string {
	if o.err != nil {
		return "failed | |"
	}
	times := ""
	if first.err == nil {
		times = fmt.Sprintf("%.2f", r.of(o.time.Seconds(), first.time.Seconds()))
	}
	return fmt.Sprintf("%.3f s | %s | %s", o.time.Seconds(), times, bytesize.Format(o.peakRSS))
}
