package diff

import (
	"maps"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/keyspace"
)

// tallies are a pattern's keys on the old side and on the new.
type tallies [2]analyzer.Tally

func (t *tallies) Merge(other *tallies) {
	for side := range t {
		t[side].Merge(&other[side])
	}
}

// pair is a family on both sides.
type pair struct {
	pattern       string
	before, after side
}

// lineUp infers families from the patterns of both states together, in the order of their names.
//
// Where one side had too many names and gave up some detail, merging makes the
// other give up the same, so a key is in the same family on both.
func lineUp(before, after *analyzer.State) []pair {
	tracked := families.Merge(patternsOf(before, after))
	weights := make([]families.Weighted, len(tracked))
	for i, p := range tracked {
		// Most keys are on both sides, so a sum would count them twice.
		weights[i] = families.Weighted{Pattern: p.Pattern, Keys: max(p.Tally[0].Keys, p.Tally[1].Keys), Bytes: max(p.Tally[0].Bytes, p.Tally[1].Bytes)}
	}
	byName := map[string]*tallies{}
	for i, name := range families.Group(weights) {
		if byName[name] == nil {
			byName[name] = new(tallies)
		}
		byName[name].Merge(&tracked[i].Tally)
	}
	var pairs []pair
	scales := [...]scale{{weight: before.Weight()}, {weight: after.Weight()}}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		pairs = append(pairs, pair{name, scales[0].next(&byName[name][0]), scales[1].next(&byName[name][1])})
	}
	return pairs
}

// patternsOf copies the states' patterns. One that lies within a --family rule
// of the other side joins that rule.
func patternsOf(states ...*analyzer.State) (tracked []*families.Tracked[tallies]) {
	for i, state := range states {
		var rules []*keyspace.Glob
		for _, rule := range states[1-i].Settings.Families {
			if !slices.Contains(state.Settings.Families, rule) {
				rules = append(rules, keyspace.CompileGlob(rule))
			}
		}
		for _, p := range state.Patterns {
			copied := &families.Tracked[tallies]{Pattern: p.Pattern}
			copied.Path = slices.Clone(p.Path)
			copied.Tally[i].Merge(&p.Tally)
			if at := slices.IndexFunc(rules, func(rule *keyspace.Glob) bool { return rule.Covers(keyspace.CompileGlob(p.Glob())) }); at >= 0 && p.Rule == "" {
				copied.Pattern = families.Pattern{Rule: rules[at].String()}
			}
			tracked = append(tracked, copied)
		}
	}
	return tracked
}

// side is a family on one side.
type side struct {
	// read is the keys that were read, each of which stands for weight keys.
	read   *analyzer.Tally
	weight float64
	analyzer.Sum
}

// scale extrapolates a sample's families. It rounds the running total, so that
// they add up to the total of a scan.
type scale struct {
	weight float64
	read   analyzer.Sum
}

func (s *scale) next(family *analyzer.Tally) side {
	earlier := s.read.Scaled(s.weight)
	s.read.Add(family.Sum)
	return side{family, s.weight, minus(s.read.Scaled(s.weight), earlier)}
}

func minus(a, b analyzer.Sum) analyzer.Sum {
	return analyzer.Sum{Keys: a.Keys - b.Keys, Bytes: a.Bytes - b.Bytes}
}
