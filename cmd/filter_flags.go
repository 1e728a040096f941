package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/keyspace"
)

// filterFlags select keys.
type filterFlags struct {
	selected analyzer.Filter
	types    []string
	minBytes bytesize.Size
}

func (f *filterFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.selected.Match, "match", nil, "only keys whose names match this Redis `glob`; repeatable")
	flags.StringVar(&f.selected.Regex, "regex", "", "only keys whose names match this `expression`")
	flags.StringSliceVar(&f.types, "type", nil, "only keys of these `types`, such as hash,zset")
	flags.IntSliceVar(&f.selected.DBs, "db", nil, "only keys in these `databases`")
	flags.Var(&f.minBytes, "min-bytes", "only keys of at least this `size`")
	choiceFlag(cmd, &f.selected.TTL, "ttl", "only keys with this `kind` of TTL", analyzer.TTLNone, analyzer.TTLAny)
}

// filter has its lists in order, so that the order of flags does not tell reports apart.
func (f *filterFlags) filter() (analyzer.Filter, error) {
	filter := f.selected
	filter.MinBytes = int64(f.minBytes)
	filter.Types = make([]keyspace.Type, len(f.types))
	for i, name := range f.types {
		if err := filter.Types[i].UnmarshalText([]byte(strings.ToLower(strings.TrimSpace(name)))); err != nil {
			return filter, fmt.Errorf("--type: %w", err)
		}
	}
	filter.Match, filter.Types, filter.DBs = sortedSet(filter.Match), sortedSet(filter.Types), sortedSet(filter.DBs)
	if len(filter.DBs) > 0 && filter.DBs[0] < 0 {
		return filter, fmt.Errorf("--db: there is no database %d", filter.DBs[0])
	}
	_, err := filter.Compile()
	return filter, err
}

func sortedSet[T cmp.Ordered](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}
