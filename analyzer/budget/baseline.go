package budget

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/internal/textfile"
)

// Baseline is each rule's totals at some time. It is made to be committed: it
// holds no key name, pattern, path or date, and its order is fixed.
type Baseline struct {
	Schema    int            `json:"schema"`
	Kind      string         `json:"kind"`
	PricedFor []string       `json:"priced_for"`
	Rules     []BaselineRule `json:"rules"`

	byScope map[string]*BaselineRule
}

const baselineKind = "rdbcost-baseline"

// BaselineRule is one rule's totals.
type BaselineRule struct {
	Name string `json:"name,omitempty"` // for people
	// Scope is the fingerprint that ties the totals to the keys that they count.
	Scope string `json:"scope"`
	Total
}

// Baseline records the totals in a verdict on the budget.
func (b Budget) Baseline(verdict *Verdict) *Baseline {
	baseline := &Baseline{Schema: Schema, Kind: baselineKind, PricedFor: verdict.PricedFor}
	for i, rule := range b {
		baseline.Rules = append(baseline.Rules, BaselineRule{Name: rule.Name, Scope: rule.fingerprint(), Total: verdict.Rules[i].Total})
	}
	slices.SortFunc(baseline.Rules, func(a, b BaselineRule) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Scope, b.Scope))
	})
	return baseline
}

// fingerprint is stored in baselines, so what goes into it must never change.
func (s *Scope) fingerprint() string {
	match := s.Match
	if s.anyName() {
		match = nil
	}
	hash := sha256.New()
	for _, list := range [][]string{match, s.Except, words(s.Types), words(s.DBs)} {
		for _, item := range slices.Compact(slices.Sorted(slices.Values(list))) {
			fmt.Fprintf(hash, "%d:%s", len(item), item)
		}
		fmt.Fprintln(hash)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// ErrSavedReport is ParseBaseline's answer to a file for Budget.BaselineFromReport.
var ErrSavedReport = errors.New("this is a saved report")

// ParseBaseline reads a baseline file.
func ParseBaseline(content []byte) (*Baseline, error) {
	text, err := textfile.Decode(content)
	if err != nil {
		return nil, err
	}
	var file struct {
		Baseline
		State *struct{}
	}
	baseline := &file.Baseline
	switch err := json.Unmarshal(text, &file); {
	case file.State != nil:
		return nil, ErrSavedReport
	case baseline.Schema > Schema:
		return nil, fmt.Errorf("it has schema %d, and this rdbcost reads up to %d: upgrade rdbcost", baseline.Schema, Schema)
	case err != nil:
		return nil, fmt.Errorf("damaged, or not a baseline from check --write-baseline: %w", err)
	case baseline.Kind != baselineKind || baseline.Schema < 1:
		return nil, errors.New("not a baseline: check --write-baseline writes one")
	}
	return baseline, baseline.validate()
}

// UnmarshalJSON marks a figure that is left out as -1, which validate refuses.
func (r *BaselineRule) UnmarshalJSON(text []byte) error {
	type plain BaselineRule
	r.Total = Total{Keys: -1, Bytes: -1}
	return json.Unmarshal(text, (*plain)(r))
}

func (b *Baseline) validate() error {
	for i := range b.Rules {
		rule := &b.Rules[i]
		if rule.Scope == "" || rule.Keys < 0 || rule.Bytes < 0 || rule.Bytes > mostBytes {
			return fmt.Errorf("damaged: rule %d lacks its scope, or keys and bytes in range", i+1)
		}
	}
	return nil
}

func (b *Baseline) find(rule *Rule) *BaselineRule {
	if b.byScope == nil {
		b.byScope = map[string]*BaselineRule{}
		for i := range b.Rules {
			b.byScope[b.Rules[i].Scope] = &b.Rules[i]
		}
	}
	return b.byScope[rule.fingerprint()]
}

const renew = "write a new one with --write-baseline and no --baseline"

// Fits reports why the baseline cannot judge a budget's growth, if it cannot.
// A nil baseline fits.
func (b *Baseline) Fits(budget Budget, pricedFor []string) error {
	if b != nil && !slices.Equal(b.PricedFor, pricedFor) {
		return fmt.Errorf("the baseline was priced for %q, but this run for %q: pass the same --target, --allocator and settings, or %s",
			strings.Join(b.PricedFor, " and "), strings.Join(pricedFor, " and "), renew)
	}
	return b.covers(budget)
}

// covers is the part of Fits that needs no source.
func (b *Baseline) covers(budget Budget) error {
	for _, rule := range budget {
		if b == nil || rule.Growth == nil || b.find(&rule) != nil {
			continue
		}
		if rule.Name != "" && slices.ContainsFunc(b.Rules, func(old BaselineRule) bool { return old.Name == rule.Name }) {
			return fmt.Errorf("rule %q had another match, except, type or db when the baseline was written: %s", rule.Name, renew)
		}
		return fmt.Errorf("rule %q has max_growth but is not in the baseline: %s", rule.Label(), renew)
	}
	return nil
}
