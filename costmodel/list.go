package costmodel

import (
	"math"

	"github.com/rdbcost/rdbcost/keyspace"
)

// A list is a chain of packed blocks, of which the inner ones may be compressed:
//
//	[quicklist] -> [node] <-> [node] <-> [node]
//	                 |          |          |
//	              listpack   LZF data   listpack
const (
	// safeNodeBytes caps a node that is limited by its number of entries.
	safeNodeBytes = 8192
	// A node is compressed only from leastToCompress, and to save more than leastSaving.
	leastToCompress, leastSaving = 48, 8
	// pushOverhead is what a push allows for an entry's framing in a listpack.
	pushOverhead = 8
)

// nodeLimits returns the most bytes and entries that list-max-listpack-size allows.
func (s *Server) nodeLimits() (bytes, entries int64) {
	fill := s.config.values[listSize]
	if fill < 0 {
		return 4096 << min(-fill-1, 4), math.MaxInt64
	}
	return safeNodeBytes, max(fill, 1)
}

// listPacker fills nodes as RPUSH does.
type listPacker struct {
	packer
	plain bool  // the node is one large element
	held  int64 // by the full nodes, for whoever wants to keep count
}

// push adds an item, and returns the node that it did not fit in, if any.
func (p *listPacker) push(s *Server, item keyspace.Text) (full keyspace.Block, ok bool) {
	maxBytes, maxEntries := s.nodeLimits()
	overhead := int64(pushOverhead)
	if s.packed == keyspace.Ziplist {
		overhead = ziplistPreviousSize(item.Len) + ziplistTagSize(item.Len)
	}
	if p.entries > 0 && p.entries < maxEntries && p.bytes+item.Len+overhead <= maxBytes {
		p.append(item)
		return full, false
	}
	full, ok = p.node(), p.entries > 0
	p.packer, p.plain = s.newPacker(s.packed), s.quicklist.plainNodes && item.Len > maxBytes
	if p.append(item); p.plain {
		p.bytes = item.Len
	}
	return full, ok
}

func (p *listPacker) node() keyspace.Block {
	block := p.block()
	if p.plain {
		block.Format = keyspace.Raw
	}
	return block
}

// listForm books a list's nodes as they pass. It is one node behind, because a
// list's only node may turn out to need no quicklist.
type listForm struct {
	last    keyspace.Block
	nodes   int64 // booked so far
	usage   int64 // of those, in MEMORY USAGE
	packing listPacker
	mode    listMode
	// squeezed is what list-compress-depth 1 would save.
	squeezed int64
}

// listMode says what becomes of the elements now arriving.
type listMode uint8

const (
	pushed      listMode = iota // packed afresh
	kept                        // left in their block
	reformatted                 // moved from their ziplist to a listpack of their own
)

// listNode takes a node, and reports whether its price depends on its elements.
func (s *shape) listNode(b *keyspace.Block) (expand bool) {
	l := &s.list
	if s.spec.Loaded && (s.stored == keyspace.Ziplist || s.packed == keyspace.Ziplist && b.Format != keyspace.Ziplist) {
		return true
	}
	if s.blocks > 1 {
		s.bookNode(s.lastNode())
	}
	l.last, l.mode = *b, kept
	if s.spec.Loaded && b.Format == keyspace.Ziplist && s.packed == keyspace.Listpack {
		l.packing.packer, l.mode = s.newPacker(keyspace.Listpack), reformatted
	}
	return l.mode != kept
}

func (s *shape) listElements(batch []keyspace.Element) {
	s.measure(batch)
	l := &s.list
	switch {
	case l.mode == kept:
	case l.mode == reformatted || s.stored == keyspace.Listpack && !s.spec.Loaded:
		if l.packing.entries == 0 {
			l.packing.packer = s.newPacker(keyspace.Listpack)
		}
		for i := range batch {
			l.packing.append(batch[i].Member)
		}
	default:
		for i := range batch {
			if full, ok := l.packing.push(s.Server, batch[i].Member); ok {
				s.bookNode(full)
			}
		}
	}
}

func (s *shape) lastNode() keyspace.Block {
	l := &s.list
	if l.mode == kept {
		return l.last
	}
	node := l.packing.node()
	if l.mode == reformatted {
		node.Compressed = l.last.Compressed // the same data packs about as well
	}
	return node
}

func (s *shape) bookNode(b keyspace.Block) {
	before := s.out.usage
	s.addNode(b)
	s.list.usage += s.out.usage - before
}

func (s *shape) addNode(b keyspace.Block) {
	t, l := s.out, &s.list
	fromEnd := min(l.nodes, s.declared-1-l.nodes)
	l.nodes++
	t.add("list nodes", Structure, 1, s.quicklist.node, requested)

	depth, lzf := s.config.values[listDepth], s.quicklist.lzfHeader+b.Compressed
	compressible := b.Compressed > 0 && b.Bytes >= leastToCompress && b.Compressed+leastSaving < b.Bytes
	// Only a node that is loaded as it was saved, compressed, shows what LZF makes of it.
	if depth > 0 && l.nodes > depth && (l.mode != kept || b.Compressed == 0 && fromEnd >= depth) {
		t.estimated = true
	}
	if compressible && depth > 0 && fromEnd >= depth {
		c := t.reports.blocks
		if t.reports.lzfDataOnly {
			c = charge(b.Compressed)
		}
		t.add("compressed nodes", Structure, 1, lzf, c)
		t.move(Structure, Payload, b.Compressed)
		return
	}
	if b.Format == keyspace.Raw {
		t.block("large elements", &b, t.reports.blocks)
	} else {
		t.block(b.Format.String(), &b, t.reports.blocks)
	}
	if compressible && fromEnd >= 1 {
		l.squeezed += s.alloc.size(b.Bytes) - s.alloc.size(lzf)
	}
}

// finishList books the last node and the header. A source that is described,
// not read from a dump, tells a quicklist from a bare listpack.
func (s *shape) finishList(described bool) keyspace.Encoding {
	last := s.lastNode()
	if s.list.nodes == 0 && s.isBare(&last, described) {
		s.out.block(last.Format.String(), &last, s.reports.blocks)
		return last.Format
	}
	s.bookNode(last)
	sampled := s.list.nodes
	if s.reports.listsByElement {
		sampled = s.count()
	}
	s.out.averaged(s.objectCharge(s.key)+s.quicklist.header, s.list.usage, sampled)
	s.out.add("quicklist", Structure, 1, s.quicklist.header, requested)
	return keyspace.Quicklist
}

// isBare reports whether a list of one node is that block alone.
func (s *shape) isBare(only *keyspace.Block, described bool) bool {
	maxBytes, maxEntries := s.nodeLimits()
	switch {
	case s.stored.Compact() && !s.spec.Loaded:
		return only.Entries > 0
	case !s.quicklist.bare || only.Format != keyspace.Listpack || s.stored == keyspace.Ziplist:
		return false
	case s.spec.Loaded:
		return only.Count <= maxEntries && (only.Bytes <= maxBytes || s.config.values[listSize] >= 0)
	case described:
		// A quicklist turns back only once it has shrunk to half.
		return only.Bytes <= maxBytes/2 && only.Count <= maxEntries/2
	}
	// Several elements in a node over the limit show that the limit was raised.
	return only.Bytes <= maxBytes || only.Count > 1
}
