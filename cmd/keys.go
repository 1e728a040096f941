package cmd

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer/listing"
	"github.com/rdbcost/rdbcost/report"
)

type keysCommand struct {
	output       outputFlags
	filters      filterFlags
	sources      sourceFlags
	redact       redactFlag
	allowPartial bool
}

var keyWriters = map[format]func(io.Writer) report.KeyWriter{
	formatCSV: report.NewKeysCSV, formatJSONL: report.NewKeysJSONL, formatParquet: report.NewKeysParquet,
}

func newKeysCommand() *cobra.Command {
	var c keysCommand
	cmd := &cobra.Command{
		Use:   "keys SOURCE...",
		Short: "List every key with its size, as CSV, JSON Lines or Parquet",
		Long: `List every key with its size, as CSV, JSON Lines or Parquet.

Rows are streamed in the order of the sources, with these columns: db, key, type,
encoding, elements, bytes, memory_usage, rdb_bytes, expires_at, idle_seconds,
frequency, slot, largest_element_bytes, estimated, sampled and source.`,
		Example: `  rdbcost keys dump.rdb -o keys.csv
  rdbcost keys dump.rdb --match 'session:*' --ttl none --min-bytes 10KiB
  rdbcost keys dump.rdb --type hash --format jsonl | jq -r .key
  rdbcost keys shards/ -o keys.parquet`,
		Args: someSources,
		RunE: func(_ *cobra.Command, args []string) error { return c.run(args) },
	}
	c.output.register(cmd, formatCSV, formatJSONL, formatParquet)
	c.filters.register(cmd)
	c.sources.register(cmd)
	c.redact.register(cmd)
	cmd.Flags().BoolVar(&c.allowPartial, "allow-partial", false, "list what comes before the damage in a dump, with exit code 4")
	return cmd
}

func (c *keysCommand) run(args []string) error {
	filter, err := c.filters.filter()
	if err != nil {
		return err
	}
	sources, err := c.sources.open(args, &c.output)
	if err != nil {
		return err
	}
	defer sources.close()
	if err := sources.needKeys(); err != nil {
		return err
	}
	options := listing.Options{Pricing: sources.pricing, Filter: filter}
	if c.allowPartial {
		options.Tolerates = isDamage
	}
	if c.redact.on {
		options.Hide = c.redact.name
	}
	listed, err := c.list(sources, options)
	if err != nil {
		return err
	}
	return c.conclude(listed, !filter.IsZero())
}

func (c *keysCommand) list(sources *sources, options listing.Options) (listed []listing.Source, err error) {
	// On a terminal the rows show the progress, and a bar would tear them.
	if _, onTerminal := terminalWidth(c.output.stream()); !onTerminal {
		defer sources.showProgress()()
	} else if c.output.format == formatParquet {
		return nil, errors.New("a terminal cannot show Parquet: name a file with -o")
	}
	err = c.output.write(func(w io.Writer) (err error) {
		writer := keyWriters[c.output.format](w)
		if listed, err = listing.List(c.output.cmd.Context(), sources.shards, options, writer); err != nil {
			return err
		}
		return writer.Close()
	})
	return listed, err
}

// conclude says on standard error what the rows have no room for.
func (c *keysCommand) conclude(listed []listing.Source, filtered bool) (status error) {
	var rows, dropped int64
	var notes []string
	for _, source := range listed {
		rows, dropped = rows+source.Rows, dropped+source.Dropped
		notes = append(notes, source.Pricing.Notes...)
		if source.Population > 0 {
			notes = append(notes, fmt.Sprintf("The rows of %s are a sample of its %s.", source.Label, report.Plural(source.Population, "key", "keys")))
		}
		if source.Damage != "" {
			tell(c.output.cmd.ErrOrStderr(), "PARTIAL: keys after the damage are missing: "+source.Damage)
			status = exitPartial
		}
	}
	for _, o := range listing.Overlaps(listed) {
		notes = append(notes, fmt.Sprintf("%s and %s %s: a sum over both counts keys twice.", o.Shards[0], o.Shards[1], o.Sign))
	}
	if dropped > 0 {
		notes = append(notes, report.Plural(dropped, "key", "keys")+" had expired and would not be loaded.")
	}
	if rows == 0 && filtered {
		notes = append(notes, "No key passes the filter.")
	}
	for i, note := range notes {
		if !slices.Contains(notes[:i], note) {
			c.output.note(note)
		}
	}
	return status
}
