package budget

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/internal/bytesize"
)

// Starter is a budget in the making. Its limits only measure: a check shows
// where the keys stand, and Write sets real limits above that. A family's own
// sums would not do, since its glob may match other keys too.
type Starter struct{ Budget }

const (
	starterFamilies = 12
	// starterShare leaves out a family with less than one part in this many.
	starterShare = 100
)

// NewStarter drafts a rule for every key, and one for each large family.
func NewStarter(families []*analyzer.FamilyTally) Starter {
	draft := func(name string, match ...string) Rule {
		return Rule{Name: name, Scope: Scope{Match: match}, Max: map[Limit]int64{MaxKeyBytes: math.MaxInt64, MaxElements: math.MaxInt64}}
	}
	var total int64
	for _, family := range families {
		total += family.Bytes
	}
	rules := Budget{draft("everything")}
	for _, family := range families[:min(len(families), starterFamilies)] {
		// A name would put the pattern into baselines.
		rule := draft("", family.Pattern)
		if _, err := parsePattern(family.Pattern); err != nil || rule.Whole() || family.Bytes*starterShare < total {
			continue
		}
		rule.RequireTTL = true
		if !slices.ContainsFunc(family.Kinds, func(k analyzer.KindTally) bool { return !k.Encoding.Compact() }) {
			for _, kind := range family.Kinds {
				rule.Encodings = append(rule.Encodings, kind.Encoding)
			}
		}
		rules = append(rules, rule)
	}
	return Starter{rules}
}

const starterHead = `# A memory budget: rdbcost check SOURCE --budget FILE
#
# Totals may grow by a quarter, and single keys may double. The patterns come
# from key names, so read them before you commit this file.
#
# A rule also takes except, type, db, max_keys, max_name_length, a message such
# as whom to ask, and severity: warning. A rule that matches no key fails,
# unless it has allow_empty: true.
rules:
`

// Write returns a budget file that passes on the keys behind a verdict on the starter.
func (s Starter) Write(verdict *Verdict) []byte {
	rules := make([]string, len(s.Budget))
	for i, rule := range s.Budget {
		rules[i] = "  - " + strings.Join(starterFields(rule, verdict.Rules[i]), "\n    ") + "\n"
	}
	return []byte(starterHead + strings.Join(rules, "\n"))
}

func starterFields(rule Rule, measured RuleVerdict) []string {
	fields := []string{"name: " + rule.Name}
	if !rule.Whole() {
		fields[0] = "match: '" + strings.ReplaceAll(rule.Match[0], "'", "''") + "'"
	}
	add := func(limit Limit, value, comment string) {
		fields = append(fields, strings.TrimSpace(fmt.Sprintf("%-28s %s", string(limit)+": "+value, comment)))
	}
	now := func(bytes int64) string { return "# now " + bytesize.Format(bytes) }
	add(MaxTotalBytes, roundSize(measured.Bytes+measured.Bytes/4), now(measured.Bytes))
	for _, check := range measured.Checks {
		switch {
		case check.Limit == NotEmpty:
			add(NotEmpty, "true", "# it matched no key")
		case check.Broken():
		case check.Limit == MaxKeyBytes:
			add(MaxKeyBytes, roundSize(2*check.Actual), now(check.Actual))
		case check.Limit == MaxElements && check.Actual > 1:
			add(MaxElements, fmt.Sprint(roundUp(2*check.Actual)), fmt.Sprint("# now ", check.Actual))
		case check.Limit == RequireTTL:
			add(RequireTTL, "true", "")
		case check.Limit == Encodings:
			add(Encodings, "["+strings.Join(slices.Compact(slices.Sorted(slices.Values(words(check.Encodings)))), ", ")+"]", "")
		}
	}
	if rule.Whole() {
		add("# "+MaxGrowth, "10%", "# needs --baseline")
	}
	return fields
}

// roundSize is at least 1KiB.
func roundSize(bytes int64) string {
	amount, units := max(float64(bytes)/1024, 1), []string{"KiB", "MiB", "GiB"}
	for ; amount > 1000 && len(units) > 1; units = units[1:] {
		amount /= 1024
	}
	return strconv.FormatFloat(float64(roundUp(int64(math.Ceil(amount*10))))/10, 'f', -1, 64) + units[0]
}

// roundUp keeps two significant digits.
func roundUp(n int64) int64 {
	step := int64(1)
	for n > 100*step {
		step *= 10
	}
	return (n + step - 1) / step * step
}
