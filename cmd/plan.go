package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/plan"
	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/report"
)

type planCommand struct {
	output   outputFlags
	analysis analysisFlags
	options  plan.Options
	history  []string
}

func newPlanCommand() *cobra.Command {
	c := planCommand{options: plan.Defaults()}
	cmd := &cobra.Command{
		Use:   "plan SOURCE...",
		Short: "Say how much RAM and how many shards to provision, and when memory runs out",
		Example: `  rdbcost plan dump.rdb --growth 10%/month --maxmemory 8gb
  rdbcost plan shards/ --history reports/ --node-ram 16gb -o plan.html
  rdbcost plan dump.rdb --shards 6
  rdbcost plan dump.rdb --growth 2gb/month --horizon 2years --price-per-gib-month 9.50`,
		Args: someSources,
		RunE: func(_ *cobra.Command, args []string) error { return c.run(args) },
	}
	c.registerAssumptions(cmd)
	c.output.register(cmd, formatTable, formatJSON, formatMarkdown, formatHTML)
	c.analysis.register(cmd)
	for _, filter := range []string{"match", "regex", "type", "db", "min-bytes", "ttl"} {
		cmd.Flags().Lookup(filter).Hidden = true // a plan sizes whole servers
	}
	return cmd
}

func (c *planCommand) registerAssumptions(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &c.options
	size := func(value *int64, name, usage string) { flags.Var((*bytesize.Size)(value), name, usage) }
	fraction := func(value *float64, name, usage string) { flags.Var((*percentFlag)(value), name, usage) }

	flags.Var((*growthFlag)(&o.Growth), "growth", "grow every family at this `rate`, such as 10%/month or 2gb/week")
	flags.StringArrayVar(&c.history, "history", nil, "fit each family's growth to this earlier dump, saved report or `folder` of them; repeatable")
	choiceFlag(cmd, &o.Fit, "fit", "the `curve` to fit to the history", plan.Linear, plan.Compound)
	flags.Var((*daysFlag)(&o.Horizon), "horizon", "provision for this `time` ahead, such as 90days or 18months")
	size(&o.MaxMemory, "maxmemory", "today's maxmemory of each shard (default: from the server, --info or --config)")
	size(&o.NodeRAM, "node-ram", "today's RAM of each node, of which maxmemory gets its share")
	flags.IntVar(&o.Shards, "shards", 0, "plan for this `number` of shards (default: by their size)")
	size(&o.MinShardSize, "min-shard-size", "recommend fewer shards than today's if they would stay below this")
	size(&o.MaxShardSize, "max-shard-size", "recommend enough shards that none passes this")
	flags.IntVar(&o.Replicas, "replicas", o.Replicas, "the `number` of replicas of each shard")
	size(&o.Overhead, "overhead", "what a server holds besides its keys (default: as the source shows, else 1 MiB)")
	size(&o.Backlog, "repl-backlog", "the replication backlog (default: 1% of a shard, at least 1 MiB)")
	fraction(&o.Headroom, "headroom", "the part of maxmemory to leave free at the horizon")
	fraction(&o.CopyOnWrite, "copy-on-write", "the part of maxmemory that is copied during a fork")
	fraction(&o.Fragmentation, "fragmentation", "what fragmentation adds to maxmemory")
	fraction(&o.MaxMemoryShare, "maxmemory-share", "the most of a node's RAM that maxmemory may be")
	fraction(&o.Evict, "evict", "the part of the data that each eviction policy is asked to free")
	flags.IntVar(&o.Savings, "savings", o.Savings, "plan again with this `number` of the largest savings made")
	flags.Var((*priceFlag)(&o.Price), "price-per-gib-month", "the `price` of a GiB of RAM for a month, in any currency")
}

func (c *planCommand) run(args []string) error {
	if err := c.check(); err != nil {
		return usageError(c.output.cmd, err)
	}
	paths, err := c.historyPaths()
	if err != nil {
		return fmt.Errorf("--history: %w", err)
	}
	today, err := c.analysis.analyze(args, &c.output, paths...)
	if err != nil {
		return err
	}
	// These two flags describe today's source alone.
	past := c.analysis
	past.now, past.info = 0, infoFlag{}
	states := []*analyzer.State{today}
	for _, path := range paths {
		state, err := past.analyze([]string{path}, &c.output)
		if err != nil {
			return err
		}
		states = append(states, state)
	}
	c.analysis.redact.states(states...)
	history, err := plan.Snapshots(today, states[1:])
	if err != nil {
		return err
	}
	result, err := plan.New(today, history, c.options, int(c.analysis.top))
	if err != nil {
		return err
	}
	if err := writeReport(&c.output, result, report.Plan); err != nil {
		return err
	}
	return concludeAnalysis(append(history, today)...)
}

// check refuses what can be refused before any source is read.
func (c *planCommand) check() error {
	filter, err := c.analysis.filters.filter()
	switch given := c.output.cmd.Flags().Changed; {
	case err != nil:
		return err
	case !filter.IsZero():
		return errors.New("a plan sizes whole servers, so it takes no filter")
	case given("growth") && given("history"):
		return errors.New("give either --growth or --history, which fits the growth")
	case given("fit") && !given("history"):
		return errors.New("--fit needs --history")
	case given("shards") && c.options.Shards == 0:
		return errors.New("--shards must be at least 1")
	case given("min-shard-size") && c.options.MinShardSize > c.options.MaxShardSize:
		return errors.New("--min-shard-size is more than --max-shard-size")
	}
	c.options.MinShardSize = min(c.options.MinShardSize, c.options.MaxShardSize)
	return c.options.Validate()
}

// historyPaths lists the files of --history, with each folder's own.
func (c *planCommand) historyPaths() (paths []string, err error) {
	inputs, err := findInputs(c.history, nil)
	for _, in := range inputs {
		if in.isURL || in.arg == stdinArg {
			return nil, errors.New("name a dump, a saved report or a folder of them")
		}
		paths = append(paths, in.arg)
	}
	return paths, err
}
