package cmd

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/diff"
	"github.com/rdbcost/rdbcost/report"
)

type diffCommand struct {
	output   outputFlags
	analysis analysisFlags
}

func newDiffCommand() *cobra.Command {
	var c diffCommand
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what grew, and why",
		Long: `Compare two sources by family, and split each change into the number of keys,
the size of values, encodings and TTLs. Either side is a dump, a folder of
shards, a live server or a saved report.`,
		Example: `  rdbcost diff yesterday.rdb today.rdb
  rdbcost diff last-week.json redis://localhost
  rdbcost diff monday/ friday/ --match 'cart:*' -o carts.md`,
		Args: exactArgs("OLD", "NEW"),
		RunE: func(_ *cobra.Command, args []string) error { return c.run(args) },
	}
	c.output.register(cmd, formatTable, formatJSON, formatMarkdown, formatHTML)
	c.analysis.register(cmd)
	return cmd
}

func (c *diffCommand) run(sides []string) error {
	switch {
	case sides[0] == stdinArg && sides[1] == stdinArg:
		return errors.New("standard input can be only one of the two sides")
	case c.analysis.info.path != "":
		return errors.New("--info describes one moment of one server, so diff does not take it")
	}
	// Both sides are found first, so that neither a missing one nor an -o
	// that names one comes to light only after a long read.
	var inputs []string
	for _, side := range sides {
		paths, err := sourcePaths([]string{side}, c.output.cmd)
		if err != nil {
			return err
		}
		inputs = slices.Concat(inputs, paths)
	}
	states := make([]*analyzer.State, len(sides))
	for i, side := range sides {
		var err error
		if states[i], err = c.analysis.analyze([]string{side}, &c.output, inputs...); err != nil {
			return err
		}
	}
	c.analysis.redact.states(states...)
	result, err := diff.Compare(states[0], states[1], int(c.analysis.top))
	if err != nil {
		return err
	}
	if err := writeReport(&c.output, result, report.Diff); err != nil {
		return err
	}
	return concludeAnalysis(states...)
}
