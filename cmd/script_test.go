package cmd

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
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
	// fill COUNT COMMAND ARG... sends a command to $URL so many times, with %d counting from 0.
	"fill": func(ts *testscript.TestScript, _ bool, args []string) {
		count, err := strconv.Atoi(args[0])
		ts.Check(err)
		client := scriptClient(ts)
		for i := range count {
			var command []any
			for _, arg := range args[1:] {
				command = append(command, strings.ReplaceAll(arg, "%d", strconv.Itoa(i)))
			}
			ts.Check(client.Do(context.Background(), command...).Err())
		}
	},
	// snapshot FILE saves the data at $URL.
	"snapshot": func(ts *testscript.TestScript, _ bool, args []string) {
		client := scriptClient(ts)
		dir := client.ConfigGet(context.Background(), "dir").Val()["dir"]
		ts.Check((&testserver.Server{Client: client, Dir: dir}).SaveAs(ts.MkAbs(args[0])))
	},
}

func scriptClient(ts *testscript.TestScript) *redis.Client {
	options, err := redis.ParseURL(ts.Getenv("URL"))
	ts.Check(err)
	client := redis.NewClient(options)
	ts.Defer(func() { client.Close() })
	return client
}
