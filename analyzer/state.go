// Package analyzer turns priced keys into one result.
//
// Scan reads sources into a State: sums, bins and rankings that merge exactly
// and in any order, whether they come from threads, shards or saved reports.
// Summarize turns a State into the Result that people and programs read.
package analyzer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/analyzer/savings"
	"github.com/rdbcost/rdbcost/costmodel"
)

// Settings are the choices that shape a State. States merge only if theirs are equal.
type Settings struct {
	Pricing costmodel.Options `json:"pricing"`
	Filter  Filter            `json:"filter"`
	// Families are globs that claim keys ahead of inference. The first match wins.
	Families []string         `json:"families,omitempty"`
	Savings  savings.Options  `json:"savings,omitzero"`
	Findings findings.Options `json:"findings,omitzero"`
}

// Conflict returns an error that names the first setting that differs, or nil.
func (s Settings) Conflict(other Settings) error {
	a, b := s.Pricing, other.Pricing
	switch {
	case a.Target != b.Target:
		return errors.New("they were made with a different --target")
	case a.Allocator != b.Allocator:
		return errors.New("they were made with a different --allocator")
	case !a.SameSettings(b):
		return errors.New("they were made with a different --config or --set")
	case !s.Filter.Equal(other.Filter):
		return errors.New("they were made with different filters")
	case !slices.Equal(s.Families, other.Families):
		return errors.New("they were made with different --family rules")
	case s.Savings != other.Savings:
		return errors.New("they were made with different options for savings")
	case s.Findings != other.Findings:
		return errors.New("they were made with different thresholds")
	}
	return nil
}

// State is all that is known about the keys of one or more shards. It is the
// part of a saved report that is read back.
type State struct {
	Settings Settings `json:"settings"`
	// Redacted is the fingerprint of the key that hashed the names, if any did.
	Redacted string  `json:"redacted,omitempty"`
	Shards   []Shard `json:"shards"`
	Slots    *Slots  `json:"slots"`
	Tags     Tags    `json:"tags,omitzero"`
	// The rest covers only the keys that pass the filter.
	Patterns     []*families.Tracked[Tally] `json:"patterns"`
	Biggest      []BigKey                   `json:"biggest"`
	MostElements []BigKey                   `json:"most_elements"`
	Savings      savings.State              `json:"savings,omitzero"`
	Findings     findings.State             `json:"findings,omitzero"`
}

func newState(settings Settings) *State {
	return &State{
		Settings: settings, Patterns: []*families.Tracked[Tally]{}, Biggest: []BigKey{}, MostElements: []BigKey{},
	}
}

// Merge adds the state of other shards, which it consumes.
func (s *State) Merge(other *State) error {
	if err := s.Settings.Conflict(other.Settings); err != nil {
		return fmt.Errorf("cannot merge %s with %s: %w", s.Label(), other.Label(), err)
	}
	if len(s.Shards) > 0 && s.Redacted != other.Redacted {
		return fmt.Errorf("cannot merge %s with %s: redact both under one RDBCOST_REDACT_KEY, or neither", s.Label(), other.Label())
	}
	s.Redacted, s.Shards = other.Redacted, append(s.Shards, other.Shards...)
	slices.SortStableFunc(s.Shards, func(a, b Shard) int { return cmp.Compare(a.Origin.Label, b.Origin.Label) })
	longest := max(SavedBigKeys, len(s.Biggest), len(other.Biggest))
	s.absorb(other)
	s.trimRankings(longest)
	return nil
}

// absorb takes over what other knows about its keys.
func (s *State) absorb(other *State) {
	s.Patterns = families.Merge(append(s.Patterns, other.Patterns...))
	s.Biggest = append(s.Biggest, other.Biggest...)
	s.MostElements = append(s.MostElements, other.MostElements...)
	if s.Slots == nil {
		s.Slots = other.Slots
	} else {
		s.Slots.merge(other.Slots)
	}
	s.Tags.merge(&other.Tags)
	s.Savings.Merge(&other.Savings)
	s.Findings.Merge(&other.Findings)
}

func (s *State) trimRankings(length int) {
	s.Biggest = byBytes.best(s.Biggest, length)
	s.MostElements = byElements.best(s.MostElements, length)
}

// Label names the state by its first source.
func (s *State) Label() string { return s.Shards[0].Origin.Label }

// Total is every key of every shard, whatever the filter, and the keyspace tables.
func (s *State) Total() (total Sum) {
	for i := range s.Shards {
		total.Add(s.Shards[i].Total())
	}
	return total
}

// Tables is the bytes of the keyspace tables, or 0 under a filter: they belong to no key.
func (s *State) Tables() (bytes int64) {
	if s.Settings.Filter.IsZero() {
		for i := range s.Shards {
			bytes += s.Shards[i].Tables
		}
	}
	return bytes
}

// Partial reports whether some source was read only up to its damage.
func (s *State) Partial() bool {
	return slices.ContainsFunc(s.Shards, func(shard Shard) bool { return shard.Damage != "" })
}

// Time is that of the latest shard, in Unix seconds, or 0 if none is known.
func (s *State) Time() (latest int64) {
	for i := range s.Shards {
		latest = max(latest, s.Shards[i].Origin.Time)
	}
	return latest
}

// Server returns the cost model of the largest shard, which speaks for a mixed fleet.
func (s *State) Server() (*costmodel.Server, error) {
	return costmodel.New(slices.MaxFunc(s.Shards, func(a, b Shard) int { return cmp.Compare(a.All.Bytes, b.All.Bytes) }).Server)
}

// FamilyTally is a family with the sum of its tracked patterns.
type FamilyTally struct {
	Pattern string
	Tally
}

// Weights returns the tracked patterns as families.Group takes them.
func (s *State) Weights() []families.Weighted {
	weights := make([]families.Weighted, len(s.Patterns))
	for i, p := range s.Patterns {
		weights[i] = families.Weighted{Pattern: p.Pattern, Keys: p.Tally.Keys, Bytes: p.Tally.Bytes}
	}
	return weights
}

// Families groups the tracked patterns, the largest family first.
func (s *State) Families() []*FamilyTally { return s.FamiliesNamed(families.Group(s.Weights())) }

// FamiliesNamed is Families with a given family for each tracked pattern.
func (s *State) FamiliesNamed(names []string) []*FamilyTally {
	byName := map[string]*FamilyTally{}
	for i, name := range names {
		if byName[name] == nil {
			byName[name] = &FamilyTally{Pattern: name}
		}
		byName[name].Merge(&s.Patterns[i].Tally)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *FamilyTally) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Pattern, b.Pattern))
	})
}
