package costmodel

import (
	"fmt"
	"slices"
	"sync"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Each release is the one before it, with what changed.
var releases = sync.OnceValue(func() []profile {
	all := []profile{redis50()}
	derive := func(from string, product keyspace.Product, major, minor int, checked string, change func(*profile)) {
		p := all[slices.IndexFunc(all, func(p profile) bool { return p.name() == from })]
		p.product, p.major, p.minor, p.checked = product, major, minor, checked
		change(&p)
		all = append(all, p)
	}
	const unchecked = ""
	derive("redis-5.0", keyspace.Redis, 6, 0, "6.0.20", redis60)
	derive("redis-6.0", keyspace.Redis, 6, 2, "6.2.6", redis62)
	derive("redis-6.2", keyspace.Redis, 7, 0, "7.0.12", redis70)
	derive("redis-7.0", keyspace.Redis, 7, 2, "7.2.11", redis72)
	derive("redis-7.2", keyspace.Redis, 7, 4, "7.4.7", redis74)
	derive("redis-7.4", keyspace.Redis, 8, 0, unchecked, redis80)
	derive("redis-8.0", keyspace.Redis, 8, 2, unchecked, redis82)
	derive("redis-8.2", keyspace.Redis, 8, 4, unchecked, redis84)
	derive("redis-8.4", keyspace.Redis, 8, 6, "8.6.2", redis86)
	derive("redis-8.6", keyspace.Redis, 8, 8, "8.8.0", redis88)
	derive("redis-8.8", keyspace.Redis, 8, 10, unchecked, redis810)
	derive("redis-7.2", keyspace.Valkey, 8, 0, "8.0.1", valkey80)
	derive("valkey-8.0", keyspace.Valkey, 8, 1, unchecked, valkey81)
	derive("valkey-8.1", keyspace.Valkey, 9, 0, "9.0.3", valkey90)
	derive("valkey-9.0", keyspace.Valkey, 9, 1, "9.1.0", valkey91)
	derive("valkey-9.1", keyspace.Valkey, 9, 2, unchecked, valkey92)
	return all
})

func (p *profile) name() string { return fmt.Sprintf("%s-%d.%d", p.product, p.major, p.minor) }

func redis50() profile {
	return profile{
		product: keyspace.Redis, major: 5, checked: "5.0.14", redisRDB: 9,
		sds8: 1<<8 - 1, sds16: 1<<16 - 1,
		sharesInts: true,
		keyspace:   keyspaceLayout{slotIndex: true},
		packed:     keyspace.Ziplist,
		score:      printfScore,
		quicklist:  listLayout{header: 40, node: 32, lzfHeader: 4},
		table:      tableLayout{header: 96},
		zset:       zsetLayout{list: 32, head: 24 + 64*skiplistLevel, node: 24},
		streams:    streamLayout{header: 40, tree: 24, group: 32, consumer: 24, pending: 24},
		reports: usageRules{
			shortStrings: requested, longStrings: requested, blocks: requested, streamNodes: requested,
			mergedFields: rounded, keyObject: rounded, embstrGuess: true, lzfDataOnly: true,
		},
	}
}

func redis60(p *profile) {
	p.zset.head = 24 + 32*skiplistLevel
	p.reports.shortStrings, p.reports.longStrings = rounded, rounded
}

func redis62(p *profile) {
	p.reports.streams = guessedTrees
}

func redis70(p *profile) {
	p.redisRDB = 10
	p.keyspace = keyspaceLayout{slotLinks: 16}
	p.packed, p.score = keyspace.Listpack, integerOr(printfScore)
	p.quicklist.node, p.quicklist.lzfHeader = 40, 8
	p.table.header = 56
	p.hash.sizesOnConvert = true
	p.streams.header, p.streams.group = 80, 40
	p.reports.streamNodes = rounded
	p.reports.blocks, p.reports.embstrGuess, p.reports.lzfDataOnly, p.reports.slotLinks = rounded, false, false, 16
}

func redis72(p *profile) {
	p.redisRDB = 11
	p.score = integerOr(grisuScore)
	p.smallSet, p.setTable.keysOnly = true, true
	p.quicklist.bare = true
	p.streams.consumer = 32
	p.reports.slotLinks = 8
}

func redis74(p *profile) {
	p.redisRDB = 12
	p.keyspace = keyspaceLayout{perSlot: true, keysMeta: 8, expiresMeta: 8}
	p.quicklist.plainNodes = true
	p.hash.ttls, p.hash.ttlBytes, p.hash.ttlMeta, p.hash.wrapper = ttlSegments, 18, 32, 32
}

func redis80(p *profile) {
	// Each slot's table has a histogram of key sizes: 60 bins for each of five types.
	p.keyspace.keysMeta = 8 + 5*60*8
	p.reports.listsByElement = true
}

func redis82(p *profile) {
	p.sds8, p.sds16 = 1<<8-4, 1<<16-6
	p.names, p.embed, p.sharesInts = nameInObject, embedRule{limit: 64, countsTTL: true, guessesName: true}, false
	p.keyspace.use.keysOnly = true
	p.streams.header, p.streams.group, p.streams.pending, p.streams.groupRefs = 112, 40, 32, true
}

func redis84(p *profile) {
	p.quicklist.header = 48
	p.setTable.meta, p.pairTable.meta, p.hash.wrapper = 8, 8, 24
	p.zset.list = 40
	p.keyspace.keysMeta, p.keyspace.makesBothTables = p.keyspace.keysMeta+8, true
	p.streams.header, p.streams.tree, p.streams.group, p.streams.timeTree = 120, 32, 48, true
	p.reports.keyObject = requested
	p.reports.shortStrings, p.reports.blocks, p.reports.streamNodes = requested, requested, requested
	p.reports.streams, p.reports.counters = countedTrees, true
}

func redis86(p *profile) {
	p.redisRDB = 13
	p.embed.countsTTL = false
	p.keyspace.keysMeta = 2440
	p.pairTable.keysOnly, p.index.keysOnly = true, true
	p.hash.merged, p.hash.sizesForAll, p.hash.ttlBytes, p.hash.ttlMeta = true, true, 16, 24
	p.zset.head, p.zset.node, p.zset.memberInNode = 16+32*skiplistLevel, 16, true
	p.streams.header, p.streams.group, p.streams.pending, p.streams.timeTree = 160, 56, 64, false
	p.reports.mergedFields, p.reports.keyObject = requested, rounded
}

func redis88(p *profile) {
	p.redisRDB = 14
	p.fullBackLength = true
	p.keyspace.keysMeta = 40
	p.streams.group = 64
	p.arrays, p.reports.producerNames = true, true
}

func redis810(p *profile) {
	p.redisRDB = 15
	p.reports.keyObject = requested
}

func valkey80(p *profile) {
	p.sds8, p.sds16 = 1<<8-4, 1<<16-6
	p.names = nameInEntry
	p.keyspace = keyspaceLayout{perSlot: true, keysMeta: 16, expiresMeta: 16}
	p.quicklist.plainNodes = true
	p.reports.realEntries = true
}

func valkey81(p *profile) {
	p.names, p.embed, p.sharesInts = nameInObject, embedRule{limit: 64, countsTTL: true}, false
	p.table = tableLayout{header: 72, buckets: true}
	p.hash.merged = true
	p.streams.tree = 32
	p.reports.streams = measuredTrees
}

func valkey90(p *profile) {
	p.valkeyRDB = 80
	p.pairTable.meta = 8
	p.hash.ttls, p.hash.ttlBytes = ttlWindows, 8
}

func valkey91(p *profile) {
	p.embed.limit, p.embed.reusesPointer = 128, true
	p.table.header = 80
	p.fullBackLength = true
	p.zset = zsetLayout{list: 16 + 32*skiplistLevel, node: 17, memberInNode: true}
}

func valkey92(p *profile) {
	p.valkeyRDB = 81
	p.zset.btree = true
}
