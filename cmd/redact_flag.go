package cmd

import (
	"cmp"
	"crypto/rand"
	"os"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/internal/redact"
)

// redactFlag hides key names.
type redactFlag struct {
	on     bool
	hasher *redact.Hasher
}

func (f *redactFlag) register(cmd *cobra.Command) {
	f.hasher = redact.New(cmp.Or(os.Getenv("RDBCOST_REDACT_KEY"), rand.Text()))
	cmd.Flags().BoolVar(&f.on, "redact", false, "replace key names and rare words by hashes, keyed at random or by $RDBCOST_REDACT_KEY")
}

// name returns a key's name as it may be shown. It is safe for concurrent use.
func (f *redactFlag) name(name []byte) []byte {
	if !f.on {
		return name
	}
	return f.hasher.Name(families.Outline(name), name)
}

// states redacts, in one call, all states that a report is made from.
func (f *redactFlag) states(states ...*analyzer.State) {
	if f.on {
		analyzer.Redact(f.hasher, states...)
	}
}
