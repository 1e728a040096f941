package costmodel

import (
	"cmp"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// groupRefs finds the ids that are pending in any group, for the tree that
// leads from each of them to its groups:
//
//	tree of pending ids -> [list 48] -> [list node 24] for each group
//
// It holds a bounded number of ids. Past that it keeps those of a fixed share of
// time, in stretches long enough to show how the tree branches.
type groupRefs struct {
	ids []keyspace.StreamID
	// thinning is the number of times that the share has been halved.
	thinning uint
	// offered counts the ids, with repeats, that the share was taken from.
	offered int64
}

const (
	maxGroupRefs           = 1 << 18
	refList, refListNode   = 48, 24
	stretchBits, maxHalves = 8, 32
)

func (g *groupRefs) reset() { *g = groupRefs{ids: g.ids[:0]} }

func (g *groupRefs) add(ids []keyspace.StreamID) {
	g.offered += int64(len(ids))
	for _, id := range ids {
		if len(g.ids) == maxGroupRefs && g.thinning < maxHalves {
			g.thinning++
			g.ids = slices.DeleteFunc(g.ids, g.leavesOut)
		}
		if len(g.ids) < maxGroupRefs && !g.leavesOut(id) {
			g.ids = append(g.ids, id)
		}
	}
}

func (g *groupRefs) leavesOut(id keyspace.StreamID) bool {
	const golden = 0x9E3779B97F4A7C15
	stretch := (id.Millis>>stretchBits)*golden + id.Seq>>stretchBits
	return (stretch*golden)>>(64-g.thinning) != 0
}

func compareIDs(a, b keyspace.StreamID) int {
	return cmp.Or(cmp.Compare(a.Millis, b.Millis), cmp.Compare(a.Seq, b.Seq))
}

func (s *shape) bookGroupRefs() {
	f, t := &s.stream, s.out
	g := &f.refs
	scale := float64(g.offered) / float64(max(len(g.ids), 1))
	slices.SortFunc(g.ids, compareIDs)
	distinct := slices.Compact(g.ids)

	nodes := s.otherNodes()
	nodes.book(t)
	nodes.clear()
	f.pending.start(nodes)
	for _, id := range distinct {
		f.pending.addID(id)
	}
	s.endTree(&f.pending, false)
	nodes.scale(scale)
	t.add("group lists of pending ids", Structure, times(scale, int64(len(distinct))), refList, omitted)
	t.add("group lists of pending ids", Structure, s.pending, refListNode, omitted)
	t.estimated = t.estimated || g.thinning > 0
}
