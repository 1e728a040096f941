package budget

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/keyspace"
)

// BaselineFromReport works out the totals of the growth rules from a saved
// report of scan. It refuses where they would not be exact.
func (b Budget) BaselineFromReport(file []byte) (*Baseline, error) {
	state, err := analyzer.Load(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	const cure = "write a baseline with check --write-baseline"
	if flaw := flawOf(state); flaw != "" {
		return nil, fmt.Errorf("the report %s, so growth cannot be measured from it: %s", flaw, cure)
	}
	baseline := &Baseline{PricedFor: state.PricedFor()}
	for _, rule := range b {
		if rule.Growth == nil {
			continue
		}
		total, err := rule.totalIn(state)
		if err != nil {
			return nil, fmt.Errorf("the report has no exact total for rule %q, as %w: %s", rule.Label(), err, cure)
		}
		baseline.Rules = append(baseline.Rules, BaselineRule{Scope: rule.fingerprint(), Total: Total(total)})
	}
	return baseline, nil
}

func flawOf(state *analyzer.State) string {
	switch {
	case state.Partial():
		return "is partial"
	case state.Sampled():
		return "is of a sample"
	case !state.Settings.Filter.IsZero():
		return "was filtered"
	}
	for _, p := range state.Patterns {
		var modules int64 // which a check would estimate in the same way
		for _, kind := range p.Tally.Kinds {
			if kind.Type >= keyspace.Module {
				modules += kind.Keys
			}
		}
		if p.Tally.Estimated.Keys > modules && slices.ContainsFunc(state.Shards, func(s analyzer.Shard) bool { return s.Origin.Live }) {
			return "is of a server whose keys were measured but not read"
		}
	}
	return ""
}

// totalIn adds up the scope's keys from a state, which counts keys by database,
// or else by pattern and type.
func (s *Scope) totalIn(state *analyzer.State) (total analyzer.Sum, err error) {
	if s.Whole() {
		return state.Total(), nil
	}
	var inDBs, elsewhere analyzer.Sum
	for _, shard := range state.Shards {
		for _, db := range shard.Databases {
			if admits(s.DBs, db.DB) {
				inDBs.Add(db.Selected)
			} else {
				elsewhere.Add(db.Selected)
			}
		}
	}
	switch {
	case inDBs.Keys == 0 || s.anyName() && len(s.Except)+len(s.Types) == 0:
		return inDBs, nil
	case elsewhere.Keys > 0:
		return total, errors.New("it does not split a database by name or type")
	case state.Redacted != "" && (!s.anyName() || len(s.Except) > 0):
		return total, errors.New("its names are redacted")
	}
	return s.totalByPattern(state)
}

func (s *Scope) totalByPattern(state *analyzer.State) (total analyzer.Sum, err error) {
	match, except := compileGlobs(s.matchOrAll()), compileGlobs(s.Except)
	for _, p := range state.Patterns {
		var ofType analyzer.Sum
		for _, kind := range p.Tally.Kinds {
			if admits(s.Types, kind.Type) {
				ofType.Add(kind.Sum)
			}
		}
		// A --family rule leaves none of its keys to later rules or to inference.
		claimed := state.Settings.Families
		if at := slices.Index(claimed, p.Rule); at >= 0 {
			claimed = claimed[:at]
		}
		names := keyspace.CompileGlob(p.Glob())
		switch in, out := overlapOf(match, names, claimed), overlapOf(except, names, claimed); {
		case ofType.Keys == 0 || in == none || out == all:
		case in == all && out == none:
			total.Add(ofType)
		default:
			return total, fmt.Errorf("the rule may cover only some of the keys that it counts as %s (scan --family keeps a pattern's keys apart)", names)
		}
	}
	return total, nil
}

// overlap is how many of a pattern's keys some globs match.
type overlap uint8

const (
	none overlap = iota
	unknown
	all
)

func overlapOf(globs []*keyspace.Glob, names *keyspace.Glob, claimed []string) (most overlap) {
	for _, glob := range globs {
		switch {
		case slices.Contains(claimed, glob.String()):
		case glob.Covers(names):
			return all
		case glob.Meets(names):
			most = unknown
		}
	}
	return most
}
