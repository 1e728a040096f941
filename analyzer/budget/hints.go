package budget

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/internal/spelling"
)

// syntaxHints pair slips that break YAML with their cures. The parser's own
// messages speak of tokens and anchors, often at another line or at none.
var syntaxHints = []struct{ slip, cure string }{
	{`(?i)^[\s-]*(match|except)\s*:\s+(\[\s*)?[*?{%@!]|^\s*-\s+\*\W`, `put the pattern in quotes, like '*:lock'`},
	{`(?i)^[\s-]*(match|except)\s*:\s+\[[^\]]*\][^\s#]`, `put the pattern in quotes, like '[ab]:*'`},
	{`(?i)^[\s-]*(match|except)\s*:.*"[^"]*\\[^"\\x]`, `put a pattern with a backslash in single quotes`},
	{`^ *\t`, `indent with spaces, not tabs`},
	{`^[ -]*(\w+:)?\x{a0}`, `use plain spaces, not no-break spaces`},
	{"^```", `remove the Markdown fence`},
	{`^[\s-]*\w+:[^\s]`, `put a space after the colon`},
	{`^[\s-]*\w+:\s+[^\s"'{\[#][^#]*:(\s|$)`, `put a value that holds a colon in quotes`},
}

// explainSyntax adds the likely cure to an error of the YAML parser.
func explainSyntax(text []byte, err error) error {
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if isJSON := bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")); !isJSON {
		lines := strings.Split(string(text), "\n")
		for _, hint := range syntaxHints {
			if i := slices.IndexFunc(lines, regexp.MustCompile(hint.slip).MatchString); i >= 0 {
				return fmt.Errorf("line %d: %s (YAML: %s)", i+1, hint.cure, problem)
			}
		}
	}
	return fmt.Errorf("not valid YAML or JSON: %s", problem)
}

// suggestField says what to write in place of an unknown field.
func suggestField(name string, known []string) string {
	nearest, edits := spelling.Nearest(name, known)
	_, isRuleField := ruleFields[name]
	switch {
	case isRuleField:
		return "it belongs inside a rule; " + smallestBudget
	case edits <= max(2, len(nearest)/3):
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(known, ", ")
}
