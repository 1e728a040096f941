package livescan

import (
	"maps"
	"strings"

	"github.com/rdbcost/rdbcost/keyspace"
)

func (n *node) origin() keyspace.Origin {
	info := maps.Clone(n.info)
	maps.DeleteFunc(info, func(name, value string) bool { return !bearsOnMemory(name) || !wellFormed(name, value) })
	origin := keyspace.Origin{
		Label: n.label(n.at), Live: true, Product: keyspace.Redis, Version: n.info["redis_version"],
		Bits: int(number(n.info["arch_bits"])), Cluster: n.inCluster(),
		Time: n.now().Unix(), UsedMemory: number(n.info["used_memory"]), ReplicationID: n.info["master_replid"],
		Allocator: n.allocator, Config: n.config, Info: info, Notes: n.notes(),
	}
	// These also give a redis_version, for old clients.
	for _, product := range []keyspace.Product{keyspace.Valkey, keyspace.Dragonfly} {
		if version := n.info[string(product)+"_version"]; version != "" {
			origin.Product, origin.Version = product, strings.TrimPrefix(version, "df-v")
		}
	}
	if n.config == nil && info["maxmemory"] != "" && info["maxmemory_policy"] != "" {
		origin.Config = map[string]string{"maxmemory": info["maxmemory"], "maxmemory-policy": info["maxmemory_policy"]}
	}
	return origin
}

// notes say what the server kept from a scan.
func (n *node) notes() (notes []string) {
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(!n.readsValues(), "Without CLIENT NO-TOUCH, reading a key resets its idle time, so keys were only measured with MEMORY USAGE: "+
		"sizes are estimates, and elements are unknown. A dump or --touch gives the full result.")
	note(!n.noTouch && n.options.Touch, "Without CLIENT NO-TOUCH, this scan reset each key's idle time or raised its LFU counter, after noting it.")
	note(!n.memoryUsage, "MEMORY USAGE is denied, so keys are assumed to hold no slack, and a module's keys count without their values.")
	note(n.isCutOff(), "This replica has lost its primary, so its keys may be old or missing.")
	note(n.config == nil, "CONFIG is denied, so the encoding limits are assumed to be the defaults.")
	note(n.allocator == "", "The allocator could not be told, so the bundled jemalloc is assumed: see --allocator.")
	return notes
}
