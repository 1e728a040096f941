package costmodel

import (
	"math"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Population counts the keys of one database, or of one cluster slot.
type Population struct {
	Keys int64
	// Expires counts those that have a TTL.
	Expires int64
	// WithFieldTTLs counts those whose Cost.FieldTTLs is not 0.
	WithFieldTTLs int64
	// SlotIndex, if not nil, shows what the names of such keys cost in it.
	SlotIndex *SlotIndex
}

// Tables returns the bytes of one database's tables that belong to no one key.
// In cluster mode it takes the keys to be spread at random over all slots; where
// the slots are known, use [Server.SlotTables].
func (s *Server) Tables(p Population) int64 {
	switch {
	case s.HasSlotTables():
		without := func(n int64) float64 { return keyspace.NumSlots * missed(float64(n), 1.0/keyspace.NumSlots) }
		return times(s.eachTable(p, s.spreadOverSlots)+max(without(p.Expires)-without(p.Keys), 0)*s.emptyExpires(), 1)
	case s.hasSlotIndex():
		return times(s.eachTable(p, s.databaseTable)+float64(p.Keys)*p.SlotIndex.bytesPerKey(s.alloc), 1)
	}
	return times(s.eachTable(p, s.databaseTable), 1)
}

// emptyExpires is what a slot holds for TTLs if none of its keys has one.
func (s *Server) emptyExpires() float64 {
	if !s.keyspace.makesBothTables || s.spec.ClusterAssumed {
		return 0
	}
	return float64(s.alloc.size(s.table.header + s.keyspace.expiresMeta))
}

// HasSlotTables reports whether the server keeps tables for each cluster slot.
func (s *Server) HasSlotTables() bool { return s.config.cluster && s.keyspace.perSlot }

// SlotTables is Tables for a cluster node, from the counts in each of its slots.
// withFieldTTLs may be nil.
func (s *Server) SlotTables(keys, expires, withFieldTTLs []int64) int64 {
	var all Population
	var bytes float64
	for slot := range keys {
		p := Population{Keys: keys[slot], Expires: expires[slot]}
		if withFieldTTLs != nil {
			p.WithFieldTTLs = withFieldTTLs[slot]
		}
		all = Population{Keys: all.Keys + p.Keys, Expires: all.Expires + p.Expires, WithFieldTTLs: all.WithFieldTTLs + p.WithFieldTTLs}
		if s.HasSlotTables() {
			bytes += s.eachTable(p, s.slotTable)
		}
		if p.Keys > 0 && p.Expires == 0 {
			bytes += s.emptyExpires()
		}
	}
	if !s.HasSlotTables() {
		return s.Tables(all)
	}
	return times(bytes, 1)
}

// Doubling returns what the tables hold on top of [Server.Tables] just after they
// have grown to their present size: the old arrays, until their keys have moved.
// Slots grow one at a time, so with tables for each slot it is one slot's.
func (s *Server) Doubling(p Population) int64 {
	return times(s.eachTable(p, func(t keyTable) float64 {
		if s.HasSlotTables() {
			t.entries /= keyspace.NumSlots
		}
		return float64(s.table.arraySize(s.table.grownTo(t.entries).old))
	}), 1)
}

// keyTable is one of the tables of a database or a slot.
type keyTable struct {
	entries, meta int64
	// presized means that a dump says how large to make it.
	presized bool
}

func (s *Server) eachTable(p Population, price func(keyTable) float64) (bytes float64) {
	presized := !s.HasSlotTables() || !s.spec.ClusterAssumed
	tables := [...]keyTable{{p.Keys, s.keyspace.keysMeta, presized}, {p.Expires, s.keyspace.expiresMeta, presized}, {}}
	if s.hash.ttls == ttlWindows {
		tables[2] = keyTable{p.WithFieldTTLs, s.keyspace.expiresMeta, false}
	}
	for _, t := range tables {
		if t.entries > 0 {
			bytes += price(t)
		}
	}
	return bytes
}

// databaseTable leaves out the header, which an empty server has too.
func (s *Server) databaseTable(t keyTable) float64 {
	size := s.table.grownTo(t.entries).size
	if t.presized {
		size = s.table.bucketsFor(t.entries)
	}
	bytes := float64(s.alloc.size(s.table.arraySize(size)))
	switch {
	case s.table.buckets:
		bytes += s.table.extras(t.entries, size) * float64(s.alloc.size(bucketSize))
	case s.keyspace.use.keysOnly:
		bytes += s.table.extras(t.entries, size) * float64(s.alloc.size(keyOnlyEntry))
	}
	return bytes
}

func (s *Server) slotTable(t keyTable) float64 {
	return float64(s.alloc.size(s.table.header+t.meta)) + s.databaseTable(t)
}

// spreadOverSlots averages slotTable over the Poisson distribution of a slot's count.
func (s *Server) spreadOverSlots(t keyTable) float64 {
	mean := float64(t.entries) / keyspace.NumSlots
	reach := 6*math.Sqrt(mean) + 6
	stride := max(int64(reach/100), 1)
	var bytes float64
	for t.entries = max(int64(mean-reach), 1); t.entries <= int64(mean+reach); t.entries += stride {
		logFactorial, _ := math.Lgamma(float64(t.entries + 1))
		bytes += math.Exp(float64(t.entries)*math.Log(mean)-mean-logFactorial) * s.slotTable(t)
	}
	return bytes * float64(stride) * keyspace.NumSlots
}
