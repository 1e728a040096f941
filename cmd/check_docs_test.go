package cmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/rdbcost/rdbcost/internal/testserver"
)

// TestCIGuideRuns runs the commands of docs/ci.md in order, those inside its
// pipelines too. A dump stands in for their server.
func TestCIGuideRuns(t *testing.T) {
	skipIfShort(t, "it reads a dump a dozen times")
	for _, tool := range []string{"sh", "openssl"} {
		if _, err := exec.LookPath(tool); err != nil {
			testserver.Missing(t, tool)
		}
	}
	dir := t.TempDir()
	read := func(path string) string {
		content, err := os.ReadFile(path)
		must(t, err)
		return string(content)
	}
	write := func(name, content string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666)) }
	run := func(script string, env ...string) {
		sh := exec.CommandContext(t.Context(), "sh", "-euc", script)
		sh.Dir, sh.Env = dir, append(append(os.Environ(), env...), "REDIS_URL=dump.rdb")
		if output, err := sh.CombinedOutput(); err != nil {
			t.Fatalf("%s\n%v\n%s", script, err, output)
		}
	}
	write("dump.rdb", read("../testdata/demo.rdb"))

	for _, block := range regexp.MustCompile("(?s)```(sh|yaml)\n(.*?)```").FindAllStringSubmatch(read("../docs/ci.md"), -1) {
		language, text := block[1], block[2]
		if language == "sh" {
			run(text)
			continue
		}
		var file struct {
			Jobs struct {
				Budget struct{ Steps []struct{ Run string } }
			}
			GitLabJob struct{ Script []string } `yaml:"memory-budget"`
		}
		must(t, yaml.Unmarshal([]byte(text), &file))
		switch steps, script := file.Jobs.Budget.Steps, file.GitLabJob.Script; {
		case len(steps) > 0:
			run(steps[len(steps)-1].Run, "RDBCOST_PUBLIC_KEY="+read(filepath.Join(dir, "approver.pub")), "RUNNER_TEMP="+t.TempDir(), "GITHUB_STEP_SUMMARY=summary.md")
		case len(script) > 0:
			run(strings.Join(script, "\n"), "RDBCOST_PUBLIC_KEY=approver.pub")
		default:
			write("budget.yaml", text)
		}
	}
	for name, want := range map[string]string{"summary.md": "Within budget", "rdbcost.xml": `failures="0"`} {
		if got := read(filepath.Join(dir, name)); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", name, want, got)
		}
	}
}
