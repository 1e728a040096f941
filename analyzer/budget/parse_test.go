package budget

import (
	"math/big"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rdbcost/rdbcost/keyspace"
)

const everyField = `rules:
  - name: sessions
    match: "session:*"
    except: ["session:admin:*"]
    type: hash
    db: 0
    max_key_bytes: 10MiB
    max_elements: 10000
    max_total_bytes: 1536MiB
    max_keys: 5000000
    max_name_length: 128
    max_growth: 2.5%
    require_ttl: true
    encodings: [listpack]
    allow_empty: true
    severity: warning
    message: Ask the storefront team.
`

const everyFieldJSON = `{
	"rules": [{
		"name": "sessions", "match": "session:*", "except": ["session:admin:*"], "type": "hash", "db": 0,
		"max_key_bytes": 10485760, "max_elements": 10000.0, "max_total_bytes": "1.5gb", "max_keys": 5e6,
		"max_name_length":128, "max_growth": "2.5%", "require_ttl": true, "encodings": ["listpack"],
		"allow_empty": true, "severity": "warning", "message": "Ask the storefront team."
	}]
}`

func mustParse(t testing.TB, file string) Budget {
	t.Helper()
	budget, err := Parse([]byte(file))
	if err != nil {
		t.Fatal(err)
	}
	return budget
}

func TestParseFilesAsPeopleSaveThem(t *testing.T) {
	want := Budget{{
		Name:  "sessions",
		Scope: Scope{Match: []string{"session:*"}, Except: []string{"session:admin:*"}, Types: []keyspace.Type{keyspace.Hash}, DBs: []int{0}},
		Max: map[Limit]int64{
			MaxKeyBytes: 10 << 20, MaxElements: 10000, MaxTotalBytes: 1536 << 20, MaxKeys: 5000000, MaxNameLength: 128,
		},
		Growth: &Growth{Percent: big.NewRat(5, 2)}, RequireTTL: true, Encodings: []keyspace.Encoding{keyspace.Listpack},
		AllowEmpty: true, WarnOnly: true, Message: "Ask the storefront team.",
	}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyField)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(everyField) }
	for name, file := range map[string]string{
		"plain":     everyField,
		"JSON":      everyFieldJSON,
		"BOM, CRLF": "\ufeff" + replace("\n", "\r\n"),
		"UTF-16":    utf16,
		"markers":   "---\n" + everyField + "---\n# the end\n",
		"spelling":  replace("10MiB", "10 MB", "1536MiB", "1.5gb", "5000000", "5,000,000", "10000", "10_000", "2.5%", "+2.5 %", "true", "Yes"),
		"case":      replace("rules", "Rules", "max_keys", "MAX-KEYS", "hash", "HASH", "warning", "Warning"),
		"no lists":  replace("[", "", "]", "", `"`, ""),
	} {
		if got, err := Parse([]byte(file)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestParseReadsJSONEscapes(t *testing.T) {
	budget := mustParse(t, `{"rules": [{"match": "\ud83d\uded2\/\"\\*\u00e9", "max_keys": 1}]}`)
	if got := budget[0].Match[0]; got != `🛒/"\*é` {
		t.Errorf("got %q", got)
	}
}

func TestParseMergesAnchors(t *testing.T) {
	budget := mustParse(t, "rules:\n- &base {name: a, max_keys: 1, max_elements: 2}\n- {max_keys: 3, <<: *base, name: b}")
	if got := budget[1]; got.Name != "b" || got.Max[MaxKeys] != 3 || got.Max[MaxElements] != 2 {
		t.Errorf("got %+v", got)
	}
}

const oneRule = "rules:\n  - name: a\n    "

var badBudgets = map[string]string{
	"":                                      "line 1: the file is empty",
	"# soon\n---\n":                         "line 1: the file is empty",
	"rules:\n":                              `line 1: "rules" must list at least one rule`,
	"rules: []":                             `line 1: "rules" must list at least one rule`,
	"{}":                                    `line 1: "rules" must list at least one rule`,
	"- max_keys: 1":                         `line 1: "rules:" is missing`,
	"rule:\n- max_keys: 1":                  `line 1: unknown field "rule": did you mean "rules"?`,
	"max_keys: 1":                           `line 1: unknown field "max_keys": it belongs inside a rule`,
	"rules:\n- max_keys:1":                  "line 2: expected fields",
	"rules:\n\t- max_keys: 1":               "line 2: indent with spaces",
	"```yaml\nrules:":                       "line 1: remove the Markdown fence",
	oneRule + "max_keys:\u00a01\n    db: 0": "line 3: use plain spaces",
	"rules:\n- &a {<<: *a}":                 "has no limit",
	`{"rules": [{"max_keys": 1}`:            "not valid YAML or JSON",
	oneRule + "max_key_byte: 1":             `line 3: unknown field "max_key_byte": did you mean "max_key_bytes"?`,
	oneRule + "maxKeyBytes: 1":              `did you mean "max_key_bytes"?`,
	oneRule + "colour: red":                 "use one of allow_empty, db,",
	oneRule + "match: a*":                   `line 2: rule "a" has no limit`,
	oneRule + "require_ttl: false":          `line 2: rule "a" has no limit`,
	oneRule + "require_ttl: maybe":          "line 3: require_ttl: write true or false",
	oneRule + "max_keys:":                   "line 3: max_keys has no value",
	oneRule + "max_keys:1\n    db: 0":       "line 3: put a space after the colon",
	oneRule + "max_keys: -1":                `line 3: max_keys: "-1" is not a whole number`,
	oneRule + "max_keys: 5.000":             "is not a whole number",
	oneRule + "max_keys: 9e99":              "is not a whole number",
	oneRule + "max_keys: [1]":               "line 3: max_keys takes a plain value",
	oneRule + "max_key_bytes: 1,5gb":        `line 3: max_key_bytes: "1,5gb" is not a size: write it like`,
	oneRule + "max_growth: 0.1":             `line 3: max_growth: "0.1" needs a unit`,
	oneRule + "max_growth: 1,5%":            "neither a share nor a size",
	oneRule + "encodings: []":               "line 3: encodings is an empty list",
	oneRule + "encodings: [listpak]":        `line 3: encodings: unknown encoding "listpak": use one of`,
	oneRule + "type: dict":                  `line 3: type: unknown type "dict"`,
	oneRule + "severity: low":               "line 3: severity: write warning or error",
	oneRule + "match: *:lock":               "line 3: put the pattern in quotes",
	oneRule + "match: {user}:*":             "line 3: put the pattern in quotes",
	oneRule + "match: “a:*”":                "curly quotes",
	oneRule + "message: Owner: shop":        "line 3: put a value that holds a colon in quotes",
	oneRule + "name: b":                     "line 3: name is given twice",
	oneRule + "max_keys: 1\n---\nrules: 1":  "line 4: a second YAML document",

	oneRule + "max_keys: 1\n  - {name: a, max_keys: 2}": `line 4: the rule at line 2 is also named "a"`,
}

func TestParseNamesTheLineAndTheFix(t *testing.T) {
	for file, want := range badBudgets {
		if _, err := Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestParseRefusesAliasesThatMultiplyPatterns(t *testing.T) {
	file := "rules:\n- &a {max_keys: 1, match: " + strings.Repeat("x", 4000) + "}\n" + strings.Repeat("- *a\n", 1000)
	if _, err := Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), "limit of 256 KiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everyField))
	f.Add([]byte(everyFieldJSON))
	for file := range badBudgets {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		budget, err := Parse(file)
		if err != nil {
			return
		}
		verdict := judge(t, budget, nil, testKey{name: "session:1", typ: keyspace.Hash, bytes: 100})
		again := judge(t, budget, reopen(t, budget.Baseline(verdict)), testKey{name: "session:1", typ: keyspace.Hash, bytes: 100})
		if again.Status != verdict.Status {
			t.Fatalf("%s with no baseline, but %s against its own", verdict.Status, again.Status)
		}
		for _, rule := range verdict.Rules {
			if len(rule.Checks) == 0 {
				t.Fatalf("rule %q was accepted with nothing to judge", rule.Name)
			}
		}
	})
}
