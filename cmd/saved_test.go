package cmd

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rdbcost/rdbcost/analyzer"
)

const (
	schemaPath = "../docs/report.schema.json"
	// storedReport was saved by the first release. It must never be written again.
	storedReport = "../testdata/report-schema1.json"
)

func TestAStoredReportOpensWhole(t *testing.T) {
	type answers struct {
		Total                              analyzer.Sum
		Families, Ledger, Types, Databases []map[string]any
		BigKeys                            []map[string]any `json:"big_keys"`
		Savings                            []struct{ Kind, Family string }
		Findings                           []struct{ ID string }
	}
	var want answers
	must(t, json.Unmarshal(checked(os.ReadFile(storedReport)), &want))
	if got := jsonOf[answers](t, 0, "scan", storedReport); !reflect.DeepEqual(got, want) || len(want.Savings) == 0 || len(want.Findings) == 0 {
		t.Errorf("it opens as\n%+v\nand was saved as\n%+v", got, want)
	}
	wantPhrase(t, string(stdoutOf(t, 0, "diff", storedReport, demoDump)), "Memory grew by")
	wantPhrase(t, string(stdoutOf(t, 0, "plan", storedReport)), "maxmemory")
	stdoutOf(t, exitOverBudget, "check", demoDump, "--baseline", storedReport, "--max-growth", "1%")
}

func TestReportsFollowTheSchema(t *testing.T) {
	// Here, unlike for users, a field that the schema does not list is an error.
	strict := bytes.ReplaceAll(checked(os.ReadFile(schemaPath)), []byte(`"properties":`), []byte(`"additionalProperties": false, "properties":`))
	compiler := jsonschema.NewCompiler()
	must(t, compiler.AddResource("report", checked(jsonschema.UnmarshalJSON(bytes.NewReader(strict)))))
	schema := checked(compiler.Compile("report"))

	half, info := filepath.Join(t.TempDir(), "half.rdb"), filepath.Join(t.TempDir(), "info.txt")
	must(t, os.WriteFile(half, checked(os.ReadFile(demoDump))[:800_000], 0o666))
	must(t, os.WriteFile(info, []byte("used_memory:6300000\nused_memory_rss:900000000\n"), 0o666))
	reports := map[string][]byte{"stored": checked(os.ReadFile(storedReport))}
	for flags, code := range map[string]exitCode{
		"": 0, "--top 0 --tree --compare": 0, "--match no-such-key": 0, "--redact": 0, "--info " + info: 0,
		"--target valkey-9.2 --set cluster-enabled=yes": 0, "--allow-overlap " + storedReport: 0,
		"--allow-overlap --allow-partial " + half: exitPartial,
	} {
		reports[flags] = stdoutOf(t, code, slices.Concat([]string{"scan", "--format", "json", demoDump}, strings.Fields(flags))...)
	}
	for name, text := range reports {
		if err := schema.Validate(checked(jsonschema.UnmarshalJSON(bytes.NewReader(text)))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// This covers the fields that only live servers and rare data bring out.
func TestTheSchemaNamesEveryField(t *testing.T) {
	schema, seen := checked(os.ReadFile(schemaPath)), map[reflect.Type]bool{reflect.TypeFor[analyzer.State](): true}
	var walk func(reflect.Type)
	walk = func(typ reflect.Type) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct || seen[typ] {
			return
		}
		seen[typ] = true
		for field := range typ.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" && !bytes.Contains(schema, []byte(`"`+name+`": {`)) {
				t.Errorf("the schema lacks %s of %s", name, typ)
			}
			walk(field.Type)
		}
	}
	walk(reflect.TypeFor[analyzer.Result]())
}
