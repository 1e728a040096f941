package costmodel

import (
	"math/bits"

	"github.com/rdbcost/rdbcost/keyspace"
)

// A radix tree has nodes of one layout:
//
//	[header 4][bytes][padding to 8][child pointers][value pointer, if a key ends here]
//
// A branch has a byte and a pointer for each child. A run of bytes with no
// branch in it is a node with one pointer. So "abc" and "axy" make
//
//	["a"] -> [b x] -> ["c"] -> [value]
//	               -> ["y"] -> [value]
func raxNodeSize(bytes, children int64) int64 { return alignUp(4+bytes, pointer) + children*pointer }

// raxBuilder finds the nodes of a tree from its keys in ascending order, holding
// only the path to the last one.
type raxBuilder struct {
	nodes       *bag // takes each node's size in pointers
	noValues    bool // the keys stand alone
	path        []raxFork
	keys, count int64
	lastID      keyspace.StreamID
	lastName    []byte
}

// raxFork is the root, or a place where the tree branches or a key ends.
type raxFork struct {
	depth, children int64
	// firstEdge is the distance to the first child, which is not yet in a node.
	firstEdge int64
	isKey     bool
}

func (r *raxBuilder) start(nodes *bag) {
	r.nodes, r.path, r.keys, r.count, r.lastName = nodes, append(r.path[:0], raxFork{}), 0, 0, r.lastName[:0]
}

func (r *raxBuilder) addID(id keyspace.StreamID) { r.addNumber(id, 16) }

// addNumber adds the first length bytes of a big-endian id.
func (r *raxBuilder) addNumber(id keyspace.StreamID, length int64) {
	shared := bits.LeadingZeros64(id.Millis ^ r.lastID.Millis)
	if shared == 64 {
		shared += bits.LeadingZeros64(id.Seq ^ r.lastID.Seq)
	}
	r.lastID = id
	r.add(length, min(int64(shared/8), length))
}

func (r *raxBuilder) addName(name []byte) {
	shared := 0
	for shared < min(len(name), len(r.lastName)) && name[shared] == r.lastName[shared] {
		shared++
	}
	r.lastName = append(r.lastName[:0], name...)
	r.add(int64(len(name)), int64(shared))
}

// add takes a key that shares its first bytes with the one before.
func (r *raxBuilder) add(length, shared int64) {
	if r.keys++; r.keys > 1 {
		r.closeBelow(shared)
	}
	if top := &r.path[len(r.path)-1]; top.depth == length {
		top.isKey = true
		return
	}
	r.path = append(r.path, raxFork{depth: length, isKey: true})
}

func (r *raxBuilder) closeBelow(depth int64) {
	for top := len(r.path) - 1; r.path[top].depth > depth; top = len(r.path) - 1 {
		child := r.path[top]
		r.close(child)
		if r.path[top-1].depth < depth {
			r.path[top] = raxFork{depth: depth}
		} else {
			r.path = r.path[:top]
		}
		parent := &r.path[len(r.path)-1]
		if parent.children++; parent.children == 1 {
			parent.firstEdge = child.depth - parent.depth
		} else {
			r.run(child.depth - parent.depth - 1)
		}
	}
}

func (r *raxBuilder) close(f raxFork) {
	size := raxNodeSize(f.children, f.children)
	if f.children == 1 {
		size = raxNodeSize(f.firstEdge, 1)
	} else {
		r.run(f.firstEdge - 1)
	}
	if f.isKey && !r.noValues {
		size += pointer
	}
	r.node(size)
}

func (r *raxBuilder) run(bytes int64) {
	if bytes > 0 {
		r.node(raxNodeSize(bytes, 1))
	}
}

func (r *raxBuilder) node(size int64) {
	r.count++
	r.nodes.add(size / pointer)
}

// end gives the bag the nodes that were still open.
func (r *raxBuilder) end() {
	r.closeBelow(0)
	r.close(r.path[0])
	r.path = r.path[:0]
}

func (r *raxBuilder) open() bool { return len(r.path) > 0 }
