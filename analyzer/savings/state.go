package savings

import (
	"errors"
	"maps"
	"slices"
)

// State is what savings need to know about all keys together.
type State struct {
	Marks marks `json:"marks,omitempty"`
	// MostPacked is the largest compact collection under each setting that limits
	// entries. A dump records no setting, but this is the least that it can be.
	MostPacked [numCompactForms]int64 `json:"most_packed,omitzero"`
	Samples    samples                `json:"samples,omitempty"`
	// Elsewhere is how many more bytes the keys take, by profile, under Options.Compare.
	Elsewhere map[string]int64 `json:"elsewhere,omitempty"`
}

// Merge adds other's keys.
func (s *State) Merge(other *State) {
	for slot, run := range other.Marks {
		s.Marks.raise(slot, run)
	}
	for form, entries := range other.MostPacked {
		s.MostPacked[form] = max(s.MostPacked[form], entries)
	}
	for _, sample := range other.Samples {
		s.Samples.add(sample)
	}
	for profile, bytes := range other.Elsewhere {
		if s.Elsewhere == nil {
			s.Elsewhere = map[string]int64{}
		}
		s.Elsewhere[profile] += bytes
	}
}

// Validate checks a state that was read from a file.
func (s *State) Validate() error {
	if !inRange(slices.Collect(maps.Values(s.Marks))...) || !inRange(s.MostPacked[:]...) || !s.Samples.valid() {
		return errors.New("its figures for savings are out of range")
	}
	return nil
}
