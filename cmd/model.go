package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer/sizing"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/report"
)

type modelCommand struct {
	output   outputFlags
	pricing  pricingFlags
	dataset  sizing.Dataset
	typeName string
	ttl      bool
	caches   percentages
}

const allTargets = "all"

func newModelCommand() *cobra.Command {
	c := modelCommand{typeName: keyspace.String.String()}
	cmd := &cobra.Command{
		Use:   "model",
		Short: "Price data that does not exist yet",
		Long: `Price data that does not exist yet: a number of keys that are all alike.

Every release is shown side by side, unless --target names one, or several with
commas between them.`,
		Example: `  rdbcost model --keys 100M --name-bytes 24 --value-bytes 8 --integers
  rdbcost model --keys 50M --name-bytes 40 --ttl --type hash --elements 8 \
      --field-bytes 10 --value-bytes 20 --target valkey-9.1
  rdbcost model --keys 200M --name-bytes 32 --value-bytes 1KiB --cache 15%,30%`,
		Args: exactArgs(),
		RunE: func(*cobra.Command, []string) error { return c.run() },
	}
	flags, d := cmd.Flags(), &c.dataset
	var types []string
	for _, t := range sizing.Types {
		types = append(types, t.String())
	}
	flags.Var((*quantity)(&d.Keys), "keys", "the `number` of keys, such as 50M")
	flags.Var((*bytesize.Size)(&d.NameBytes), "name-bytes", "the `length` of each key's name")
	choiceFlag(cmd, &c.typeName, "type", "the keys' `type`", types...)
	flags.Var((*quantity)(&d.Elements), "elements", "the `number` of fields, items, members or entries in each key")
	flags.Var((*bytesize.Size)(&d.FieldBytes), "field-bytes", "the `length` of each field of a hash")
	flags.Var((*bytesize.Size)(&d.ValueBytes), "value-bytes", "the `length` of each string, hash value, item, member or stream entry")
	flags.BoolVar(&d.Integers, "integers", false, "values are whole numbers of --value-bytes digits")
	flags.Float64Var(&d.Score, "score", 1_800_000_000, "a typical `score` of a sorted set")
	flags.BoolVar(&c.ttl, "ttl", false, "every key has a TTL")
	flags.Var((*percentage)(&d.TTLShare), "ttl-share", "this `percentage` of the keys has a TTL")
	flags.Var(&c.caches, "cache", "also price caches that hold these `percentages` of the keys")
	cmd.MarkFlagsMutuallyExclusive("ttl", "ttl-share")
	c.pricing.register(cmd)
	c.output.register(cmd, formatTable, formatJSON, formatMarkdown)
	return cmd
}

func (c *modelCommand) run() error {
	if err := c.describe(); err != nil {
		return usageError(c.output.cmd, err)
	}
	targets, err := c.targets()
	if err != nil {
		return err
	}
	if err := c.output.prepare(c.pricing.files...); err != nil {
		return err
	}
	result, err := sizing.Price(c.dataset, targets, c.caches)
	if err != nil {
		return err
	}
	return writeReport(&c.output, result, report.Model)
}

// describe completes the dataset. No length has a default, which would be a guess.
func (c *modelCommand) describe() error {
	d, given := &c.dataset, c.output.cmd.Flags().Changed
	if err := d.Type.UnmarshalText([]byte(c.typeName)); err != nil {
		return err
	}
	applies := map[string]bool{"elements": d.Type != keyspace.String, "field-bytes": d.Type == keyspace.Hash, "score": d.Type == keyspace.ZSet}
	var missing []string
	for _, flag := range []string{"keys", "name-bytes", "elements", "field-bytes", "value-bytes", "score"} {
		switch needed, varies := applies[flag]; {
		case varies && !needed && given(flag):
			return fmt.Errorf("--%s does not apply to a %s: choose a --type", flag, d.Type)
		case (needed || !varies) && !given(flag) && flag != "score":
			missing = append(missing, "--"+flag)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("a model of %s keys needs %s", d.Type, strings.Join(missing, ", "))
	}
	if !applies["score"] {
		d.Score = 0
	}
	if c.ttl {
		d.TTLShare = 1
	}
	return nil
}

func (c *modelCommand) targets() ([]costmodel.Options, error) {
	names := strings.FieldsFunc(strings.ToLower(c.pricing.target), func(r rune) bool { return r == ',' })
	if len(names) == 0 || slices.Contains(names, allTargets) {
		names = costmodel.Profiles()
	}
	c.pricing.target = ""
	options, err := c.pricing.options()
	if err != nil {
		return nil, err
	}
	targets := make([]costmodel.Options, len(names))
	for i, name := range names {
		if options.Target, err = profileName(name); err != nil {
			return nil, err
		}
		targets[i] = options
	}
	return targets, nil
}
