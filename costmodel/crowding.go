package costmodel

// Crowding returns what a database's tables hold on top of [Server.Tables] and
// [Server.Doubling] just after they have grown: the old array was full, so its
// chains are longer than they will be in the new one.
func (s *Server) Crowding(p Population) int64 {
	if s.HasSlotTables() {
		return 0
	}
	return times(s.eachTable(p, func(t keyTable) float64 {
		grown := s.table.grownTo(t.entries)
		if grown.old == 0 {
			return 0
		}
		links := s.table.extras(grown.oldEntries, grown.old) - s.table.extras(grown.oldEntries, grown.size)
		switch {
		case s.table.buckets:
			return links * float64(s.alloc.size(bucketSize))
		case s.keyspace.use.keysOnly:
			return links * float64(s.alloc.size(keyOnlyEntry))
		}
		return 0
	}), 1)
}
