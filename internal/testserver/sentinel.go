package testserver

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// StartSentinel runs one Sentinel that watches primary under a service name.
// Each extra line goes into its configuration file.
func StartSentinel(t testing.TB, release, service string, primary *Node, lines ...string) *Node {
	t.Helper()
	config := filepath.Join(t.TempDir(), "sentinel.conf")
	monitor := fmt.Sprintf("sentinel monitor %s 127.0.0.1 %d 1\n", service, primary.Port)
	must(t, os.WriteFile(config, []byte(monitor+strings.Join(lines, "\n")+"\n"), 0o600))
	return startOnFreePort(t, release, "", func(port string) []string {
		return []string{config, "--port", port, "--sentinel"}
	})
}
