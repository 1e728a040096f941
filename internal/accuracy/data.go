package accuracy

import (
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/internal/workload"
)

// Releases are the servers that the model is checked against, oldest first. The
// first two and Valkey 8.0 have no package, so .ci/install leaves them out.
var Releases = slices.Concat(
	[]string{"redis-5.0", "redis-6.0"}, testserver.Releases[:6], []string{"valkey-8.0"}, testserver.Releases[6:], []string{testserver.Debian},
)

// since reports whether a release is at least one of the given ones, of its own product.
func since(release string, firsts ...string) bool {
	return slices.ContainsFunc(firsts, func(first string) bool {
		product, _, _ := strings.Cut(first, "-")
		return strings.HasPrefix(release, product) && release >= first
	})
}

var withFieldTTLs = []string{"redis-7.4", "valkey-9.0"}

// The settings that are tried, besides the defaults.
var (
	Cluster = map[string]string{"cluster-enabled": "yes"}
	Raised  = map[string]string{
		"hash-max-listpack-entries": "2000", "hash-max-listpack-value": "300",
		"zset-max-listpack-entries": "1000", "zset-max-listpack-value": "300",
		"set-max-listpack-entries": "1000", "set-max-listpack-value": "300", "set-max-intset-entries": "2000",
		"list-max-listpack-size": "-4",
	}
	Lowered = map[string]string{
		"hash-max-listpack-entries": "16", "hash-max-listpack-value": "16",
		"zset-max-listpack-entries": "8", "zset-max-listpack-value": "16",
		"set-max-listpack-entries": "16", "set-max-listpack-value": "16", "set-max-intset-entries": "32",
		"list-max-listpack-size": "16", "list-compress-depth": "1",
		"maxmemory": "1gb", "maxmemory-policy": "allkeys-lru",
	}
)

// Data is something to write into a server.
type Data struct {
	Name     string
	Workload workload.Workload
	// Since are the first releases of each product that take it, or nil for all.
	Since []string
}

// Kinds are the kinds of data whose totals are checked one by one.
var Kinds = []Data{
	{"strings", workload.Strings, nil},
	{"small hashes", workload.SmallHashes, nil},
	{"large hashes", workload.LargeHashes, nil},
	{"sets", workload.Sets, nil},
	{"sorted sets", workload.SortedSets, nil},
	{"lists", workload.Lists, nil},
	{"streams", workload.Streams, nil},
	{"field TTLs", workload.FieldTTLs, withFieldTTLs},
}

// Boundaries are the data sets that try each threshold.
var Boundaries = []Data{
	{"boundaries", workload.Boundaries, nil},
	{"field-ttls", workload.FieldTTLBoundaries, withFieldTTLs},
	{"producers", workload.ProducerBoundaries, []string{"redis-8.6"}},
	{"arrays", workload.ArrayBoundaries, []string{"redis-8.8"}},
}

// Fits reports whether a release takes the data.
func (d Data) Fits(release string) bool { return d.Since == nil || since(release, d.Since...) }

// write has a server write the data to a dump at path.
func (d Data) write(writer Setup, path string, seed uint64) error {
	binary, err := testserver.Program(writer.Release, "server")
	if err != nil {
		return err
	}
	if !writer.InCluster() {
		return d.Workload.Save(binary, path, 1, seed, writer.args()...)
	}
	if err := d.Workload.Save(binary, path, 1, seed); err != nil {
		return err
	}
	node, err := writer.launch(path)
	if err != nil {
		return err
	}
	defer node.Stop()
	return node.SaveAs(path)
}
