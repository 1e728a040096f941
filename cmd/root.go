// Package cmd wires readers, the cost model, analyses and reports into commands.
package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

// commands are listed in help in this order.
func commands() []*cobra.Command {
	return []*cobra.Command{
		newScanCommand(),
		newKeysCommand(),
		newExplainCommand(),
		newCheckCommand(),
		newDiffCommand(),
		newPlanCommand(),
		newModelCommand(),
		newKeygenCommand(),
		newSignCommand(),
		newVerifyCommand(),
		newVersionCommand(),
	}
}

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "rdbcost",
		Short: "Find out where the memory of Redis or Valkey goes, and what to do about it",
		Long: `Find out where the memory of Redis or Valkey goes, and what to do about it.

A SOURCE is a dump (plain, gzip, zstd or LZ4), - for standard input, a folder of
dumps, a redis://, rediss:// or unix:// URL, or a saved JSON report. Several
sources are the shards of one fleet.

Exit codes: 0 done, 1 error, 3 over budget, 4 partial report, 130 interrupted.`,
		Example: `  rdbcost scan dump.rdb
  rdbcost explain dump.rdb cart:1042
  rdbcost diff yesterday.rdb today.rdb
  rdbcost check dump.rdb --max-key-bytes 10MiB`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("rdbcost {{.Version}}\n")
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(commands()...)
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
}

// exactArgs wants one argument for each name.
func exactArgs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usageError(cmd, fmt.Errorf("%s is missing", names[len(args)]))
		case len(args) > len(names):
			return usageError(cmd, fmt.Errorf("too many arguments: use '%s'", cmd.UseLine()))
		}
		return nil
	}
}

func someSources(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usageError(cmd, errors.New("SOURCE is missing"))
	}
	return nil
}
