//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const demo, demoDump = "demo", "testdata/demo.rdb"

// table times some commands on each of its shapes. The first is the yardstick.
type table struct {
	name, title string
	ratio       ratio
	// shapes are those of the flag, unless set.
	shapes   []string
	commands func(b *bench, shape, dump string) ([]command, error)
}

var tables = []table{
	{"scan", "`scan` against other readers", speedUp, nil, (*bench).peers},
	{"keys", "`keys` against `redis-check-rdb`", speedUp, nil, (*bench).keys},
	{"options", "Options of `scan`", slowDown, nil, (*bench).options},
	{"commands", "Other commands", slowDown, nil, (*bench).otherCommands},
	{"gzip", "gzip, against decompression alone", slowDown, nil, decompression("gzip")},
	{"zstd", "zstd, against decompression alone", slowDown, nil, decompression("zstd")},
	{"demo", "A small dump", slowDown, []string{demo}, (*bench).small},
	{"memory", "Flat memory", slowDown, []string{"patternless", "huge-hash", "huge-string"}, (*bench).memory},
	{"growth", "Ten times the data", slowDown, nil, (*bench).growth},
}

func tableNames() (names []string) {
	for _, t := range tables {
		names = append(names, t.name)
	}
	return names
}

// ours is a command line of rdbcost, given without its sources.
func (b *bench) ours(line string, sources ...string) command {
	return command{label: "`" + line + "`", args: slices.Concat([]string{b.rdbcost}, strings.Fields(line), []string{"--"}, sources)}
}

func (c command) noted(note string) command {
	c.label += ", " + note
	return c
}

func (b *bench) checker(dump string) command {
	return command{label: "`redis-check-rdb`", args: []string{b.checkRDB, dump}}
}

func (b *bench) peers(_, dump string) ([]command, error) {
	commands := []command{b.checker(dump), b.ours("scan", dump)}
	if rdb, err := exec.LookPath("rdb"); err == nil {
		for _, job := range []string{"bigkey", "prefix"} {
			commands = append(commands, command{
				label: "HDT3213's `rdb -c " + job + "`",
				args:  []string{rdb, "-c", job, "-n", "10", "-o", filepath.Join(b.scratch, "rdb.csv"), dump},
			})
		}
	}
	return commands, nil
}

func (b *bench) keys(_, dump string) ([]command, error) {
	return []command{
		b.checker(dump), b.ours("keys", dump), b.ours("keys --format jsonl", dump), b.ours("keys --format parquet", dump),
	}, nil
}

func (b *bench) options(_, dump string) (commands []command, _ error) {
	for _, options := range []string{
		"", " --target valkey-9.1", " --target redis-6.2", " --match *:*1*", " --regex ^[a-z]+:[0-9]*1", " --type hash --min-bytes 1kb",
		" --format json", " --format html",
	} {
		commands = append(commands, b.ours("scan"+options, dump))
	}
	piped := b.ours("scan", "-").noted("from a pipe")
	piped.piped = dump
	return append(commands, piped), nil
}

func (b *bench) otherCommands(_, dump string) ([]command, error) {
	saved, budget := filepath.Join(b.scratch, "report.json"), filepath.Join(b.scratch, "budget.yaml")
	if err := errors.Join(prepare(exec.Command(b.rdbcost, "scan", dump, "-o", saved)), os.WriteFile(budget, hundredRules(), 0o666)); err != nil {
		return nil, err
	}
	db, key, err := biggestKey(saved)
	if err != nil {
		return nil, err
	}
	return []command{
		b.ours("scan", dump),
		{label: "`check`, with 100 rules", args: []string{b.rdbcost, "check", "--budget", budget, dump}},
		{label: "`explain`, of the biggest key", args: []string{b.rdbcost, "explain", "--db", fmt.Sprint(db), "--", dump, key}},
		b.ours("diff", saved, dump).noted("a saved report with its dump"),
		b.ours("plan --growth 10%/month --maxmemory 64gb", dump),
		b.ours("scan", saved).noted("of a saved report"),
	}, nil
}

// hundredRules overlap, hold every kind of glob, and pass on every shape.
func hundredRules() []byte {
	starts := strings.Fields("user: rate: img: cache:product: session: counter: followers: feed: queue: cart:")
	rests := strings.Fields("* 1* 2?* [3-5]* *:1* *7 *:event:* *:owner *a*b* *:??")
	budget := []byte("rules:\n")
	for _, start := range starts {
		for _, rest := range rests {
			budget = fmt.Appendf(budget, "  - {match: %q, max_key_bytes: 1GiB, max_total_bytes: 1TiB, allow_empty: true}\n", start+rest)
		}
	}
	return budget
}

func biggestKey(savedReport string) (db int, key string, err error) {
	text, err := os.ReadFile(savedReport)
	if err != nil {
		return 0, "", err
	}
	var report struct {
		BigKeys []struct {
			DB  int
			Key string
		} `json:"big_keys"`
	}
	if err := json.Unmarshal(text, &report); err != nil {
		return 0, "", err
	}
	return report.BigKeys[0].DB, report.BigKeys[0].Key, nil
}

func decompression(program string) func(*bench, string, string) ([]command, error) {
	return func(b *bench, _, dump string) ([]command, error) {
		path, err := compressed(dump, program)
		return []command{{label: "`" + program + " -dc`", args: []string{program, "-dc", path}}, b.ours("scan", path)}, err
	}
}

func (b *bench) small(_, dump string) ([]command, error) {
	return []command{b.ours("scan", dump), b.ours("scan --format html", dump), b.ours("keys", dump), b.ours("version")}, nil
}

func (b *bench) memory(_, dump string) ([]command, error) {
	return []command{b.ours("scan", dump), b.ours("scan --target valkey-9.1", dump), b.ours("keys", dump), b.ours("keys --format parquet", dump)}, nil
}

func (b *bench) growth(shape, dump string) ([]command, error) {
	smaller := b.store
	smaller.scale /= 10
	tenth, err := smaller.dump(shape)
	return []command{b.ours("scan", tenth).noted("of a tenth as many keys"), b.ours("scan", dump)}, err
}
