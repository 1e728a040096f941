package testserver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Releases are the servers that .ci/run installs, each named like its profile.
var Releases = []string{
	"redis-6.2", "redis-7.0", "redis-7.2", "redis-7.4", "redis-8.6", "redis-8.8", "valkey-9.0", "valkey-9.1",
}

// Debian is Debian's Redis 7.0, which runs on the system's jemalloc.
const Debian = "debian-7.0"

// Program returns the path of one of a release's programs, such as "server",
// "cli" or "check-rdb". Releases live in $RDBCOST_SERVERS, by default
// rdbcost/servers in the user's cache folder.
func Program(release, program string) (string, error) {
	root := os.Getenv("RDBCOST_SERVERS")
	if root == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		root = filepath.Join(cache, "rdbcost", "servers")
	}
	prefix := "redis-"
	if strings.HasPrefix(release, "valkey") {
		prefix = "valkey-"
	}
	path := filepath.Join(root, release, "bin", prefix+program)
	_, err := os.Stat(path)
	return path, err
}

// Need is Program for a test, which it skips if the program is missing.
func Need(t testing.TB, release, program string) string {
	t.Helper()
	path, err := Program(release, program)
	if err != nil {
		Missing(t, release)
	}
	return path
}

// Missing skips a test for want of a tool, or fails it under RDBCOST_REQUIRE_TOOLS.
func Missing(t testing.TB, tool string) {
	t.Helper()
	if os.Getenv("RDBCOST_REQUIRE_TOOLS") != "" {
		t.Fatalf("%s is not installed, and RDBCOST_REQUIRE_TOOLS is set", tool)
	}
	t.Skipf("%s is not installed; .ci/install installs it", tool)
}
