package cmd

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The table is that of docs/architecture.md.
func TestPackagesImportOnlyWhatTheyMay(t *testing.T) {
	const module = "github.com/rdbcost/rdbcost/"
	allowed := map[string][]string{
		"keyspace":  {},
		"rdbparse":  {"keyspace"},
		"livescan":  {"keyspace", "rdbparse", "costmodel"},
		"costmodel": {"keyspace"},
		"analyzer":  {"keyspace", "costmodel"},
		"report":    {"analyzer", "keyspace", "costmodel"},
	}
	folderOf := func(path string) string { return strings.Split(strings.TrimPrefix(path, module), "/")[0] }
	for folder, may := range allowed {
		imports, err := exec.Command("go", "list", "-f", `{{join .Deps " "}}`, "../"+folder+"/...").Output()
		must(t, err)
		for path := range strings.FieldsSeq(string(imports)) {
			if used := folderOf(path); strings.HasPrefix(path, module) && used != folder && used != "internal" && !slices.Contains(may, used) {
				t.Errorf("%s depends on %s", folder, path)
			}
		}
	}
}
