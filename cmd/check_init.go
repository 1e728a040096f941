package cmd

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/budget"
)

// writeStarter is check --init. It reads the sources twice: to find the
// families, and then to measure what their patterns match.
func (c *checkCommand) writeStarter(args []string) error {
	if err := c.prepareStarter(); err != nil {
		return err
	}
	families, err := c.findFamilies(args)
	if err != nil {
		return err
	}
	starter := budget.NewStarter(families)
	verdict, err := c.judge(args, starter.Budget, nil)
	if err != nil {
		return err
	}
	return c.output.write(writeBytes(starter.Write(verdict)))
}

func (c *checkCommand) prepareStarter() error {
	if c.limits.given() || c.newBaseline != "" || c.output.format != "" || c.redact.on {
		return usageError(c.output.cmd, errors.New("--init writes a new budget, as YAML, to -o FILE or standard output: it takes no limit, filter, budget, baseline, --format or --redact"))
	}
	if old, err := os.Stat(c.output.path); err == nil && old.Size() > 0 && c.output.stream() == nil {
		return fmt.Errorf("%s exists, and --init never overwrites a file: remove it, or choose another name", c.output.path)
	}
	return nil
}

func (c *checkCommand) findFamilies(args []string) (families []*analyzer.FamilyTally, err error) {
	inputs, err := findInputs(args, nil)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(inputs, input.isPipe) {
		c.output.note("a pipe can be read only once, so the budget has no rule for each family: give a file to get those")
		return nil, nil
	}
	err = c.read(args, func(s *sources) error {
		state, err := analyzer.Scan(c.output.cmd.Context(), s.shards, analyzer.ScanOptions{Settings: analyzer.Settings{Pricing: s.pricing}})
		if err == nil {
			families = state.Families()
		}
		return err
	})
	return families, err
}
