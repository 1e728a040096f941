package costmodel

import (
	"math"

	"github.com/rdbcost/rdbcost/keyspace"
)

const (
	skiplistLevel = 16 // forward pointer and span
	// skiplistPromotion is the chance that a node has one more level.
	skiplistPromotion = 0.25
	zsetHeader        = 16 // pointers to the table and the skiplist
	scoreSize         = 8
	largestMerged     = 128
)

// largeForm measures a collection's elements as allocations of their own.
type largeForm struct {
	// These are by length.
	members, scored, fields, ttlFields, values bag
	// merged is by request, and mergedText and mergedTTLs are what is in them.
	merged                 bag
	mergedText, mergedTTLs int64
	overflow               tally

	deadlines deadlines
	asList    listPacker
}

func (l *largeForm) init(s *Server) {
	l.overflow = tally{Server: s, classes: new(classCounts)}
	l.members.price = func(t *tally, count, length int64) { t.sds("members", Payload, count, length) }
	l.values.price = func(t *tally, count, length int64) { t.sds("values", Payload, count, length) }
	l.scored.price = (*tally).scoredMembers
	l.fields.price = func(t *tally, count, length int64) { t.fields(count, length, 0) }
	l.ttlFields.price = func(t *tally, count, length int64) { t.fields(count, length, t.hash.ttlBytes) }
	l.merged.price = func(t *tally, count, request int64) {
		t.add("fields with their values", Headers, count, request, t.reports.mergedFields)
	}
	for _, b := range l.bags() {
		b.overflow = &l.overflow
	}
}

func (l *largeForm) bags() [6]*bag {
	return [...]*bag{&l.members, &l.scored, &l.fields, &l.ttlFields, &l.merged, &l.values}
}

func (l *largeForm) reset(tracing bool) {
	for _, b := range l.bags() {
		b.clear()
	}
	l.mergedText, l.mergedTTLs = 0, 0
	l.deadlines.times = l.deadlines.times[:0]
	l.asList = listPacker{}
	if l.overflowed() {
		l.overflow.sums, *l.overflow.classes = sums{}, classCounts{}
	}
	if l.overflow.trace = nil; tracing {
		l.overflow.trace = new([]Allocation)
	}
}

func (l *largeForm) overflowed() bool { return l.overflow.parts[Payload] > 0 }

// pushAsList follows what a list of the same members would take.
func (l *largeForm) pushAsList(batch []keyspace.Element) {
	s := l.overflow.Server
	for i := range batch {
		if full, ok := l.asList.push(s, batch[i].Member); ok {
			l.asList.held += s.alloc.size(s.quicklist.node) + s.alloc.size(full.Bytes)
		}
	}
}

func (s *shape) members(batch []keyspace.Element) {
	lengths := &s.large.members
	if s.typ == keyspace.ZSet && s.zset.memberInNode {
		lengths = &s.large.scored
	}
	largest := s.largest
	for i := range batch {
		e := &batch[i]
		lengths.add(e.Member.Len)
		largest = max(largest, e.Member.Len)
		if e.ExpiresAt != 0 {
			s.ttls++
		}
	}
	s.largest, s.longest = largest, largest
}

// hashPairs sorts pairs by how they are held:
//
//	apart    [ttl][sds field]                 [sds value]
//	merged   [ttl][sds field][header 3][value][0]             up to 128 bytes
//	         [ttl][pointer][sds field]        [sds value]     beyond that
func (s *shape) hashPairs(batch []keyspace.Element) {
	l, merges := &s.large, s.hash.merged
	largest, longest := s.largest, s.longest
	for i := range batch {
		e := &batch[i]
		field, value := e.Member.Len, e.Value.Len
		fields, ttl := &l.fields, int64(0)
		if e.ExpiresAt != 0 {
			if s.fieldExpired(e) {
				s.expired++
				continue
			}
			if s.HasFieldTTLs() {
				s.ttls++
				l.deadlines.add(e.ExpiresAt)
				fields, ttl = &l.ttlFields, s.hash.ttlBytes
			}
		}
		largest, longest = max(largest, field+value), max(longest, field, value)
		if merges {
			if request := ttl + s.flaggedSize(field, ttl > 0) + embstrFraming + value; request <= largestMerged {
				l.merged.add(request)
				l.mergedText += field + value
				l.mergedTTLs += ttl
				continue
			}
		}
		fields.add(field)
		l.values.add(value)
	}
	s.largest, s.longest = largest, longest
}

// flaggedSize is sdsSize for a field. The 1-byte header has no room for flags.
func (p *profile) flaggedSize(length int64, flagged bool) int64 {
	if flagged {
		return max(p.sdsSize(length), 3+length+1)
	}
	return p.inlineSize(length)
}

// fields books fields whose values are apart.
func (t *tally) fields(count, length, ttl int64) {
	switch {
	case t.hash.merged:
		t.add("fields", Headers, count, ttl+pointer+t.flaggedSize(length, true), t.reports.mergedFields)
	case t.hash.ttls == ttlSegments:
		t.add("fields", Headers, count, ttl+mstrSize(length), rounded)
	default:
		t.sds("fields", Payload, count, length)
		return
	}
	t.move(Headers, Payload, count*length)
	t.move(Headers, Expiry, count*ttl)
}

// mstrSize is the request for a string that can carry metadata and never grows,
// so that its header has no capacity.
func mstrSize(length int64) int64 {
	switch {
	case length < 1<<5:
		return 1 + length + 1
	case length < 1<<8:
		return 3 + length + 1
	case length < 1<<16:
		return 3 + length + 1
	}
	return 9 + length + 1
}

// skiplistNodes books nodes that hold extra bytes beyond their levels:
//
//	[member pointer, if apart][score][backward][forward, span]...[sds member, if not]
//
// Three nodes in four have one level, three in sixteen have two, and so on.
func (t *tally) skiplistNodes(count, extra int64) {
	request, left := t.zset.node+extra+skiplistLevel, float64(count)
	for ; left > rare; request += skiplistLevel {
		t.expect("skiplist nodes", Structure, left*(1-skiplistPromotion), request, rounded)
		left *= skiplistPromotion
	}
	t.expect("skiplist nodes", Structure, left, request, rounded)
	t.move(Structure, Payload, count*scoreSize)
}

func (t *tally) scoredMembers(count, length int64) {
	t.skiplistNodes(count, t.inlineSize(length))
	t.move(Structure, Payload, count*length)
	t.move(Structure, Headers, count*(t.inlineSize(length)-length))
}

// bookLarge books the collection as a table, with a skiplist for a sorted set.
func (s *shape) bookLarge(t *tally) {
	l := &s.large
	if s.seen == 0 {
		l.reset(false)
	}
	use, start := s.setTable, t.usage
	switch s.typ {
	case keyspace.Hash:
		if use = s.pairTable; s.holdsTTLs() {
			use.meta += s.hash.ttlMeta
		}
	case keyspace.ZSet:
		use = s.index
		s.bookSkiplist(t)
	}
	tab := s.loadedTable()
	tab.entries -= s.expired
	if s.settled || s.expired > 0 {
		tab.oldEntries = 0
	}
	t.buckets(tab, use)
	fixed := t.usage - start
	t.entries(tab, use)

	for _, b := range l.bags() {
		b.book(t)
	}
	t.move(Headers, Payload, l.mergedText)
	t.move(Headers, Expiry, l.mergedTTLs)
	if l.overflowed() {
		t.absorb(&l.overflow)
	}
	if t.noise == 0 {
		t.averaged(s.objectCharge(s.key)+fixed, t.usage-start-fixed, tab.entries)
	}
	if s.typ == keyspace.Hash && s.holdsTTLs() {
		l.deadlines.book(t, s.ttls)
	}
}

func (s *shape) bookSkiplist(t *tally) {
	t.add("sorted set header", Structure, 1, zsetHeader, requested)
	t.add("skiplist header", Structure, 1, s.zset.list, requested)
	if s.zset.head > 0 {
		t.add("skiplist head", Structure, 1, s.zset.head, rounded)
	}
	if !s.zset.memberInNode {
		t.skiplistNodes(s.count(), 0)
	}
	// A node's size deviates by less than a level, and rounding can double that.
	t.noise += (4*math.Sqrt(float64(s.count())) + 8) * 2 * skiplistLevel
}

// loadedTable is the table that loading leaves. A server that knows from the
// start that it needs one makes it the right size. Otherwise it converts the
// elements so far, and grows the table from there.
func (s *shape) loadedTable() table {
	n, limits := s.seen, &s.config.values
	switch {
	case s.loadsBlock() && s.typ == keyspace.Hash:
		return s.convertedTable(n)
	case s.loadsBlock() && s.typ == keyspace.ZSet && !s.smallSet:
		return s.table.grownTo(n)
	case s.typ == keyspace.Hash && n > limits[hashEntries] && s.holdsTTLs() && s.hash.ttls == ttlSegments:
		return s.table.grownTo(n)
	case s.typ == keyspace.Hash && n <= limits[hashEntries] && s.hasPacked() && s.compact.beforeOversize < n:
		return s.tableAfterOversize()
	case s.typ == keyspace.Set && !s.smallSet && !s.loadsBlock() && n <= limits[intsetEntries]:
		tab := s.table.sizedFor(s.compact.leadingInts)
		tab.reserve(n)
		tab.insert(n - s.compact.leadingInts)
		return tab
	}
	return s.table.sizedFor(n)
}

// tableAfterOversize is the table of a hash that loads as a listpack until it
// meets a text over the limit.
func (s *shape) tableAfterOversize() table {
	tab := s.convertedTable(s.compact.beforeOversize)
	rest := s.seen - tab.entries - 1
	if !s.holdsTTLs() { // with TTLs, the oversize pair waits until there is room
		tab.insert(1)
	}
	if s.hash.sizesForAll {
		tab.reserve(s.seen)
	} else if rest > leastDictBuckets {
		tab.reserve(rest)
	}
	tab.insert(s.seen - tab.entries)
	return tab
}

func (s *shape) convertedTable(pairs int64) table {
	if s.hash.sizesOnConvert {
		return s.table.sizedFor(pairs)
	}
	return s.table.grownTo(pairs)
}
