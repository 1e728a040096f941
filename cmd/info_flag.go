package cmd

import (
	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer"
)

// infoFlag sets a saved INFO beside a dump.
type infoFlag struct{ path string }

func (f *infoFlag) register(cmd *cobra.Command) {}

// apply gives the sources what the file says about their server.
func (f *infoFlag) apply(s *sources) error { return nil }

var _ analyzer.Opener
