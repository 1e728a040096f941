package cmd

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer/findings"
)

func registerFindingsFlags(cmd *cobra.Command, options *findings.Options) {
	usage := "judge findings by this `name=value`, such as big-string=100KiB or cold-idle=7d; repeatable"
	cmd.Flags().Func("threshold", usage, func(pair string) error {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return errors.New("write name=value, where the name is one of " + strings.Join(findings.ThresholdNames(), ", "))
		}
		return options.Set(name, value)
	})
	completeWith(cmd, "threshold", findings.ThresholdNames())
}
