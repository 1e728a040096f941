package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rdbcost/rdbcost/internal/rdbtest"
	"github.com/rdbcost/rdbcost/internal/testserver"
)

// feeding is a command that reads a dump from a pipe, and waits there for the rest.
type feeding struct {
	*exec.Cmd
	input io.WriteCloser
}

func startFeeding(t *testing.T, stderr io.Writer, line ...string) feeding {
	t.Helper()
	skipIfShort(t, "waits on a process")
	process := exec.CommandContext(t.Context(), line[0], line[1:]...)
	process.Stdout, process.Stderr = new(bytes.Buffer), stderr
	input, err := process.StdinPipe()
	must(t, err)
	must(t, process.Start())
	// This is more than a pipe holds, so the command is reading once it has gone in.
	_, err = io.WriteString(input, "REDIS0011"+strings.Repeat(rdbtest.Key(0, "key", rdbtest.Strings(strings.Repeat("v", 1000))), 2000))
	must(t, err)
	return feeding{process, input}
}

func (f feeding) finish(t *testing.T) {
	t.Helper()
	_, err := io.WriteString(f.input, rdbtest.End)
	must(t, errors.Join(err, f.input.Close(), f.Wait()))
}

func TestASignalLeavesThePreviousFile(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		for _, command := range []string{"scan", "keys"} {
			t.Run(fmt.Sprint(command, " ", signal), func(t *testing.T) {
				t.Parallel()
				var stderr bytes.Buffer
				path := filepath.Join(t.TempDir(), "report")
				must(t, os.WriteFile(path, []byte("previous"), 0o666))
				// env undoes a nohup around the tests.
				process := startFeeding(t, &stderr, "env", "--default-signal", "rdbcost", command, "-", "--allow-partial", "-o", path)
				must(t, process.Process.Signal(signal))
				_ = process.Wait() // the exit code says it

				kept, _ := os.ReadFile(path)
				names := namesIn(filepath.Dir(path))
				if code := process.ProcessState.ExitCode(); code != 130 || string(kept) != "previous" || len(names) != 1 || stderr.Len() > 0 {
					t.Errorf("exit code %d, files %q, report %.40q, errors %q", code, names, kept, &stderr)
				}
			})
		}
	}
}

func TestNohupIsHonoured(t *testing.T) {
	t.Parallel()
	process := startFeeding(t, nil, "nohup", "rdbcost", "scan", "-")
	must(t, process.Process.Signal(syscall.SIGHUP))
	process.finish(t)
}

func TestAClosedPipeEndsInSilence(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"scan", "scan --format json", "scan --format html", "scan -o /dev/stdout", "keys", "keys --format parquet"} {
		reader, writer, err := os.Pipe()
		must(t, err)
		reader.Close()
		var stderr bytes.Buffer
		process := exec.Command("rdbcost", append(strings.Fields(line), "../rdbparse/testdata/redis-7.2.rdb")...)
		process.Stdout, process.Stderr = writer, &stderr
		_ = process.Run() // the exit code says it
		writer.Close()
		if code := process.ProcessState.ExitCode(); code != 141 || stderr.Len() > 0 {
			t.Errorf("%s: exit code %d, errors %q", line, code, &stderr)
		}
	}
}

// screen is a pseudo-terminal, and all that has been written to it.
type screen struct {
	terminal *os.File
	mu       sync.Mutex
	written  []byte
	drained  chan struct{}
}

func newScreen(t *testing.T, columns uint16) *screen {
	t.Helper()
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		testserver.Missing(t, "/dev/ptmx")
	}
	t.Cleanup(func() { master.Close() })
	fd := int(master.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	must(t, errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0),
		unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: columns})))
	s := &screen{drained: make(chan struct{})}
	s.terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	go func() {
		_, _ = io.Copy(s, master) // ends with an error once the terminal is closed
		close(s.drained)
	}()
	return s
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written = append(s.written, p...)
	return len(p), nil
}

func (s *screen) await(t *testing.T, pattern string) {
	t.Helper()
	testserver.Await(t, pattern+" on the terminal", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return regexp.MustCompile(pattern).Match(s.written)
	})
}

// close returns what is left to be seen, where a carriage return writes over
// its line, and the widest that a line has been.
func (s *screen) close() (visible string, widest int) {
	s.terminal.Close()
	<-s.drained
	for line := range strings.Lines(string(s.written)) {
		var cells []rune
		for part := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "\r") {
			over := []rune(part)
			cells, widest = append(over, cells[min(len(over), len(cells)):]...), max(widest, len(over))
		}
		visible += strings.TrimRight(string(cells), " ") + "\n"
	}
	return strings.TrimSpace(visible), widest
}

func TestProgressOfAPipeIsClearedHoweverItEnds(t *testing.T) {
	for want, end := range map[string]func(*testing.T, feeding){
		`^$`:                         func(t *testing.T, f feeding) { f.finish(t) },
		`^rdbcost: .* ends early.*$`: func(_ *testing.T, f feeding) { _, _ = f.input.Close(), f.Wait() },
		`\A\z`:                       func(_ *testing.T, f feeding) { _, _ = f.Process.Signal(os.Interrupt), f.Wait() },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s := newScreen(t, 80)
			process := startFeeding(t, s.terminal, "rdbcost", "scan", "-")
			s.await(t, `Reading.*1\.9 MiB.*B/s`)
			end(t, process)
			if visible, _ := s.close(); !regexp.MustCompile(want).MatchString(visible) {
				t.Errorf("the terminal shows %q", visible)
			}
		})
	}
}

func TestProgressOfAKnownTotal(t *testing.T) {
	for _, columns := range []uint16{80, 40} {
		t.Run(fmt.Sprint(columns), func(t *testing.T) {
			t.Parallel()
			s := newScreen(t, columns)
			var p progress
			p.total.Store(800 << 30)
			p.done.Store(200 << 30)
			stop := p.show(t.Context(), s.terminal)
			s.await(t, `Reading +25%.*iB/s.*:\w+s\]`)
			p.done.Store(900 << 30) // a file may grow
			s.await(t, `99%|100%`)
			stop()
			if visible, widest := s.close(); visible != "" || widest > int(columns) {
				t.Errorf("the terminal shows %q, after a line of %d columns", visible, widest)
			}
		})
	}
}

func TestNoProgressWhenQuietOrRedirected(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	s := newScreen(t, 80)
	quiet, redirected := startFeeding(t, s.terminal, "rdbcost", "scan", "-", "--quiet"), startFeeding(t, &log, "rdbcost", "scan", "-")
	time.Sleep(2 * progressDelay)
	quiet.finish(t)
	redirected.finish(t)
	if _, widest := s.close(); widest > 0 || log.Len() > 0 {
		t.Errorf("the terminal got %q, and the log %q", s.written, &log)
	}
}
