package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/report"
)

// exitCode is an error that ends the program with a status and no message.
type exitCode int

const (
	exitError       exitCode = 1
	exitOverBudget  exitCode = 3
	exitPartial     exitCode = 4
	exitInterrupted exitCode = 130
	// exitClosedPipe is what a shell shows for any program cut off by `| head`.
	exitClosedPipe exitCode = 141
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Main runs the process's command line and returns its exit code.
func Main() int {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe becomes an error, so that clean-up runs
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	debug.SetGCPercent(60) // a scan makes little garbage, so the smaller heap costs no time
	// Untouched, this takes no memory, and it spares a small job all garbage collection.
	defer runtime.KeepAlive(make([]byte, 8<<20))
	return Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run runs one command line on the given streams and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args in place of nil
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	var ran *cobra.Command
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		ran, err = root.ExecuteContextC(ctx)
	}()
	select {
	case <-done:
		if err == nil || ctx.Err() == nil {
			return int(conclude(err, stderr, withoutKey(args, ran)))
		}
	case <-ctx.Done():
		// A read from a pipe cannot be called off, so wait only for clean-up.
		select {
		case <-done:
		case <-time.After(250 * time.Millisecond):
		}
	}
	return int(exitInterrupted)
}

func conclude(err error, stderr io.Writer, args []string) exitCode {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return code
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok && errors.Is(pathErr, syscall.EPIPE) && pathErr.Op == "write" {
		return exitClosedPipe
	}
	tell(stderr, hideTypedPasswords(err.Error(), args))
	return exitError
}

// tell writes a message for people to standard error.
func tell(stderr io.Writer, message string) {
	lines := strings.Split(strings.TrimSpace(hideURLPasswords(message)), "\n")
	for i, line := range lines {
		lines[i] = report.Printable(strings.ReplaceAll(line, "\t", "  "))
	}
	fmt.Fprintln(stderr, "rdbcost:", strings.Join(lines, "\n"))
}
