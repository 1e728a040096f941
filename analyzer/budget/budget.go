// Package budget judges a keyspace against rules: the gate behind rdbcost check.
//
// Parse reads a Budget, and Check gives a Verdict, from which a Baseline can be
// kept. On the way, a Tally for each goroutine takes every key.
package budget

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Budget is a list of rules, each judged on all the keys in its scope.
type Budget []Rule

// Limit is a kind of limit, under its name in a budget file.
type Limit string

// The limits.
const (
	MaxKeyBytes   Limit = "max_key_bytes"
	MaxElements   Limit = "max_elements"
	MaxNameLength Limit = "max_name_length"
	MaxTotalBytes Limit = "max_total_bytes"
	MaxKeys       Limit = "max_keys"
	MaxGrowth     Limit = "max_growth"
	RequireTTL    Limit = "require_ttl"
	Encodings     Limit = "encodings"
)

// NotEmpty is the limit that a rule has unless it sets allow_empty.
const NotEmpty Limit = "allow_empty"

// InBytes reports whether the limit's figures are sizes rather than counts.
func (l Limit) InBytes() bool { return l == MaxKeyBytes || l == MaxTotalBytes || l == MaxGrowth }

// Rule is limits on some keys.
type Rule struct {
	Name string // optional
	Scope

	Max        map[Limit]int64 // for each limit that is a plain number
	Growth     *Growth
	RequireTTL bool
	Encodings  []keyspace.Encoding

	AllowEmpty bool
	WarnOnly   bool
	Message    string
}

// Label is what reports call the rule.
func (r *Rule) Label() string {
	if r.Name != "" {
		return r.Name
	}
	return r.Describe()
}

// HasLimit reports whether the rule limits anything.
func (r *Rule) HasLimit() bool {
	return len(r.Max) > 0 || r.Growth != nil || r.RequireTTL || len(r.Encodings) > 0
}

// LimitsGrowth reports whether some rule needs a baseline.
func (b Budget) LimitsGrowth() bool {
	return slices.ContainsFunc(b, func(r Rule) bool { return r.Growth != nil })
}

// Scope picks keys. An empty list leaves none out.
type Scope struct {
	Match  []string
	Except []string
	Types  []keyspace.Type
	DBs    []int
}

// Whole reports whether the scope is the whole keyspace. Such a rule also counts
// the keyspace tables, so that its total is the total of a scan.
func (s *Scope) Whole() bool {
	return s.anyName() && len(s.Except)+len(s.Types)+len(s.DBs) == 0
}

func (s *Scope) anyName() bool { return len(s.Match) == 0 || slices.Contains(s.Match, "*") }

func (s *Scope) admits(db int, t keyspace.Type) bool {
	return admits(s.Types, t) && admits(s.DBs, db)
}

func admits[T comparable](list []T, item T) bool {
	return len(list) == 0 || slices.Contains(list, item)
}

func (s *Scope) matchOrAll() []string {
	if s.anyName() {
		return []string{"*"}
	}
	return s.Match
}

func compileGlobs(patterns []string) []*keyspace.Glob {
	globs := make([]*keyspace.Glob, len(patterns))
	for i, pattern := range patterns {
		globs[i] = keyspace.CompileGlob(pattern)
	}
	return globs
}

// Describe puts the scope in words: "cart:* except cart:test:*, type hash, db 0".
func (s *Scope) Describe() string {
	text := "every key"
	if !s.anyName() {
		text = strings.Join(s.Match, " or ")
	}
	if len(s.Except) > 0 {
		text += " except " + strings.Join(s.Except, " and ")
	}
	if len(s.Types) > 0 {
		text += ", type " + strings.Join(words(s.Types), " or ")
	}
	if len(s.DBs) > 0 {
		text += ", db " + strings.Join(words(s.DBs), " or ")
	}
	return text
}

func words[T keyspace.Type | keyspace.Encoding | int](items []T) []string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprint(item)
	}
	return words
}

// Growth is how far a rule's bytes may rise above its baseline.
type Growth struct {
	Bytes   int64
	Percent *big.Rat // in place of Bytes; exact, so that a value at its limit passes
}

// mostBytes is more than any server holds, and keeps sums of sizes from overflowing.
const mostBytes = 1 << 60

func (g *Growth) allowed(baseline int64) int64 {
	if g.Percent == nil {
		return min(g.Bytes, mostBytes)
	}
	share := new(big.Rat).Mul(g.Percent, big.NewRat(baseline, 100))
	if whole := new(big.Int).Quo(share.Num(), share.Denom()); whole.IsInt64() {
		return min(whole.Int64(), mostBytes)
	}
	return mostBytes
}
