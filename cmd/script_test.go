package cmd

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rdbcost/rdbcost/internal/testserver"
)

var update = flag.Bool("update", false, "rewrite the expected files inside the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rdbcost": func() { os.Exit(Main()) }})
}

// TestScripts runs testdata/script/*.txtar. $TESTDATA is the repository's
// testdata folder, and scriptCommands adds to testscript's own commands.
func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs("../testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Cmds:          scriptCommands,
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdata)
			env.Values[testKey{}] = env.T()
			return nil
		},
	})
}

type testKey struct{}

var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	// exits CODE PROGRAM ARG... runs a program and wants that exit code.
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		code, err := 0, ts.Exec(args[1], args[2:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			code, err = exit.ExitCode(), nil
		}
		ts.Check(err)
		if strconv.Itoa(code) != args[0] {
			ts.Fatalf("exit code %d, want %s", code, args[0])
		}
	},
	// cut BYTES FROM TO copies the start of a file.
	"cut": func(ts *testscript.TestScript, _ bool, args []string) {
		size, err := strconv.Atoi(args[0])
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(ts.ReadFile(args[1])[:size]), 0o666))
	},
	// server RELEASE DUMP ARG... starts a server on a dump ('' for none) and sets $URL.
	"server": func(ts *testscript.TestScript, _ bool, args []string) {
		t := ts.Value(testKey{}).(testing.TB)
		ts.Setenv("URL", testserver.Start(t, args[0], args[1], args[2:]...).URL())
	},
}
