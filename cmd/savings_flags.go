package cmd

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer/savings"
)

func registerSavingsFlags(cmd *cobra.Command, options *savings.Options) {
	flags := cmd.Flags()
	flags.BoolVar(&options.Compare, "compare", false, "also price the data on the newest Redis and Valkey")
	flags.Func("drop-idle-after", "offer to drop keys that have lain unused for this `long` (default 30d)", func(text string) error {
		idle, err := time.ParseDuration(text)
		if days, found := strings.CutSuffix(text, "d"); found {
			var n uint64
			n, err = strconv.ParseUint(days, 10, 16)
			idle = time.Duration(n) * 24 * time.Hour
		}
		if err != nil || idle < time.Second {
			return errors.New("use a length of time such as 90d or 12h")
		}
		if options.IdleSeconds = int64(idle / time.Second); idle == savings.DefaultIdle {
			options.IdleSeconds = 0 // so that such reports merge with those made by default
		}
		return nil
	})
}
