package analyzer

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Values of Filter.TTL.
const (
	TTLNone = "none" // only keys without an expiry
	TTLAny  = "any"  // only keys with one
)

// Filter selects keys. A key must pass every field that is set, and any one
// entry of a list. The zero Filter selects every key.
type Filter struct {
	Match    []string        `json:"match,omitempty"`
	Regex    string          `json:"regex,omitempty"`
	Types    []keyspace.Type `json:"types,omitempty"`
	DBs      []int           `json:"dbs,omitempty"`
	MinBytes int64           `json:"min_bytes,omitempty"`
	TTL      string          `json:"ttl,omitempty"`
}

// Equal reports whether two filters were given the same way.
func (f Filter) Equal(other Filter) bool {
	return slices.Equal(f.Match, other.Match) && f.Regex == other.Regex &&
		slices.Equal(f.Types, other.Types) && slices.Equal(f.DBs, other.DBs) &&
		f.MinBytes == other.MinBytes && f.TTL == other.TTL
}

// IsZero reports whether the filter selects every key.
func (f Filter) IsZero() bool { return f.Equal(Filter{}) }

// Selector is a compiled Filter. It is safe for concurrent use.
type Selector struct {
	filter Filter
	globs  []*keyspace.Glob
	regex  *regexp.Regexp
}

// Compile checks the filter and prepares it for use.
func (f Filter) Compile() (*Selector, error) {
	if f.TTL != "" && f.TTL != TTLNone && f.TTL != TTLAny {
		return nil, fmt.Errorf("--ttl is %q: use %s or %s", f.TTL, TTLNone, TTLAny)
	}
	s := &Selector{filter: f}
	for _, pattern := range f.Match {
		s.globs = append(s.globs, keyspace.CompileGlob(pattern))
	}
	if f.Regex != "" {
		var err error
		if s.regex, err = regexp.Compile(f.Regex); err != nil {
			return nil, fmt.Errorf("--regex: %w", err)
		}
	}
	return s, nil
}

// Wants applies the tests that need no price, so that a caller with no use for
// other keys can skip their values.
func (s *Selector) Wants(r *keyspace.Record) bool {
	f := &s.filter
	return (len(f.Types) == 0 || slices.Contains(f.Types, r.Type)) &&
		(len(f.DBs) == 0 || slices.Contains(f.DBs, r.DB)) &&
		(f.TTL == "" || r.HasExpiry == (f.TTL == TTLAny)) &&
		(len(s.globs) == 0 || slices.ContainsFunc(s.globs, func(g *keyspace.Glob) bool { return g.Match(r.Name) })) &&
		(s.regex == nil || s.regex.Match(r.Name))
}

// LargeEnough applies the test that needs a key's price.
func (s *Selector) LargeEnough(bytes int64) bool { return bytes >= s.filter.MinBytes }
