package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer"
)

// analysisFlags turn sources into one state, for scan, diff and plan.
type analysisFlags struct {
	sourceFlags
	filters      filterFlags
	settings     analyzer.Settings
	info         infoFlag
	redact       redactFlag
	top          uint32
	allowPartial bool
	allowOverlap bool
}

func (f *analysisFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Uint32Var(&f.top, "top", 10, "show this many `rows` of each ranking; 0 for all that are tracked; 200 in HTML")
	flags.StringArrayVar(&f.settings.Families, "family", nil, "make one family of the keys that match this `glob`; repeatable, the first match wins")
	f.redact.register(cmd)
	f.filters.register(cmd)
	f.info.register(cmd)
	f.sourceFlags.register(cmd)
	flags.BoolVar(&f.allowPartial, "allow-partial", false, "report what comes before the damage in a dump, with exit code 4")
	flags.BoolVar(&f.allowOverlap, "allow-overlap", false, "add up sources even if they seem to hold the same keys")
}

// analyze scans the sources and merges them with any saved reports among them.
func (f *analysisFlags) analyze(args []string, output *outputFlags, otherInputs ...string) (*analyzer.State, error) {
	filter, err := f.filters.filter()
	if err != nil {
		return nil, err
	}
	sources, err := f.open(args, output, append(otherInputs, f.info.path)...)
	if err != nil {
		return nil, err
	}
	defer sources.close()
	if output.format == formatHTML && !output.cmd.Flags().Changed("top") {
		f.top = analyzer.SavedBigKeys // a page can scroll and search
	}
	if err := f.info.apply(sources); err != nil {
		return nil, err
	}
	settings := f.settings
	settings.Pricing, settings.Filter = sources.pricing, filter

	var states []*analyzer.State
	for _, saved := range sources.saved {
		if err := f.accept(saved, settings); err != nil {
			return nil, err
		}
		states = append(states, saved.state)
	}
	if len(sources.shards) > 0 {
		options := analyzer.ScanOptions{Settings: settings, BigKeys: int(f.top)}
		if f.allowPartial {
			options.Tolerates = isDamage
		}
		defer sources.showProgress()()
		state, err := analyzer.Scan(output.cmd.Context(), sources.shards, options)
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	for _, state := range states[1:] {
		if err := states[0].Merge(state); err != nil {
			return nil, err
		}
	}
	if f.allowOverlap {
		return states[0], nil
	}
	return states[0], states[0].CheckDistinct()
}

// accept refuses a saved report that cannot answer what the flags ask. With no
// flags, a report is shown as it was made.
func (f *analysisFlags) accept(saved savedReport, asked analyzer.Settings) error {
	if saved.state.Partial() && !f.allowPartial {
		return fmt.Errorf("%s is a partial report, made from a damaged dump: pass --allow-partial to use it all the same", saved.label)
	}
	if f.now != 0 {
		return fmt.Errorf("%s is a saved report, whose time is fixed: --now needs the dump", saved.label)
	}
	if asked.Conflict(analyzer.Settings{}) == nil {
		return nil
	}
	if err := asked.Conflict(saved.state.Settings); err != nil {
		return fmt.Errorf("%s is a saved report, and the flags do not fit its figures: %w. Scan the dump again", saved.label, err)
	}
	return nil
}

// concludeAnalysis gives the exit code of a report that has been written.
func concludeAnalysis(states ...*analyzer.State) error {
	for _, state := range states {
		if state.Partial() {
			return exitPartial
		}
	}
	return nil
}
