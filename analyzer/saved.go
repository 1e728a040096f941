package analyzer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/textfile"
)

// MaxSavedBytes is the size of the largest saved report that Load reads.
const MaxSavedBytes = 128 << 20

// Load reads the state of a saved report.
func Load(r io.Reader) (*State, error) {
	text, err := textfile.Read(r, MaxSavedBytes)
	if err != nil {
		return nil, err
	}
	var saved struct {
		Schema int
		State  json.RawMessage
	}
	if err := json.Unmarshal(text, &saved); err != nil {
		return nil, fmt.Errorf("not a whole saved report: %w", err)
	}
	switch {
	case saved.Schema > Schema:
		return nil, fmt.Errorf("the report has schema %d, and this rdbcost reads up to %d: upgrade rdbcost", saved.Schema, Schema)
	case saved.Schema < 1 || saved.State == nil:
		return nil, errors.New("this JSON is not a saved report: write one with 'rdbcost scan SOURCE -o report.json'")
	}
	var state State
	if err = json.Unmarshal(saved.State, &state); err == nil {
		err = state.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the saved report is damaged: %w", err)
	}
	loaded := newState(state.Settings)
	return loaded, loaded.Merge(&state)
}

// validate checks what Summarize relies on, and that the sums still agree.
func (s *State) validate() error {
	if len(s.Shards) == 0 || s.Slots == nil {
		return errors.New("it has no shards")
	}
	var inDatabases, inPatterns Sum
	for i := range s.Shards {
		if _, err := costmodel.New(s.Shards[i].Server); err != nil {
			return err
		}
		for _, db := range s.Shards[i].Databases {
			inDatabases.Add(db.Selected)
		}
	}
	if slices.Contains(s.Patterns, nil) {
		return errors.New("a tracked pattern is null")
	}
	for _, p := range s.Patterns {
		if err := validateTracked(p); err != nil {
			return err
		}
		inPatterns.Add(p.Tally.Sum)
	}
	if inPatterns != inDatabases {
		return errors.New("its families do not add up to its databases")
	}
	return errors.Join(s.Tags.validate(), s.Savings.Validate(), s.Findings.Validate())
}

func validateTracked(p *families.Tracked[Tally]) error {
	// No server holds this much, and sums of such figures cannot overflow.
	const mostBytes = 1 << 50
	t := &p.Tally
	if t.Keys <= 0 || t.Bytes < t.Keys || t.Bytes > mostBytes || t.Ledger.Total() != t.Bytes || t.Sizes.Total() != t.Keys {
		return errors.New("a family's figures do not add up")
	}
	return errors.Join(p.Validate(), t.Sizes.Validate(), t.Savings.Validate(), t.Findings.Validate())
}
