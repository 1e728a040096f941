package budget

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Caps on one value and one list keep the work that aliases can cause in
// proportion to the file.
const (
	maxValueBytes = 4096
	maxListItems  = 1000
)

// fieldReader sets a rule's field from a value, or from each item of a list.
type fieldReader struct {
	read   func(rule *Rule, text string) error
	isList bool
}

var ruleFields = map[string]fieldReader{
	"name":     one(parseText, func(r *Rule, name string) { r.Name = name }),
	"message":  one(parseText, func(r *Rule, message string) { r.Message = message }),
	"severity": one(parseSeverity, func(r *Rule, warnOnly bool) { r.WarnOnly = warnOnly }),

	"match":  many(parsePattern, func(r *Rule) *[]string { return &r.Match }),
	"except": many(parsePattern, func(r *Rule) *[]string { return &r.Except }),
	"type":   many(parseType, func(r *Rule) *[]keyspace.Type { return &r.Types }),
	"db":     many(parseDB, func(r *Rule) *[]int { return &r.DBs }),

	string(MaxKeyBytes):   maximum(MaxKeyBytes, bytesize.Parse),
	string(MaxTotalBytes): maximum(MaxTotalBytes, bytesize.Parse),
	string(MaxElements):   maximum(MaxElements, parseCount),
	string(MaxKeys):       maximum(MaxKeys, parseCount),
	string(MaxNameLength): maximum(MaxNameLength, bytesize.Parse),
	string(MaxGrowth):     one(parseGrowth, func(r *Rule, growth *Growth) { r.Growth = growth }),
	string(RequireTTL):    one(parseBool, func(r *Rule, required bool) { r.RequireTTL = required }),
	string(Encodings):     many(parseEncoding, func(r *Rule) *[]keyspace.Encoding { return &r.Encodings }),
	string(NotEmpty):      one(parseBool, func(r *Rule, allowed bool) { r.AllowEmpty = allowed }),
}

func one[T any](parse func(string) (T, error), set func(*Rule, T)) fieldReader {
	return fieldReader{read: func(rule *Rule, text string) error {
		value, err := parse(text)
		set(rule, value)
		return err
	}}
}

func many[T any](parse func(string) (T, error), list func(*Rule) *[]T) fieldReader {
	reader := one(parse, func(r *Rule, item T) { *list(r) = append(*list(r), item) })
	reader.isList = true
	return reader
}

func maximum(limit Limit, parse func(string) (int64, error)) fieldReader {
	return one(parse, func(r *Rule, n int64) {
		if r.Max == nil {
			r.Max = map[Limit]int64{}
		}
		r.Max[limit] = n
	})
}

// Set gives the rule a field as a budget file would, or one more item of a list.
func (r *Rule) Set(field, text string) error { return ruleFields[field].read(r, text) }

func (f field) readInto(rule *Rule) error {
	reader, values := ruleFields[f.name], []*yaml.Node{f.value}
	if reader.isList {
		values = oneOrMany(f.value)
	}
	switch {
	case len(values) == 0 && f.name != "except":
		return errorAt(f.key, "%s is an empty list: fill it in, or remove the field", f.name)
	case len(values) > maxListItems:
		return errorAt(f.key, "%s has more than %d items: split the rule", f.name, maxListItems)
	}
	for _, node := range values {
		switch node = resolve(node); {
		case isNull(node):
			return errorAt(node, "%s has no value: give one, or remove the field", f.name)
		case node.Kind != yaml.ScalarNode:
			return errorAt(node, "%s takes a plain value here: put it in quotes if it holds a colon or starts with [ or {", f.name)
		case len(node.Value) > maxValueBytes:
			return errorAt(node, "%s is longer than the limit of %d bytes", f.name, maxValueBytes)
		}
		if err := reader.read(rule, node.Value); err != nil {
			return errorAt(node, "%s: %w", f.name, err)
		}
	}
	return nil
}

func parseText(text string) (string, error) { return strings.Join(strings.Fields(text), " "), nil }

func parsePattern(text string) (string, error) {
	if strings.IndexAny(text, "“”‘’„") == 0 {
		return "", fmt.Errorf("%q is in curly quotes, which would be part of the pattern: use straight ones", text)
	}
	return text, nil
}

func parseSeverity(text string) (warnOnly bool, err error) {
	return parseChoice(text, []string{"warning", "warn"}, []string{"error"})
}

func parseBool(text string) (bool, error) {
	return parseChoice(text, []string{"true", "yes", "on"}, []string{"false", "no", "off"})
}

func parseChoice(text string, yes, no []string) (bool, error) {
	word := normalName(text)
	if !slices.Contains(yes, word) && !slices.Contains(no, word) {
		return false, fmt.Errorf("write %s or %s, not %q", yes[0], no[0], text)
	}
	return slices.Contains(yes, word), nil
}

func parseType(text string) (t keyspace.Type, err error) {
	err = t.UnmarshalText([]byte(strings.TrimSpace(text)))
	return t, err
}

func parseEncoding(text string) (e keyspace.Encoding, err error) {
	err = e.UnmarshalText([]byte(strings.TrimSpace(text)))
	return e, err
}

func parseDB(text string) (int, error) {
	n, err := parseCount(text)
	if err != nil || n > math.MaxInt32 {
		return 0, fmt.Errorf("%q is not a database number: write it like 0", text)
	}
	return int(n), nil
}

var (
	// 5.000 is left out: it is five in some countries and five thousand in others.
	countSyntax   = lazyRegexp(`^(\d+(\.0)?|\d{1,3}([,_]\d{3})+|\d(\.\d+)?[eE]\+?\d\d?)$`)
	decimalSyntax = lazyRegexp(`^(\d+(\.\d+)?|\.\d+)$`)
)

func lazyRegexp(syntax string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(syntax) })
}

// parseCount reads a whole number such as 5000000, 5_000_000, 5,000,000 or 5e6.
func parseCount(text string) (int64, error) {
	if digits := strings.TrimSpace(text); countSyntax().MatchString(digits) {
		n, _ := new(big.Rat).SetString(strings.NewReplacer(",", "", "_", "").Replace(digits))
		if n.IsInt() && n.Num().IsInt64() {
			return n.Num().Int64(), nil
		}
	}
	return 0, fmt.Errorf("%q is not a whole number: write it like 10000", text)
}

func parseGrowth(text string) (*Growth, error) {
	amount := strings.TrimPrefix(strings.TrimSpace(text), "+")
	number, isPercent := strings.CutSuffix(amount, "%")
	if number = strings.TrimSpace(number); decimalSyntax().MatchString(number) {
		percent, _ := new(big.Rat).SetString(number)
		if !isPercent && percent.Sign() != 0 {
			return nil, fmt.Errorf("%q needs a unit: write a share like 10%% or a size like 50MiB", text)
		}
		return &Growth{Percent: percent}, nil
	}
	bytes, err := bytesize.Parse(amount)
	if err != nil {
		return nil, fmt.Errorf("%q is neither a share nor a size: write it like 10%%, 2.5%% or 50MiB", text)
	}
	return &Growth{Bytes: bytes}, nil
}
