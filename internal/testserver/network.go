package testserver

import (
	"context"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Node is a Server that also listens on a loopback port.
type Node struct {
	*Server
	Port int
}

// StartNode is Start for a server that is reached over TCP.
func StartNode(t testing.TB, release, dump string, args ...string) *Node {
	t.Helper()
	return startOnFreePort(t, release, dump, func(port string) []string {
		return append([]string{"--port", port}, args...)
	})
}

// startOnFreePort tries again where another process took the port first.
func startOnFreePort(t testing.TB, release, dump string, args func(port string) []string) *Node {
	t.Helper()
	binary := Need(t, release, "server")
	for attempt := 1; ; attempt++ {
		port := freePort(t)
		server, err := Launch(binary, dump, args(strconv.Itoa(port))...)
		if err == nil {
			t.Cleanup(server.Stop)
			return &Node{Server: server, Port: port}
		}
		if attempt == 5 {
			t.Fatal(err)
		}
	}
}

// freePort returns a loopback port that leaves room for a cluster bus 10,000 above it.
func freePort(t testing.TB) int {
	t.Helper()
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		port := listener.Addr().(*net.TCPAddr).Port
		must(t, listener.Close())
		if port < 55000 {
			return port
		}
	}
}

// Addr is the node's host and port.
func (n *Node) Addr() string { return "127.0.0.1:" + strconv.Itoa(n.Port) }

// URL is the node's address as a command-line source.
func (n *Node) URL() string { return "redis://" + n.Addr() }

// StartReplica runs a replica of primary and waits until it holds the data.
func StartReplica(t testing.TB, release string, primary *Node, args ...string) *Node {
	t.Helper()
	must(t, primary.ConfigSet(t.Context(), "repl-diskless-sync-delay", "0").Err())
	replica := StartNode(t, release, "", append([]string{"--replicaof", "127.0.0.1", strconv.Itoa(primary.Port)}, args...)...)
	replica.AwaitSync(t, primary)
	return replica
}

// AwaitSync waits until a replica has every write that its primary has taken.
func (n *Node) AwaitSync(t testing.TB, primary *Node) {
	t.Helper()
	offset := func(node *Node) (linked bool, offset int64) {
		info := node.InfoMap(context.Background(), "replication")
		offset, _ = strconv.ParseInt(info.Item("Replication", "master_repl_offset"), 10, 64)
		return info.Item("Replication", "master_link_status") == "up", offset
	}
	_, want := offset(primary)
	Await(t, "the replica to catch up", func() bool {
		linked, got := offset(n)
		return linked && got >= want
	})
}

// Await polls until done reports true, and fails the test after a minute.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func (n *Node) reports(text string, command ...any) bool {
	reply, _ := n.Do(context.Background(), command...).Text()
	return strings.Contains(reply, text)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
