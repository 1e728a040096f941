package cmd

import (
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/internal/testserver"
)

const demoDump = "../testdata/demo.rdb"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checked[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func skipIfShort(t *testing.T, reason string) {
	if testing.Short() {
		t.Skip(reason)
	}
}

// outputOn runs a command line on a standard input, and wants an exit code.
func outputOn(t *testing.T, stdin io.Reader, want exitCode, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if code := Run(t.Context(), args, stdin, &out, &errs); code != int(want) {
		t.Fatalf("%q: exit code %d, want %d\n%.2000s%s", args, code, want, &out, &errs)
	}
	return out.String(), errs.String()
}

func outputOf(t *testing.T, want exitCode, args ...string) (stdout, stderr string) {
	t.Helper()
	return outputOn(t, strings.NewReader(""), want, args...)
}

// runOn returns both outputs together.
func runOn(t *testing.T, stdin io.Reader, want exitCode, args ...string) string {
	t.Helper()
	stdout, stderr := outputOn(t, stdin, want, args...)
	return stdout + stderr
}

func stdoutOf(t *testing.T, want exitCode, args ...string) []byte {
	t.Helper()
	stdout, _ := outputOf(t, want, args...)
	return []byte(stdout)
}

func jsonOf[T any](t *testing.T, want exitCode, command string, args ...string) (result T) {
	t.Helper()
	must(t, json.Unmarshal(stdoutOf(t, want, slices.Concat([]string{command, "--format", "json"}, args)...), &result))
	return result
}

func wantPhrase(t *testing.T, text, phrase string) {
	t.Helper()
	if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
		t.Errorf("want %q in:\n%s", phrase, text)
	}
}

func dumpOf(t *testing.T, server *testserver.Server) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dump.rdb")
	must(t, server.SaveAs(path))
	return path
}
