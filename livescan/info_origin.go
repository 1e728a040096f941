package livescan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/keyspace"
)

// WithSavedInfo adds to a dump's origin what ParseInfo read about its server,
// including those facts that bear on prices and that no dump records.
func WithSavedInfo(origin keyspace.Origin, info map[string]string) keyspace.Origin {
	origin.Info, origin.Config = info, map[string]string{}
	for setting, field := range map[string]string{"maxmemory": "maxmemory", "maxmemory-policy": "maxmemory_policy"} {
		// Other products have policies that the model does not know.
		given := map[string]string{setting: info[field]}
		if _, err := costmodel.Resolve(keyspace.Origin{Config: given}, costmodel.Options{}); err == nil {
			origin.Config[setting] = info[field]
		}
	}
	origin.Cluster = origin.Cluster || info["cluster_enabled"] == "1"
	if info["mem_allocator"] == "libc" {
		origin.Allocator = costmodel.Libc
	}
	if doubt := mismatch(origin, info); doubt != "" {
		origin.Notes = append(slices.Clip(origin.Notes), doubt)
	}
	return origin
}

// mismatch says why a dump and an INFO may not belong together, if so.
func mismatch(origin keyspace.Origin, info map[string]string) string {
	version := cmp.Or(info["valkey_version"], info["redis_version"])
	if version != "" && origin.Version != "" && version != origin.Version {
		return fmt.Sprintf("The INFO is from version %s and the dump from %s, so they may be of different servers.", version, origin.Version)
	}
	// Buffers come and go by about this much.
	const drift = 1 << 20
	used, _ := strconv.ParseInt(info["used_memory"], 10, 64)
	if gap := max(used-origin.UsedMemory, origin.UsedMemory-used); origin.UsedMemory > 0 && gap > origin.UsedMemory/10+drift {
		return fmt.Sprintf("The INFO shows %s in use and the dump %s, so they are of different times or servers.",
			bytesize.Format(used), bytesize.Format(origin.UsedMemory))
	}
	return ""
}
