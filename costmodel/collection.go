package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

// Sets, hashes and sorted sets are alike: one packed block while they are small,
// and a table once they pass a limit. This file chooses between the two.

func (s *shape) collectionElements(batch []keyspace.Element) {
	if s.seen == 0 {
		s.startCompact()
		s.large.reset(s.out.trace != nil)
	}
	if s.out.trace != nil {
		s.countOversize(batch)
	}
	s.packElements(batch)
	switch s.typ {
	case keyspace.Hash:
		s.hashPairs(batch)
	case keyspace.ZSet:
		s.members(batch)
		s.large.pushAsList(batch)
	default:
		s.members(batch)
	}
}

// packedLimits returns the settings that limit the type's listpack.
func (s *shape) packedLimits() (entries, value setting) {
	switch s.typ {
	case keyspace.Hash:
		return hashEntries, hashValue
	case keyspace.ZSet:
		return zsetEntries, zsetValue
	}
	return setEntries, setValue
}

// hasPacked reports whether the release has a listpack or ziplist for the value.
func (s *shape) hasPacked() bool {
	if s.typ == keyspace.Set {
		return s.smallSet && s.ttls == 0
	}
	return !s.holdsTTLs() || s.PacksFieldTTLs()
}

// holdsTTLs is false on a release without field TTLs, which is priced as if there were none.
func (s *shape) holdsTTLs() bool { return s.ttls > 0 && s.HasFieldTTLs() }

// loadsBlock reports whether the server would load the source's block as one.
// It then tests the number of entries alone, not their lengths.
func (s *shape) loadsBlock() bool {
	switch s.stored {
	case keyspace.Intset, keyspace.Ziplist:
		return true
	case keyspace.Listpack:
		return s.packed == keyspace.Listpack && (s.typ != keyspace.Set || s.smallSet)
	case keyspace.ListpackEx:
		return s.PacksFieldTTLs()
	}
	return false
}

// keepsBlock reports whether the source's block is held byte for byte.
func (s *shape) keepsBlock(loaded bool) bool {
	if !loaded {
		return s.stored.Compact()
	}
	return s.loadsBlock() && s.encoding(true) == s.stored
}

// encoding is the one that the value has as stored, or as loaded.
func (s *shape) encoding(loaded bool) keyspace.Encoding {
	if !loaded && s.stored == keyspace.Skiplist {
		return s.largeEncoding() // a dump holds a B+ tree as it does a skiplist
	}
	if !loaded {
		return s.stored
	}
	entries, value := s.packedLimits()
	count, limits := s.count()+s.expired, &s.config.values
	switch {
	case s.allIntegers():
		if count <= limits[intsetEntries] {
			return keyspace.Intset
		}
	case s.stored == keyspace.ListpackEx && s.loadsBlock():
		if count <= limits[entries] {
			return keyspace.ListpackEx
		}
	case count > limits[entries] || !s.hasPacked():
	case s.loadsBlock():
		return s.packed
	case s.typ == keyspace.Set && count > limits[intsetEntries]:
		// Loading starts with a table for any set too large to be an intset.
	case s.longest <= limits[value] && s.compact.complete:
		return s.packedEncoding()
	}
	return s.largeEncoding()
}

// allIntegers reports whether loading would try to make an intset.
func (s *shape) allIntegers() bool {
	if s.stored == keyspace.Intset {
		return true
	}
	return s.typ == keyspace.Set && !s.loadsBlock() && s.seen > 0 && s.compact.leadingInts == s.seen
}

func (s *shape) packedEncoding() keyspace.Encoding {
	if s.holdsTTLs() {
		return keyspace.ListpackEx
	}
	return s.packed
}

func (s *shape) largeEncoding() keyspace.Encoding {
	switch {
	case s.typ != keyspace.ZSet:
		return keyspace.Hashtable
	case s.zset.btree:
		return keyspace.BTree
	}
	return keyspace.Skiplist
}

// collection books the value in an encoding.
func (s *shape) collection(t *tally, encoding keyspace.Encoding) {
	if encoding.Compact() {
		s.bookCompact(t, encoding)
	} else {
		s.bookLarge(t)
	}
	if s.holdsTTLs() && s.hash.ttls == ttlSegments {
		t.expiringHash()
	}
	// Templates and B+ trees are priced as the tables and skiplists that they replace.
	if encoding != keyspace.Hashtable && encoding != keyspace.Skiplist && !encoding.Compact() || s.ttls > 0 && s.typ != keyspace.Hash {
		t.estimated = true
	}
}

// fieldExpired reports whether the server would remove an element right after loading it.
func (s *shape) fieldExpired(e *keyspace.Element) bool {
	return e.ExpiresAt != 0 && s.spec.Loaded && e.ExpiresAt < s.now
}
