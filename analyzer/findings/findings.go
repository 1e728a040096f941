// Package findings tells what is wrong with a keyspace.
//
// While keys pass, a Collector notes the few that show a sign of trouble in the
// Tally of their pattern, and keeps a State of what concerns all keys. Both
// merge in any order. Judge then turns them into findings.
package findings

import (
	"errors"
	"slices"
)

// State is what findings need to know about all keys together. It holds no names.
type State struct {
	Ages
	// Horizons sums the keys with a TTL by the time that they have left.
	Horizons [numHorizons]Sum `json:"horizons,omitzero"`
	Calendar Calendar         `json:"calendar,omitzero"`
	// SharedKeys counts the keys whose idle time or LFU counter is not their own.
	SharedKeys int64 `json:"shared_keys,omitempty"`
	// Raised names, in order, the limits that some packed key is beyond: its
	// server had a higher one than was assumed.
	Raised []string `json:"raised,omitempty"`
}

// Merge adds other's keys.
func (s *State) Merge(other *State) {
	s.merge(&other.Ages)
	for i := range s.Horizons {
		s.Horizons[i].add(other.Horizons[i])
	}
	s.Calendar.merge(&other.Calendar)
	s.SharedKeys += other.SharedKeys
	s.Raised = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Raised, other.Raised))))
}

// Validate checks a state that was read from a file.
func (s *State) Validate() error {
	if slices.ContainsFunc(s.Horizons[:], func(sum Sum) bool { return sum.Keys < 0 || sum.Bytes < 0 }) {
		return errors.New("the counts of expiring keys are out of range")
	}
	return s.validate()
}
