package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/budget"
	"github.com/rdbcost/rdbcost/internal/atomicfile"
	"github.com/rdbcost/rdbcost/report"
)

type checkCommand struct {
	output       outputFlags
	sources      sourceFlags
	limits       limitFlags
	redact       redactFlag
	newBaseline  string
	top          uint16
	init         bool
	allowOverlap bool
}

func newCheckCommand() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check SOURCE...",
		Short: "Fail a pipeline when the keys break a memory budget",
		Long: `Judge every key against a budget file, or against the --max-* flags.

Exit code 0 is within budget and 3 is over it. Input that is missing, cut,
damaged or sampled gets no verdict, and exit code 1.`,
		Example: `  rdbcost check dump.rdb --max-key-bytes 10MiB --max-total-bytes 2GiB
  rdbcost check dump.rdb --match 'session:*' --require-ttl
  rdbcost check dump.rdb --init -o budget.yaml
  rdbcost check dump.rdb --budget budget.yaml --write-baseline baseline.json
  rdbcost check redis://localhost --budget budget.yaml --baseline baseline.json -o junit.xml`,
		Args: someSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case cmd.Flags().Changed("sample"):
				return budget.ErrSampled
			case c.init:
				return c.writeStarter(args)
			}
			return c.run(args)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&c.init, "init", false, "write a starting budget that the source passes")
	c.limits.register(cmd)
	pathFlag(cmd, &c.newBaseline, "write-baseline", "record each rule's totals in this `file`")
	c.output.register(cmd, formatTable, formatJSON, formatMarkdown, formatJUnit)
	flags.Uint16Var(&c.top, "top", 5, fmt.Sprintf("name this many `keys` for each broken limit; 0 for %d", analyzer.SavedBigKeys))
	c.redact.register(cmd)
	c.sources.register(cmd)
	cobra.CheckErr(flags.MarkHidden("sample"))
	flags.BoolVar(&c.allowOverlap, "allow-overlap", false, "add up sources even if they seem to hold the same keys")
	return cmd
}

func (c *checkCommand) run(args []string) error {
	limits, err := c.limits.load()
	switch {
	case err != nil:
		return err
	case limits.LimitsGrowth() && limits.baseline == nil && c.newBaseline == "":
		return errors.New("max_growth needs --baseline FILE: write the first one with --write-baseline FILE")
	}
	if err := c.prepareBaseline(args, limits); err != nil {
		return err
	}
	verdict, err := c.judge(args, limits.Budget, limits.baseline)
	if err != nil {
		return err
	}
	verdict.RenameOffenders(c.redact.name)
	if err := c.writeBaseline(limits.Budget, verdict); err != nil {
		return err
	}
	if c.output.format == formatJUnit {
		err = c.output.write(func(w io.Writer) error { return report.WriteJUnit(w, verdict) })
	} else {
		err = writeReport(&c.output, verdict, report.Check)
	}
	if err != nil {
		return err
	}
	if verdict.Status != budget.Pass && (c.output.format != formatTable || c.output.stream() == nil) {
		c.output.note(report.CheckLog(verdict))
	}
	if verdict.Status == budget.Fail {
		return exitOverBudget
	}
	return nil
}

// read opens the sources and shows progress while use reads them.
func (c *checkCommand) read(args []string, use func(*sources) error) error {
	sources, err := c.sources.open(args, &c.output, c.limits.files()...)
	if err != nil {
		return err
	}
	defer sources.close()
	if err := sources.needKeys(); err != nil {
		return err
	}
	defer sources.showProgress()()
	return use(sources)
}

func (c *checkCommand) judge(args []string, rules budget.Budget, baseline *budget.Baseline) (verdict *budget.Verdict, err error) {
	err = c.read(args, func(s *sources) error {
		verdict, err = rules.Check(c.output.cmd.Context(), budget.Run{
			Shards: s.shards, Pricing: s.pricing, Baseline: baseline,
			Offenders: cmp.Or(int(c.top), analyzer.SavedBigKeys), AllowOverlap: c.allowOverlap,
		})
		return err
	})
	return verdict, err
}

// prepareBaseline refuses a --write-baseline that cannot be written, or that
// would replace the report or any input but an older baseline.
func (c *checkCommand) prepareBaseline(args []string, limits *limits) error {
	if c.newBaseline == "" {
		return nil
	}
	sources, err := sourcePaths(args, c.output.cmd)
	if err != nil {
		return err
	}
	if _, err := c.sources.pricing.options(); err != nil { // finds the files that --config includes
		return err
	}
	inputs := c.limits.files()
	if !limits.fromReport {
		inputs = slices.DeleteFunc(inputs, func(path string) bool { return path == c.limits.baseline })
	}
	taken := slices.Concat(inputs, sources, c.sources.pricing.files, c.sources.live.files(), []string{c.output.path})
	target, _ := os.Stat(c.newBaseline)
	switch {
	case c.newBaseline == stdinArg:
		return errors.New("--write-baseline needs a file")
	case slices.ContainsFunc(taken, func(path string) bool { return samePlace(path, c.newBaseline) }),
		slices.Contains(args, stdinArg) && os.SameFile(target, statStream(c.output.cmd.InOrStdin())):
		return fmt.Errorf("%s is an input or the report: choose another file for --write-baseline", c.newBaseline)
	}
	return atomicfile.Check(c.newBaseline)
}

func (c *checkCommand) writeBaseline(rules budget.Budget, verdict *budget.Verdict) error {
	switch {
	case c.newBaseline == "":
		return nil
	case verdict.Status == budget.Fail && samePlace(c.limits.baseline, c.newBaseline):
		// Otherwise running the job again would pass.
		c.output.note("kept " + c.newBaseline + " as it was: to accept growth, use --write-baseline without --baseline")
		return nil
	}
	return atomicfile.Write(c.output.cmd.Context(), c.newBaseline, func(w io.Writer) error { return report.WriteJSON(w, rules.Baseline(verdict)) })
}

// samePlace reports whether two paths lead to one file, which need not exist yet.
func samePlace(a, b string) bool {
	sameFile := func(a, b string) bool {
		infoA, _ := os.Stat(a)
		infoB, _ := os.Stat(b)
		return os.SameFile(infoA, infoB)
	}
	return sameFile(a, b) || a != "" && filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

// sourcePaths lists what the sources stand for, with the files inside folders.
func sourcePaths(args []string, cmd *cobra.Command) (paths []string, err error) {
	inputs, err := findInputs(args, statStream(cmd.InOrStdin()))
	for _, in := range inputs {
		paths = append(paths, in.arg)
	}
	return paths, err
}
