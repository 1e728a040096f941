package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer/explain"
	"github.com/rdbcost/rdbcost/report"
)

type explainCommand struct {
	output  outputFlags
	sources sourceFlags
	redact  redactFlag
	db, top uint32
	values  bool
}

func newExplainCommand() *cobra.Command {
	var c explainCommand
	cmd := &cobra.Command{
		Use:   "explain SOURCE KEY",
		Short: "Show every allocation of one key, and why it has its encoding",
		Long: `Show every allocation of one key, and why it has its encoding.

KEY is a name as any report prints it: \xHH stands for a byte, and … for the
middle that a narrow table cut out. Put -- before a name that starts with -.`,
		Example: `  rdbcost explain dump.rdb cart:1042
  rdbcost explain dump.rdb cart:1042 --target valkey-9.1
  rdbcost explain dump.rdb 'token:\xff\x00' --db 2 --values
  rdbcost explain redis://127.0.0.1:6379 cart:1042 --format json`,
		Args: exactArgs("SOURCE", "KEY"),
		RunE: func(_ *cobra.Command, args []string) error { return c.run(args[0], args[1]) },
	}
	c.output.register(cmd, formatTable, formatJSON, formatMarkdown)
	flags := cmd.Flags()
	flags.Uint32Var(&c.db, "db", 0, "look only in this `database` (default: in all)")
	flags.Uint32Var(&c.top, "top", 5, "show this many of the largest `elements`; 0 for all that are tracked")
	flags.BoolVar(&c.values, "values", false, "show the start of the value, or of the largest elements")
	c.sources.register(cmd)
	c.redact.register(cmd)
	return cmd
}

func (c *explainCommand) run(source, key string) error {
	if c.values && c.redact.on {
		return usageError(c.output.cmd, errors.New("--values shows data, which --redact is there to hide: choose one"))
	}
	sources, err := c.sources.open([]string{source}, &c.output)
	if err != nil {
		return err
	}
	defer sources.close()
	if err := sources.needKeys(); err != nil {
		return err
	}
	options := explain.Options{Pricing: sources.pricing, Top: int(c.top), Values: c.values}
	if c.output.cmd.Flags().Changed("db") {
		options.DB = new(int(c.db))
	}
	if c.redact.on {
		options.Hide = c.redact.name
	}
	stop := sources.showProgress()
	result, err := explain.Key(c.output.cmd.Context(), sources.shards, key, options)
	if stop(); err != nil {
		return err
	}
	return writeReport(&c.output, result, report.Explain)
}
