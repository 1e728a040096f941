package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

// A stream is radix trees all the way down:
//
//	[stream] -> tree of first ids -> listpacks
//	         -> tree of names -> [group] -> tree of pending ids -> [pending entry]
//	                                     -> tree of names -> [consumer] -> tree of its pending ids
type streamForm struct {
	// These take the nodes of the trees that MEMORY USAGE measures, and of the others.
	measured, unmeasured *bag
	// entries holds the listpacks, pending the ids of the last group or consumer.
	entries, pending, byTime, groupNames, consumerNames, producerNames raxBuilder
	inConsumer                                                         bool
	refs                                                               groupRefs

	producers, producerIDs int64
	packing                packer // for entries that come with no block
	packed                 int64
}

const (
	// guessedNode is what MEMORY USAGE takes a tree's node for on some releases.
	guessedNode = 4 + 30*pointer
	streamID    = 16
	// streamEntryFraming is an entry's flags, id and count, as listpack entries of small integers.
	streamEntryFraming = 2 + 3 + 2 + 2
	producerSize       = 24
	producerIDSize     = 32
)

func (f *streamForm) reset(out *tally) {
	if f.measured == nil {
		f.measured, f.unmeasured = treeNodes(out, rounded), treeNodes(out, omitted)
	}
	f.measured.clear()
	f.unmeasured.clear()
	for _, tree := range [...]*raxBuilder{&f.pending, &f.byTime, &f.groupNames, &f.consumerNames, &f.producerNames} {
		tree.path = tree.path[:0]
	}
	f.entries.start(f.nodesIf(out.reports.streams >= countedTrees))
	f.refs.reset()
	f.producers, f.producerIDs, f.packing, f.packed = 0, 0, packer{}, 0
}

func treeNodes(out *tally, c charge) *bag {
	return &bag{overflow: out, price: func(t *tally, count, pointers int64) {
		t.add("radix tree nodes", Structure, count, pointers*pointer, c)
	}}
}

func (f *streamForm) nodesIf(measured bool) *bag {
	if measured {
		return f.measured
	}
	return f.unmeasured
}

// idNodes is the bag for a tree of ids, and otherNodes for any other.
func (s *shape) idNodes() *bag    { return s.stream.entries.nodes }
func (s *shape) otherNodes() *bag { return s.stream.nodesIf(s.reports.streams == countedTrees) }

// endTree books a tree's header. Its nodes are in the bag.
func (s *shape) endTree(tree *raxBuilder, holdsIDs bool) {
	if !tree.open() {
		return
	}
	tree.end()
	if tree.nodes == s.stream.measured {
		s.out.add("radix tree headers", Structure, 1, s.streams.tree, rounded)
		return
	}
	s.out.add("radix tree headers", Structure, 1, s.streams.tree, omitted)
	if holdsIDs {
		s.out.overcharge("radix tree nodes", tree.keys*streamID+tree.count*guessedNode)
	}
}

func (s *shape) streamNode(b *keyspace.Block) {
	s.stream.entries.addID(b.ID)
	s.out.block("listpack", b, s.reports.streamNodes)
}

// streamEntries packs entries that come with no block, as XADD would. Their ids
// are not known, nor how much of their text is field names, which a node holds once.
func (s *shape) streamEntries(batch []keyspace.Element) {
	s.measure(batch)
	if s.blocks > 0 {
		return
	}
	f, limits := &s.stream, &s.config.values
	s.out.estimated = true
	for i := range batch {
		size := ListpackEntrySize(batch[i].Member) + streamEntryFraming
		if limits[streamNodeEntries] > 0 && f.packing.entries >= limits[streamNodeEntries] ||
			limits[streamNodeBytes] > 0 && f.packing.bytes+size >= limits[streamNodeBytes] {
			s.endStreamNode()
		}
		f.packing.bytes += size
		f.packing.entries++
	}
}

func (s *shape) endStreamNode() {
	f := &s.stream
	if f.packing.entries == 0 {
		return
	}
	f.packed += f.packing.entries
	s.streamNode(&keyspace.Block{
		Format: keyspace.Listpack, Bytes: ListpackOverhead + f.packing.bytes,
		Entries: f.packing.entries * 5, ID: keyspace.StreamID{Millis: uint64(f.packed)},
	})
	f.packing = packer{}
}

// Group implements keyspace.Sink.
func (s *shape) Group(name []byte) {
	if s.dropped {
		return
	}
	f := &s.stream
	s.endGroup()
	if !f.groupNames.open() {
		f.groupNames.start(s.otherNodes())
	}
	f.groupNames.addName(name)
	f.consumerNames.start(s.otherNodes())
	f.pending.start(s.idNodes())
	if s.streams.timeTree {
		f.byTime.noValues = true
		f.byTime.start(s.idNodes())
	}
	f.inConsumer = false
	s.out.add("consumer groups", Structure, 1, s.streams.group, s.structCharge())
}

func (s *shape) endGroup() {
	s.endTree(&s.stream.pending, true)
	s.endTree(&s.stream.byTime, true)
	s.endTree(&s.stream.consumerNames, false)
}

// Consumer implements keyspace.Sink.
func (s *shape) Consumer(name []byte) {
	f := &s.stream
	if !f.consumerNames.open() {
		return
	}
	s.endTree(&f.pending, true)
	f.consumerNames.addName(name)
	f.pending.start(s.idNodes())
	f.inConsumer = true
	s.out.add("consumers", Structure, 1, s.streams.consumer, s.structCharge())
	if length := int64(len(name)); s.reports.streams == countedTrees {
		s.out.sds("consumer names", Structure, 1, length)
	} else {
		s.out.add("consumer names", Structure, 1, s.sdsSize(length), charge(length))
	}
}

// Pending implements keyspace.Sink.
func (s *shape) Pending(ids []keyspace.StreamID) {
	f := &s.stream
	if !f.pending.open() {
		return
	}
	for _, id := range ids {
		f.pending.addID(id)
	}
	if !f.inConsumer {
		s.pending += int64(len(ids))
		if s.streams.groupRefs {
			f.refs.add(ids)
		}
		if s.streams.timeTree {
			// The times are not known, so the ids count as delivered together.
			for _, id := range ids {
				f.byTime.addID(id)
			}
			s.out.estimated = true
		}
	}
}

// Producer implements keyspace.Sink.
func (s *shape) Producer(name []byte) {
	if s.dropped {
		return
	}
	f := &s.stream
	s.endProducer()
	if f.producers++; f.producers == 1 {
		f.producerNames.start(f.nodesIf(s.reports.producerNames))
	}
	f.producerNames.addName(name)
	s.skipping = false
}

func (s *shape) producerIDs(batch []keyspace.Element) {
	for i := range batch {
		s.out.add("idempotent ids", Structure, 1, producerIDSize+batch[i].Member.Len, rounded)
	}
	s.stream.producerIDs += int64(len(batch))
}

func (s *shape) endProducer() {
	f, t := &s.stream, s.out
	if f.producers == 0 {
		return
	}
	t.add("producers", Structure, 1, producerSize, rounded)
	usage := t.usage
	t.hashTable(s.table.grownTo(f.producerIDs), tableUse{})
	t.overcharge("table entries", usage-t.usage)
	f.producerIDs = 0
}

// structCharge is how MEMORY USAGE counts a stream's structs.
func (s *shape) structCharge() charge {
	if s.reports.streams == countedTrees {
		return rounded
	}
	return requested
}

func (s *shape) finishStream() {
	f, t := &s.stream, s.out
	s.endStreamNode()
	s.endGroup()
	s.endProducer()
	s.endTree(&f.entries, true)
	s.endTree(&f.groupNames, false)
	s.endTree(&f.producerNames, false)
	header := s.structCharge()
	if s.reports.streams == guessedTreesNoHeader {
		header = omitted
	}
	t.add("stream header", Structure, 1, s.streams.header, header)
	if s.pending > 0 {
		t.add("pending entries", Structure, s.pending, s.streams.pending, s.structCharge())
		if s.streams.groupRefs {
			s.bookGroupRefs()
		}
	}
	f.measured.book(t)
	f.unmeasured.book(t)
}
