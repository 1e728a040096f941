// Package accuracy holds the cost model against real servers: it loads a dump
// into one, asks it what the keys cost, and compares that with the model.
package accuracy

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/testserver"
)

// Setup is a server to load a dump into.
type Setup struct {
	// Release is a name that testserver knows.
	Release  string            `json:"release"`
	Settings map[string]string `json:"settings,omitempty"`
	// AsStored prices the dump with no target and no settings.
	AsStored bool `json:"as_stored,omitempty"`
}

// Options are what a user would pass to price a dump for the server.
func (s Setup) Options() costmodel.Options {
	options := costmodel.Options{Target: s.Release, Settings: s.Settings}
	if s.Release == testserver.Debian {
		options.Target, options.Allocator = "redis-7.0", costmodel.JemallocQ16
	}
	if s.AsStored {
		options.Target, options.Settings = "", nil
	}
	return options
}

// String names the release and its settings.
func (s Setup) String() string {
	for name, settings := range map[string]map[string]string{"cluster": Cluster, "raised": Raised, "lowered": Lowered} {
		if maps.Equal(s.Settings, settings) {
			return s.Release + " " + name
		}
	}
	return s.Release
}

// InCluster reports whether the server is a cluster node.
func (s Setup) InCluster() bool { return s.Settings["cluster-enabled"] == "yes" }

// args spells the settings as the release does, and leaves out those that it lacks.
func (s Setup) args() []string {
	var args []string
	for name, value := range s.Settings {
		if s.Release < "redis-7.2" && strings.HasPrefix(name, "set-max-listpack") {
			continue
		}
		if !strings.HasPrefix(name, "set-") {
			name = strings.Replace(name, "listpack", "ziplist", 1) // every release takes the old name
		}
		args = append(args, "--"+name, value)
	}
	if s.InCluster() {
		args = append(args, "--cluster-require-full-coverage", "no", "--hz", "100")
	}
	if s.InCluster() && s.Release != "redis-5.0" {
		args = append(args, "--cluster-allow-reads-when-down", "yes")
	}
	return args
}

// launch starts the server. A cluster node claims the slots of the keys that it
// loads, and needs a port for its bus: where that is taken, it tries another.
func (s Setup) launch(dump string) (server *testserver.Server, err error) {
	binary, err := testserver.Program(s.Release, "server")
	if err != nil {
		return nil, err
	}
	if !s.InCluster() {
		return testserver.Launch(binary, dump, s.args()...)
	}
	for range 5 {
		if server, err = testserver.Launch(binary, dump, append(s.args(), "--port", strconv.Itoa(10_000+rand.IntN(10_000)))...); err == nil {
			break
		}
	}
	return server, err
}

// Answers are what a server said about one dump, over several loads.
type Answers struct {
	Setup
	Version string `json:"version"`
	// Growth is that of used_memory over the empty server, at each load.
	Growth []int64 `json:"growth"`
	// Encodings and Usage are for each key, in the order of the dump. Usage has
	// what MEMORY USAGE printed at each load, or one number if that never changed.
	Encodings []string  `json:"encodings"`
	Usage     [][]int64 `json:"usage"`

	empty int64
}

// load starts the server on a dump once more, and adds what it says about the named keys.
func (a *Answers) load(dump string, names []string) error {
	if a.empty == 0 {
		server, err := a.launch("")
		if err != nil {
			return err
		}
		a.empty, err = settledMemory(server)
		info := server.InfoMap(context.Background(), "server")
		a.Version = cmp.Or(info.Item("Server", "valkey_version"), info.Item("Server", "redis_version"))
		if server.Stop(); err != nil {
			return err
		}
	}
	server, err := a.launch(dump)
	if err != nil {
		return err
	}
	defer server.Stop()
	used, err := settledMemory(server)
	if err != nil {
		return err
	}
	if err := a.askKeys(server, names); err != nil {
		return err
	}
	a.Growth = append(a.Growth, used-a.empty)
	return nil
}

// settledMemory is used_memory once the server's timer has freed the old arrays
// of the keyspace tables that grew while loading.
func settledMemory(server *testserver.Server) (int64, error) {
	for {
		info := server.InfoMap(context.Background(), "memory")
		if err := info.Err(); err != nil {
			return 0, err
		}
		// Releases that lack the field size their one table ahead.
		if old := info.Item("Memory", "mem_overhead_db_hashtable_rehashing"); old == "" || old == "0" {
			// A command allocates its statistics after its first use.
			return server.UsedMemory()
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (a *Answers) askKeys(server *testserver.Server, names []string) error {
	ctx := context.Background()
	// A node of Redis 5.0 refuses every key for its first seconds.
	for len(names) > 0 && redis.IsClusterDownError(server.Exists(ctx, names[0]).Err()) {
		time.Sleep(50 * time.Millisecond)
	}
	const batch = 2000
	for start := 0; start < len(names); start += batch {
		var encodings []*redis.StringCmd
		var usage []*redis.IntCmd
		pipeline := server.Pipeline()
		for _, name := range names[start:min(start+batch, len(names))] {
			if len(a.Growth) == 0 {
				encodings = append(encodings, pipeline.ObjectEncoding(ctx, name))
			}
			usage = append(usage, pipeline.MemoryUsage(ctx, name, 0))
		}
		if _, err := pipeline.Exec(ctx); err != nil {
			return err
		}
		for _, reply := range encodings {
			// Redis 5.0 has no word for the encoding of a stream.
			a.Encodings, a.Usage = append(a.Encodings, strings.Replace(reply.Val(), "unknown", "stream", 1)), append(a.Usage, nil)
		}
		for i, reply := range usage {
			a.addUsage(start+i, reply.Val())
		}
	}
	return nil
}

func (a *Answers) addUsage(key int, usage int64) {
	seen := a.Usage[key]
	if len(seen) == 1 && seen[0] == usage {
		return
	}
	for len(seen) < len(a.Growth) {
		seen = append(seen, seen[0])
	}
	a.Usage[key] = append(seen, usage)
}
