package cmd

import (
	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer/findings"
)

func registerFindingsFlags(cmd *cobra.Command, options *findings.Options) {}
