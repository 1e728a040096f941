package explain

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/keyspace"
)

// conclude returns the one key that fits, or says what to ask for in its place.
func (s *search) conclude() (*Result, error) {
	switch {
	case len(s.best) == 0 || s.best[0].likeness >= similar:
		return nil, s.missing()
	case s.best[0].likeness == inOtherDB:
		return nil, fmt.Errorf("database %d has no key %s, but there is:%s", *s.DB, s.quoted(s.name.exact), s.candidates())
	case len(s.best) > 1:
		return nil, fmt.Errorf("%s could be any of these. %s:%s", s.quoted(s.name.exact), s.howToChoose(), s.candidates())
	case s.best[0].result == nil:
		return nil, fmt.Errorf("%s had expired, so a server would not load it: without --target, --config and --set it is priced as stored", s.quoted(s.best[0].name))
	}
	return s.best[0].result, nil
}

func (s *search) missing() error {
	message := "there is no key " + s.quoted(s.name.exact)
	switch {
	case bytes.ContainsAny(s.name.exact, "*?"):
		message += ". That looks like a pattern, and explain takes one name: 'rdbcost keys SOURCE --match PATTERN' lists the keys of a pattern"
	case s.name.shortened:
		message += ". If a table cut that name short, a larger --width or --format json gives all of it"
	case len(s.best) > 0 && s.Hide == nil:
		message += ". The nearest:" + s.candidates()
	}
	return errors.New(message)
}

func (s *search) howToChoose() string {
	first := s.best[0]
	switch {
	case slices.ContainsFunc(s.best, func(m match) bool { return !bytes.Equal(m.name, first.name) }):
		return "Give the whole name"
	case slices.ContainsFunc(s.best, func(m match) bool { return m.source != first.source }):
		return "Give one source"
	}
	return "Choose with --db"
}

// candidates lists the shortlist, one key a line.
func (s *search) candidates() string {
	var lines strings.Builder
	for _, m := range s.best[:min(len(s.best), shortlisted)] {
		fmt.Fprintf(&lines, "\n  %s in database %d of %s", s.quoted(m.name), m.db, m.source)
	}
	if len(s.best) > shortlisted {
		lines.WriteString("\n  and more")
	}
	return lines.String()
}

func (s *search) quoted(name []byte) string {
	if s.Hide != nil {
		name = s.Hide(name)
	}
	return `"` + keyspace.Escape(name) + `"`
}
