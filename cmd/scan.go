package cmd

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/report"
)

type scanCommand struct {
	output   outputFlags
	analysis analysisFlags
	view     analyzer.View
}

func newScanCommand() *cobra.Command {
	var c scanCommand
	cmd := &cobra.Command{
		Use:   "scan SOURCE...",
		Short: "Show where the memory goes, what is wrong and what you would save",
		Example: `  rdbcost scan dump.rdb
  rdbcost scan dump.rdb --match 'session:*' --tree
  rdbcost scan dump.rdb --target valkey-9.1 --set hash-max-listpack-value=128
  rdbcost scan shards/ -o report.json
  redis-cli --rdb - | rdbcost scan -`,
		Args: someSources,
		RunE: func(_ *cobra.Command, args []string) error { return c.run(args) },
	}
	c.output.register(cmd, formatTable, formatJSON, formatMarkdown, formatHTML)
	choiceFlag(cmd, &c.view.Sort, "sort", "rank families by this `measure`", analyzer.ByBytes, analyzer.ByKeys, analyzer.ByHeat)
	cmd.Flags().BoolVar(&c.view.Tree, "tree", false, "show the hierarchy of prefixes")
	registerSavingsFlags(cmd, &c.analysis.settings.Savings)
	registerFindingsFlags(cmd, &c.analysis.settings.Findings)
	c.analysis.register(cmd)
	return cmd
}

func (c *scanCommand) run(args []string) error {
	state, err := c.analysis.analyze(args, &c.output)
	if err != nil {
		return err
	}
	c.analysis.redact.states(state)
	c.view.Top = int(c.analysis.top)
	c.view.Tree = c.view.Tree || c.output.format == formatHTML
	result, err := analyzer.Summarize(state, c.view)
	if err != nil {
		return err
	}
	switch c.output.format {
	case formatJSON:
		err = c.output.write(func(w io.Writer) error { return report.WriteSaved(w, result) })
	case formatHTML:
		err = writeReport(&c.output, result, report.ScanPage)
	default:
		err = writeReport(&c.output, result, report.Scan)
	}
	if err != nil {
		return err
	}
	return concludeAnalysis(state)
}
