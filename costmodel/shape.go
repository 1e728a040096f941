package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

// shape is the sink that one value passes through. It keeps what every encoding
// of the value needs, in bounded memory, because which one applies may only be
// known at the end.
type shape struct {
	*Server
	out *tally // the key's

	inspectBytes, inspectElements int64

	typ     keyspace.Type
	dropped bool
	text    keyspace.Text // of a string
	over    overLimit
	counts

	compact compactForm
	large   largeForm
	list    listForm
	stream  streamForm
	array   arrayForm
}

// counts is the part of a shape that starts at zero for every value.
type counts struct {
	key    key
	stored keyspace.Encoding
	// declared is what Begin said.
	declared int64
	// first is the first of the blocks, and inBlocks the elements in all of them.
	first            keyspace.Block
	blocks, inBlocks int64
	// skipping means that elements now arriving were not asked for.
	skipping bool
	// seen counts the elements looked at, of which some may have expired.
	seen, expired    int64
	largest, longest int64
	ttls, pending    int64
	// settled means that reads have finished any rehash, as on a live server.
	settled bool
}

func (s *shape) init(out *tally) {
	s.Server, s.out = out.Server, out
	s.large.init(out.Server)
}

func (s *shape) reset(k key, stored keyspace.Encoding) {
	s.counts = counts{key: k, stored: stored, skipping: s.dropped}
	switch s.typ {
	case keyspace.List:
		s.list = listForm{}
	case keyspace.Stream:
		s.stream.reset(s.out)
	case keyspace.Array:
		s.array = arrayForm{}
	}
}

// count is the number of elements that the server holds.
func (s *shape) count() int64 {
	if s.blocks > 0 {
		return s.inBlocks - s.expired
	}
	return s.seen - s.expired
}

func (s *shape) allExpired() bool { return s.expired > 0 && s.count() == 0 }

// Begin implements keyspace.Sink.
func (s *shape) Begin(count int64) keyspace.Wants {
	s.declared = count
	return keyspace.Wants{}
}

// Block implements keyspace.Sink.
func (s *shape) Block(b keyspace.Block) (expand bool) {
	if s.dropped {
		return false
	}
	if s.blocks++; s.blocks == 1 {
		s.first = b
	}
	s.inBlocks += b.Count
	switch s.typ {
	case keyspace.Set, keyspace.Hash, keyspace.ZSet:
		expand = s.stored == keyspace.ListpackEx || !s.keepsBlock(s.spec.Loaded) || s.inspects(&b)
	case keyspace.List:
		expand = s.listNode(&b) || s.declared > 1 || s.inspects(&b)
	case keyspace.Stream:
		s.streamNode(&b)
	default:
		s.out.block("data, as saved", &b, rounded)
	}
	expand = expand || s.out.trace != nil
	s.skipping = !expand
	return expand
}

func (s *shape) inspects(b *keyspace.Block) bool {
	// No key costs more than this on top of its block, before rounding.
	const mostOverhead = 256
	return b.Count >= s.inspectElements ||
		s.alloc.size(b.Bytes)+s.alloc.size(s.nameRequest(s.key))+mostOverhead >= s.inspectBytes
}

// Elements implements keyspace.Sink.
func (s *shape) Elements(batch []keyspace.Element) {
	if s.skipping {
		return
	}
	switch s.typ {
	case keyspace.Set, keyspace.Hash, keyspace.ZSet:
		s.collectionElements(batch)
	case keyspace.List:
		s.listElements(batch)
	case keyspace.Array:
		s.arrayElements(batch)
	case keyspace.Stream:
		if s.stream.producers > 0 {
			s.producerIDs(batch)
			return
		}
		s.streamEntries(batch)
	default:
		s.opaqueElements(batch)
	}
	s.seen += int64(len(batch))
}

// measure notes the largest of elements that are one text each.
func (s *shape) measure(batch []keyspace.Element) {
	largest := s.largest
	for i := range batch {
		largest = max(largest, batch[i].Member.Len)
	}
	s.largest, s.longest = largest, largest
}

// opaqueElements books the elements of a type whose layout is not modelled.
func (s *shape) opaqueElements(batch []keyspace.Element) {
	for i := range batch {
		s.out.sds("data, as saved", Payload, 1, batch[i].Size())
		s.largest = max(s.largest, batch[i].Size())
	}
}

// finish books what the key's object points to, and returns its encoding.
func (s *shape) finish(r *keyspace.Record) keyspace.Encoding {
	switch s.typ {
	case keyspace.Set, keyspace.Hash, keyspace.ZSet:
		s.settled = r.Reported > 0 && !s.spec.Loaded
		encoding := s.encoding(s.spec.Loaded)
		s.collection(s.out, encoding)
		return encoding
	case keyspace.List:
		return s.finishList(r.RDBBytes == 0)
	case keyspace.Stream:
		s.finishStream()
		return keyspace.StreamTree
	case keyspace.Array:
		s.finishArray()
		return keyspace.SlicedArray
	}
	// Only a module knows what it builds from its data.
	s.out.add("value header", Structure, 1, 2*pointer, requested)
	s.out.estimated = true
	return s.stored
}
