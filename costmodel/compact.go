package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

// MaxCompactElements is the largest collection that [Meter.AsCompact] answers
// for, unless the server's own limits are higher.
const MaxCompactElements = 4096

// compactForm measures a collection's elements as one packed block.
type compactForm struct {
	packer
	// complete means that no element was left out for being past room.
	complete bool
	room     int64
	// scores are yet to be packed: writing them out is slow and rarely needed.
	scores []float64
	// ttlBytes is what the third entries of a ListpackEx add.
	ttlBytes int64
	// beforeOversize counts the elements before the first that is over the value limit.
	beforeOversize int64
	// leadingInts counts the members before the first that is not an integer.
	leadingInts     int64
	least, greatest int64 // of those
}

func (s *shape) startCompact() {
	entries, _ := s.packedLimits()
	room := max(MaxCompactElements, s.config.values[entries], s.config.values[intsetEntries])
	if s.stored.Compact() {
		room = largestPacked
	}
	s.compact = compactForm{packer: s.newPacker(s.packed), complete: s.declared <= room, room: room, scores: s.compact.scores[:0]}
}

func (s *shape) packElements(batch []keyspace.Element) {
	c := &s.compact
	c.complete = c.complete && s.seen+int64(len(batch)) <= c.room && c.bytes < largestPacked
	switch {
	case !c.complete:
	case s.typ == keyspace.Hash:
		s.packPairs(batch)
	case s.typ == keyspace.ZSet:
		s.packScored(batch)
	default:
		s.packMembers(batch)
	}
}

func (s *shape) packMembers(batch []keyspace.Element) {
	c := &s.compact
	for i := range batch {
		member := batch[i].Member
		if member.IsInt && c.leadingInts == c.entries {
			if c.leadingInts++; c.leadingInts == 1 {
				c.least, c.greatest = member.Int, member.Int
			}
			c.least, c.greatest = min(c.least, member.Int), max(c.greatest, member.Int)
		}
		c.append(member)
	}
}

func (s *shape) packPairs(batch []keyspace.Element) {
	c, limit := &s.compact, s.config.values[hashValue]
	for i := range batch {
		e := &batch[i]
		if c.beforeOversize == s.seen+int64(i) && max(e.Member.Len, e.Value.Len) <= limit {
			c.beforeOversize++
		}
		if !s.fieldExpired(e) {
			c.append(e.Member)
			c.append(e.Value)
			c.ttlBytes += listpackIntSize(e.ExpiresAt)
		}
	}
}

func (s *shape) packScored(batch []keyspace.Element) {
	c := &s.compact
	for i := range batch {
		c.append(batch[i].Member)
		// A score is short, so it changes nothing for the next member, and only
		// a long member before it makes it larger.
		if c.format == keyspace.Ziplist {
			c.bytes += ziplistPreviousSize(c.previous) - 1
			c.previous = 0
		}
		c.scores = append(c.scores, batch[i].Score)
	}
	if len(c.scores) > MaxCompactElements {
		s.packScores()
	}
}

func (s *shape) packScores() {
	c, format := &s.compact, s.score
	if s.stored == keyspace.Ziplist {
		format = printfScore // conversion keeps the text as it was written
	}
	for _, score := range c.scores {
		c.append(format(score))
	}
	c.scores = c.scores[:0]
}

// bookCompact books the collection as one block: the source's own if it can.
func (s *shape) bookCompact(t *tally, encoding keyspace.Encoding) {
	block := s.first
	if s.blocks == 0 || encoding != s.stored || s.expired > 0 {
		block = s.repack(encoding)
	}
	if encoding == keyspace.ListpackEx {
		t.add("field TTL wrapper", Expiry, 1, max(s.hash.wrapper, pointer), t.reports.blocks)
	}
	t.add(encoding.String(), Structure, 1, max(block.Bytes, s.reserved(encoding)), t.reports.blocks)
	if spare := s.reserved(encoding) - block.Bytes; spare > 0 && t.reports.blocks == requested {
		t.overcharge(encoding.String(), -spare)
	}
	payload := payloadOf(&block)
	if encoding == keyspace.ListpackEx {
		ttls := min(s.ttls*expiryField, payload)
		t.move(Structure, Expiry, ttls)
		payload -= ttls
	}
	t.move(Structure, Payload, payload)
}

func (s *shape) repack(encoding keyspace.Encoding) keyspace.Block {
	c := &s.compact
	if s.seen == 0 {
		s.startCompact()
	}
	if encoding == keyspace.Intset {
		return intsetBlock(s.seen, c.least, c.greatest)
	}
	s.packScores()
	block := c.block()
	if encoding == keyspace.ListpackEx {
		block.Bytes += c.ttlBytes
		block.Entries += s.count()
	}
	return block
}

// reserved is the room that a set's listpack is given when loading finds that
// it cannot stay an intset: enough for the members so far, at their widest.
func (s *shape) reserved(encoding keyspace.Encoding) int64 {
	if s.typ != keyspace.Set || s.stored != keyspace.Hashtable || encoding != keyspace.Listpack {
		return 0
	}
	c := &s.compact
	return ListpackOverhead + c.leadingInts*max(listpackIntSize(c.least), listpackIntSize(c.greatest))
}
