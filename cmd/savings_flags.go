package cmd

import (
	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer/savings"
)

func registerSavingsFlags(cmd *cobra.Command, options *savings.Options) {
	cmd.Flags().BoolVar(&options.Compare, "compare", false, "also price the data on the newest Redis and Valkey")
}
