package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"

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
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

// Run runs one command line on the given streams and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args in place of nil
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	done := make(chan error, 1)
	go func() { done <- root.ExecuteContext(ctx) }()
	select {
	case err := <-done:
		if err == nil || ctx.Err() == nil {
			return int(conclude(err, stderr))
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

func conclude(err error, stderr io.Writer) exitCode {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return code
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok && errors.Is(pathErr, syscall.EPIPE) && pathErr.Op == "write" {
		return exitClosedPipe
	}
	tell(stderr, err.Error())
	return exitError
}

// tell writes a message for people to standard error.
func tell(stderr io.Writer, message string) {
	lines := strings.Split(strings.TrimSpace(hidePasswords(message)), "\n")
	for i, line := range lines {
		lines[i] = report.Printable(strings.ReplaceAll(line, "\t", "  "))
	}
	fmt.Fprintln(stderr, "rdbcost:", strings.Join(lines, "\n"))
}

// hidePasswords blanks the credentials in whatever looks like a URL, however
// it was mistyped: cobra and the file system quote arguments in their errors.
func hidePasswords(text string) string {
	userInfo := regexp.MustCompile(`([a-zA-Z]:?/{1,3}|(?:^|[\s"'])[\w.+-]*:)[^\s"'/][^\s"']*@`)
	text = userInfo.ReplaceAllStringFunc(text, func(match string) string {
		if !strings.Contains(match, ":") {
			return match // a path
		}
		return userInfo.ReplaceAllString(match, "${1}***@")
	})
	return regexp.MustCompile(`(?i)([?&]pass\w*=)[^\s"'&]*`).ReplaceAllString(text, "${1}***")
}
