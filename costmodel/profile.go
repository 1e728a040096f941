package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

// profile is how one release lays data out. Sizes are those of its C structs
// on a 64-bit machine.
type profile struct {
	product      keyspace.Product
	major, minor int
	checked      string // the version that was run to check it, if any
	// redisRDB and valkeyRDB are the newest versions of each format that it loads.
	redisRDB, valkeyRDB int

	// sds8 and sds16 are the longest strings with a 3-byte and a 5-byte header.
	sds8, sds16 int64

	names      keyLayout
	embed      embedRule
	sharesInts bool
	keyspace   keyspaceLayout

	packed keyspace.Encoding // Ziplist or Listpack
	score  func(float64) keyspace.Text
	// fullBackLength means that a listpack's backward lengths use their last value too.
	fullBackLength bool
	smallSet       bool // a small set of strings is a listpack
	quicklist      listLayout

	table                      tableLayout
	setTable, pairTable, index tableUse // index is a sorted set's
	hash                       hashLayout
	zset                       zsetLayout
	streams                    streamLayout
	arrays                     bool

	reports usageRules
}

// keyLayout says where a key's name lives.
type keyLayout uint8

const (
	nameApart    keyLayout = iota // in an sds of its own
	nameInEntry                   // in the dictEntry
	nameInObject                  // in the value's object, with no dictEntry
)

// embedRule says when a string shares the allocation of an object that holds the name.
type embedRule struct {
	limit         int64 // of the whole request
	countsTTL     bool  // the expiry counts toward the limit
	guessesName   bool  // the name counts as if it had the 1-byte header
	reusesPointer bool  // the text starts where the object's value pointer would be
}

type keyspaceLayout struct {
	use tableUse
	// slotLinks is what cluster mode adds to each key's entry.
	slotLinks int64
	// slotIndex means that cluster mode keeps every name again, in a radix tree.
	slotIndex bool
	// perSlot means that cluster mode has tables for each slot, whose headers
	// grow by keysMeta and expiresMeta.
	perSlot               bool
	keysMeta, expiresMeta int64
	// makesBothTables means that loading a node's dump gives each slot a table for TTLs, even an empty one.
	makesBothTables bool
}

type listLayout struct {
	header, node, lzfHeader int64
	bare                    bool // a short list is a listpack with no quicklist
	plainNodes              bool // an element too large for a node is not packed
}

type tableLayout struct {
	header int64
	// buckets means 64-byte buckets of seven pointers, in place of chained entries.
	buckets bool
}

// tableUse is how one kind of collection uses the table.
type tableUse struct {
	meta int64 // added to the header
	// keysOnly means that entries have no value, and each chain's last has no entry.
	keysOnly bool
}

type hashLayout struct {
	// merged means that a field and its value share an allocation where they fit.
	merged bool
	// sizesOnConvert means that a table made from a listpack starts large enough for it.
	sizesOnConvert bool
	// sizesForAll means that loading then sizes it for all pairs, not for those still to come.
	sizesForAll bool

	ttls ttlLayout
	// ttlBytes is what a TTL adds to a field, and ttlMeta to the table's header.
	ttlBytes, ttlMeta int64
	// wrapper is the struct before a listpack with TTLs, or 0 if TTLs need a table.
	wrapper int64
}

// ttlLayout is the index over a hash's field TTLs.
type ttlLayout uint8

const (
	noFieldTTLs ttlLayout = iota
	ttlSegments           // Redis: sorted segments of up to 16 fields
	ttlWindows            // Valkey: time windows
)

type zsetLayout struct {
	// list is the zskiplist, and head its first node, if that is apart.
	list, head int64
	// node is a node without its levels and member.
	node         int64
	memberInNode bool
	// btree means a B+ tree in place of the skiplist, which is priced as one.
	btree bool
}

type streamLayout struct {
	header, tree, group, consumer, pending int64
	// groupRefs means a further tree from each pending id to the groups that hold it.
	groupRefs bool
	// timeTree means that each group has its pending ids again, by time of delivery.
	timeTree bool
}

// usageRules are the ways in which MEMORY USAGE departs from the allocator.
type usageRules struct {
	// shortStrings and longStrings are the charges for an sds with a 1-byte
	// header and a longer one.
	shortStrings, longStrings charge
	blocks, streamNodes       charge
	mergedFields              charge
	keyObject                 charge
	// embstrGuess means that an embedded string is charged its length and 2.
	embstrGuess bool
	// lzfDataOnly means that a compressed list node is charged without its header.
	lzfDataOnly bool
	// listsByElement means that a list's nodes are averaged over its elements.
	listsByElement bool
	// counters means that a collection keeps a running total, and is not walked.
	counters bool
	// producerNames means that the tree of a stream's producers is counted.
	producerNames bool
	// realEntries means that a table without values is charged the entries that it has.
	realEntries bool
	slotLinks   int64
	streams     streamUsage
}

type streamUsage uint8

const (
	guessedTreesNoHeader streamUsage = iota
	guessedTrees
	countedTrees  // a running counter of allocations
	measuredTrees // each tree's real size
)
