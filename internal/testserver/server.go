// Package testserver runs throw-away Redis and Valkey servers for tests,
// benchmarks and the programs that record test data.
package testserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// Server is a running server on a private Unix socket, with a client for it.
type Server struct {
	*redis.Client
	Dir    string
	Socket string

	process *exec.Cmd
	exited  chan struct{}
}

// Start runs a release until the test ends. See Launch for dump and args.
func Start(t testing.TB, release, dump string, args ...string) *Server {
	t.Helper()
	server, err := Launch(Need(t, release, "server"), dump, args...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server
}

// Launch runs a server binary with extra arguments, of which the first may be a
// configuration file, and waits until it answers.
// It loads dump, unless that is empty, and never writes to it.
func Launch(binary, dump string, args ...string) (*Server, error) {
	// A test's own folder can be too long a path for a socket.
	dir, err := os.MkdirTemp("", "rdbcost")
	if err != nil {
		return nil, err
	}
	s := &Server{Dir: dir, Socket: filepath.Join(dir, "socket"), exited: make(chan struct{})}
	var configFile []string // must come first
	if len(args) > 0 && !strings.HasPrefix(args[0], "--") {
		configFile, args = args[:1], args[1:]
	}
	s.process = exec.Command(binary, slices.Concat(configFile, []string{
		"--port", "0", "--bind", "127.0.0.1", "--unixsocket", s.Socket,
		"--dir", dir, "--save", "", "--logfile", "log",
	}, args)...)
	if err := s.spawn(dump); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s.Client = redis.NewClient(&redis.Options{
		Network: "unix", Addr: s.Socket, Protocol: 2, DisableIdentity: true,
		PoolSize: 1, MaxRetries: -1, ReadTimeout: 5 * time.Minute,
	})
	if err := s.awaitReady(); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) spawn(dump string) error {
	if dump != "" {
		target, err := filepath.Abs(dump)
		if err != nil {
			return err
		}
		if err := os.Symlink(target, s.dumpPath()); err != nil {
			return err
		}
	}
	if err := s.process.Start(); err != nil {
		return err
	}
	go func() {
		_ = s.process.Wait() // the log says why it ended
		close(s.exited)
	}()
	return nil
}

func (s *Server) awaitReady() error {
	deadline := time.After(5 * time.Minute)
	for {
		if _, err := os.Stat(s.Socket); err == nil && s.Ping(context.Background()).Err() == nil {
			return nil
		}
		select {
		case <-s.exited:
			log, _ := os.ReadFile(filepath.Join(s.Dir, "log"))
			return fmt.Errorf("the server did not start:\n%s", log)
		case <-deadline:
			return errors.New("the server did not answer")
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (s *Server) dumpPath() string { return filepath.Join(s.Dir, "dump.rdb") }

// URL is the server's address as a command-line source.
func (s *Server) URL() string { return "unix://" + s.Socket }

// SaveAs writes the server's data to a dump at path.
func (s *Server) SaveAs(path string) error {
	if err := s.Save(context.Background()).Err(); err != nil {
		return err
	}
	// The destination may be on another file system.
	return exec.Command("mv", s.dumpPath(), path).Run()
}

// UsedMemory returns used_memory from INFO.
func (s *Server) UsedMemory() (int64, error) {
	info := s.InfoMap(context.Background(), "memory")
	if err := info.Err(); err != nil {
		return 0, err
	}
	return strconv.ParseInt(info.Item("Memory", "used_memory"), 10, 64)
}

// Stop ends the server and removes its files. It may be called again.
func (s *Server) Stop() {
	_ = s.Close()
	_ = s.process.Process.Kill()
	<-s.exited
	_ = os.RemoveAll(s.Dir)
}
