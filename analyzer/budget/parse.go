package budget

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/rdbcost/rdbcost/internal/textfile"
)

// MaxFileBytes is the largest budget file that is read.
const MaxFileBytes = 4 << 20

// maxPatternBytes caps all patterns together, which aliases could otherwise
// multiply far past the size of the file.
const maxPatternBytes = 256 << 10

const smallestBudget = "a budget starts like this:\n\nrules:\n  - match: \"*\"\n    max_key_bytes: 1MiB"

// Parse reads a budget file: YAML, or JSON of the same shape.
func Parse(file []byte) (Budget, error) {
	text, err := textfile.Decode(file)
	if err != nil {
		return nil, err
	}
	root, err := parseDocument(jsonAsYAML(text))
	if err != nil {
		return nil, err
	}
	p := parser{mappings: map[*yaml.Node][]field{}, nameLines: map[string]int{}}
	rules, err := p.ruleNodes(root)
	if err != nil {
		return nil, err
	}
	budget := make(Budget, len(rules))
	for i, node := range rules {
		if err := p.readRule(&budget[i], node); err != nil {
			return nil, err
		}
	}
	return budget, nil
}

// jsonAsYAML respells the strings of a JSON text, and keeps its lines. JSON
// escapes an emoji as two surrogates, which YAML does not allow.
func jsonAsYAML(text []byte) []byte {
	if !json.Valid(text) || !utf8.Valid(text) {
		return text
	}
	return regexp.MustCompile(`"([^"\\]|\\.)*"`).ReplaceAllFunc(text, func(quoted []byte) []byte {
		var plain string
		_ = json.Unmarshal(quoted, &plain) // the text is valid
		return strconv.AppendQuote(nil, plain)
	})
}

func parseDocument(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("line 1: the file is empty; rdbcost check --init writes one, or " + smallestBudget)
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, explainSyntax(text, err)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, errorAt(&document, "a second YAML document starts here: put all rules in one list")
		default:
			root = document.Content[0]
		}
	}
}

type parser struct {
	mappings     map[*yaml.Node][]field
	nameLines    map[string]int
	patternBytes int
}

func (p *parser) ruleNodes(root *yaml.Node) ([]*yaml.Node, error) {
	if root.Kind != yaml.MappingNode {
		return nil, errorAt(root, `"rules:" is missing; %s`, smallestBudget)
	}
	fields, err := p.fields(root, []string{"rules"})
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 || fields[0].value.Kind != yaml.SequenceNode || len(fields[0].value.Content) == 0 {
		return nil, errorAt(root, `"rules" must list at least one rule, each after a dash; %s`, smallestBudget)
	}
	return fields[0].value.Content, nil
}

func (p *parser) readRule(rule *Rule, node *yaml.Node) error {
	fields, err := p.fields(node, ruleFieldNames())
	if err != nil {
		return err
	}
	for _, f := range fields {
		if err := f.readInto(rule); err != nil {
			return err
		}
	}
	for _, pattern := range slices.Concat(rule.Match, rule.Except) {
		p.patternBytes += len(pattern) + 1
	}
	switch first, taken := p.nameLines[rule.Name]; {
	case p.patternBytes > maxPatternBytes:
		return errorAt(node, "the patterns so far pass the limit of %d KiB: split the budget", maxPatternBytes>>10)
	case !rule.HasLimit():
		return errorAt(node, "rule %q has no limit: add one, such as max_key_bytes: 1MiB or require_ttl: true", rule.Label())
	case taken && rule.Name != "":
		return errorAt(node, "the rule at line %d is also named %q: rename one", first, rule.Name)
	}
	p.nameLines[rule.Name] = node.Line
	return nil
}

// field is one entry of a mapping, under its name in lower case with underscores.
type field struct {
	name       string
	key, value *yaml.Node
}

// fields lists a mapping's entries, with those that a << key merges in.
func (p *parser) fields(node *yaml.Node, known []string) ([]field, error) {
	node = resolve(node)
	if fields, seen := p.mappings[node]; seen {
		return fields, nil
	}
	p.mappings[node] = nil // ends a mapping that merges itself
	if node.Kind != yaml.MappingNode {
		return nil, errorAt(node, `expected fields such as "max_key_bytes: 1MiB", with a space after the colon`)
	}
	var fields []field
	var merges []*yaml.Node
	for entry := range slices.Chunk(node.Content, 2) {
		f := field{name: normalName(entry[0].Value), key: entry[0], value: resolve(entry[1])}
		switch {
		case f.name == "<<":
			merges = append(merges, oneOrMany(f.value)...)
		case !slices.Contains(known, f.name):
			return nil, errorAt(f.key, "unknown field %q: %s", f.key.Value, suggestField(f.name, known))
		case hasField(fields, f.name):
			return nil, errorAt(f.key, "%s is given twice: remove one, or start a new rule with a dash", f.name)
		default:
			fields = append(fields, f)
		}
	}
	for _, merge := range merges {
		inherited, err := p.fields(merge, known)
		if err != nil {
			return nil, err
		}
		fields = append(fields, slices.DeleteFunc(slices.Clone(inherited), func(f field) bool { return hasField(fields, f.name) })...)
	}
	p.mappings[node] = fields
	return fields, nil
}

func hasField(fields []field, name string) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return f.name == name })
}

func ruleFieldNames() []string { return slices.Sorted(maps.Keys(ruleFields)) }

func normalName(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func oneOrMany(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: "+format, append([]any{node.Line}, args...)...)
}
