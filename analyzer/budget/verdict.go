package budget

import (
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Schema numbers the JSON forms of verdicts and baselines.
const Schema = 1

// Status is the outcome of a limit, a rule or a whole budget.
type Status string

// The statuses.
const (
	Skipped Status = "skipped" // growth, on a run that writes a baseline and reads none
	Pass    Status = "pass"
	Warn    Status = "warn"
	Fail    Status = "fail"
)

func worse(a, b Status) Status {
	order := []Status{Skipped, Pass, Warn, Fail}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// Verdict is the result of a check.
type Verdict struct {
	Schema int    `json:"schema"`
	Status Status `json:"status"`
	Fleet
	Rules []RuleVerdict `json:"rules"`
}

// Fleet is what was checked.
type Fleet struct {
	Sources []string `json:"sources"`
	// PricedFor names the cost models, each once and in order.
	PricedFor []string `json:"priced_for"`
	// Total is the total of a scan, which includes TableBytes.
	Total      Total `json:"total"`
	TableBytes int64 `json:"keyspace_table_bytes"`
	// Notes say what was assumed or estimated, as sentences.
	Notes []string `json:"notes"`
}

// Total is a number of keys and their bytes.
type Total struct {
	Keys  int64 `json:"keys"`
	Bytes int64 `json:"bytes"`
}

// RuleVerdict is the result of one rule.
type RuleVerdict struct {
	Name   string `json:"name"`
	Scope  string `json:"scope"`
	Status Status `json:"status"`
	Total
	Message string  `json:"message,omitempty"`
	Checks  []Check `json:"limits"`
}

// Check is the result of one limit. Actual and Allowed are:
//
//	max_key_bytes, max_elements, max_name_length   for the greatest key
//	max_total_bytes, max_keys                      for all keys together
//	max_growth                                     bytes above Baseline
//	require_ttl, encodings                         offending keys, and 0
//	allow_empty                                    0 and 0; present only if no key matched
type Check struct {
	Limit   Limit  `json:"limit"`
	Status  Status `json:"status"`
	Actual  int64  `json:"actual"`
	Allowed int64  `json:"allowed"`
	// Headroom is Allowed less Actual, so an overshoot is negative.
	Headroom  int64               `json:"headroom"`
	Baseline  *Total              `json:"baseline,omitempty"`
	Encodings []keyspace.Encoding `json:"encodings,omitempty"`
	// KeysOver counts the keys that broke a limit on single keys.
	KeysOver int64 `json:"keys_over"`
	// Offenders are the worst of those or, for a broken total, the largest keys.
	Offenders []Offender `json:"offenders"`
}

// Broken reports whether the limit was passed, at any severity.
func (c *Check) Broken() bool { return c.Status == Fail || c.Status == Warn }

// RenameOffenders replaces each offender's name, for a report that hides them.
func (v *Verdict) RenameOffenders(rename func(name []byte) []byte) {
	for _, rule := range v.Rules {
		for _, check := range rule.Checks {
			for i, key := range check.Offenders {
				check.Offenders[i].Key = keyspace.Escape(rename(keyspace.Unescape(key.Key)))
			}
		}
	}
}

// Offender is a key behind a broken limit.
type Offender struct {
	DB       int               `json:"db"`
	Key      string            `json:"key"` // escaped
	Type     keyspace.Type     `json:"type"`
	Encoding keyspace.Encoding `json:"encoding"`
	// Value is the key's elements or name length under those limits, else its bytes.
	Value int64 `json:"value"`
}

// Judge gives the verdict on the keys added and merged so far. Without a
// baseline it skips growth limits.
func (t *Tally) Judge(fleet Fleet, baseline *Baseline) (*Verdict, error) {
	t.handOut()
	if err := baseline.Fits(t.budget, fleet.PricedFor); err != nil {
		return nil, err
	}
	verdict := &Verdict{Schema: Schema, Status: Pass, Fleet: fleet}
	for i := range t.budget {
		rule := &t.budget[i]
		total := Total{Keys: t.rules[i].all.keys, Bytes: t.rules[i].all.bytes}
		if rule.Whole() {
			total.Bytes += fleet.TableBytes
		}
		result := RuleVerdict{
			Name: rule.Label(), Scope: rule.Describe(), Status: Pass, Total: total, Message: rule.Message,
			Checks: t.rules[i].checks(rule, total, baseline),
		}
		for _, check := range result.Checks {
			result.Status = worse(result.Status, check.Status)
		}
		verdict.Status = worse(verdict.Status, result.Status)
		verdict.Rules = append(verdict.Rules, result)
	}
	return verdict, nil
}

func (r *ruleTally) checks(rule *Rule, total Total, baseline *Baseline) (checks []Check) {
	if total.Keys == 0 && !rule.AllowEmpty {
		checks = append(checks, Check{Limit: NotEmpty, Status: rule.breach(), Offenders: []Offender{}})
	}
	largest := &keySet{top: r.all.top}
	for i, limit := range perKeyLimits {
		if most, isSet := rule.Max[limit]; isSet {
			checks = append(checks, rule.check(limit, r.greatest[i], most, r.breaking(limit)))
		}
	}
	if most, isSet := rule.Max[MaxTotalBytes]; isSet {
		checks = append(checks, rule.check(MaxTotalBytes, total.Bytes, most, largest))
	}
	if most, isSet := rule.Max[MaxKeys]; isSet {
		checks = append(checks, rule.check(MaxKeys, total.Keys, most, largest))
	}
	if rule.Growth != nil {
		checks = append(checks, rule.checkGrowth(total, baseline, largest))
	}
	if keys := r.breaking(RequireTTL); rule.RequireTTL {
		checks = append(checks, rule.check(RequireTTL, keys.keys, 0, keys))
	}
	if keys := r.breaking(Encodings); len(rule.Encodings) > 0 {
		check := rule.check(Encodings, keys.keys, 0, keys)
		check.Encodings = rule.Encodings
		checks = append(checks, check)
	}
	return checks
}

func (r *Rule) checkGrowth(total Total, baseline *Baseline, largest *keySet) Check {
	if baseline == nil {
		return Check{Limit: MaxGrowth, Status: Skipped, Offenders: []Offender{}}
	}
	before := baseline.find(r).Total
	check := r.check(MaxGrowth, total.Bytes-before.Bytes, r.Growth.allowed(before.Bytes), largest)
	check.Baseline = &before
	return check
}

func (r *Rule) check(limit Limit, actual, allowed int64, suspects *keySet) Check {
	check := Check{Limit: limit, Status: Pass, Actual: actual, Allowed: allowed, Headroom: allowed - actual, Offenders: []Offender{}}
	if actual <= allowed {
		return check
	}
	check.Status, check.KeysOver = r.breach(), suspects.keys
	for _, key := range suspects.top {
		check.Offenders = append(check.Offenders, Offender{
			DB: key.db, Key: keyspace.Escape(key.name), Type: key.kind.typ, Encoding: key.kind.encoding, Value: key.value,
		})
	}
	return check
}

func (r *Rule) breach() Status {
	if r.WarnOnly {
		return Warn
	}
	return Fail
}
