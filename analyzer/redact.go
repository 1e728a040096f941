package analyzer

import (
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/internal/redact"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Redact takes the key names and the rare words out of states, and so out of
// all that is made from them. States that will be compared go in one call, so
// that they hide the same words. Those already redacted stay as they are.
func Redact(hasher *redact.Hasher, states ...*State) {
	states = slices.DeleteFunc(slices.Clone(states), func(s *State) bool { return s.Redacted != "" })
	var patterns []families.Weighted
	for _, s := range states {
		patterns = append(patterns, s.Weights()...)
	}
	censor := families.NewCensor(patterns, hasher.Word)
	for _, s := range states {
		// A filter for one customer leaves that name looking like structure.
		censor.Suspect(strings.Join(s.Settings.Filter.Match, " ") + " " + s.Settings.Filter.Regex)
	}
	for _, s := range states {
		s.redact(hasher, censor)
	}
}

func (s *State) redact(hasher *redact.Hasher, censor *families.Censor) {
	s.redactSavings()
	locate := families.Locator(s.Weights(), s.Settings.Families)
	for _, p := range s.Patterns {
		p.Pattern = censor.Pattern(p.Pattern)
	}
	names := families.Group(s.Weights())
	hide := func(name []byte) []byte {
		if i := locate(name); i >= 0 {
			return hasher.Name(keyspace.Unescape(names[i]), name)
		}
		return hasher.Name(families.Outline(name), name)
	}
	for _, ranking := range [][]BigKey{s.Biggest, s.MostElements} {
		for i := range ranking {
			ranking[i].Key = hide(ranking[i].Key)
		}
	}
	for _, p := range s.Patterns {
		p.Tally.Findings.RenameKeys(hide)
	}
	s.redactSpread(func(tag []byte) []byte { return []byte(hasher.Word(string(tag))) })
	for i := range s.Shards {
		if s.Shards[i].Damage != "" {
			s.Shards[i].Damage = s.Shards[i].Origin.Label + " is damaged" // the cause names a key
		}
	}
	s.Patterns, s.Settings, s.Redacted = families.Merge(s.Patterns), s.Settings.censored(censor), hasher.Fingerprint()
}

func (s Settings) censored(censor *families.Censor) Settings {
	all := func(globs []string) (censored []string) {
		for _, glob := range globs {
			censored = append(censored, censor.Glob(glob))
		}
		return censored
	}
	s.Families, s.Filter.Match, s.Filter.Regex = all(s.Families), all(s.Filter.Match), censor.Glob(s.Filter.Regex)
	return s
}
