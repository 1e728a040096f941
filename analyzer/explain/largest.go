package explain

import (
	"cmp"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// MaxTop is the most elements that are ranked.
const MaxTop = 1000

// watched is a value whose elements are ranked on their way to the meter.
type watched struct {
	keyspace.Value
	largest *largest
}

func (w watched) Walk(sink keyspace.Sink) error {
	w.largest.Sink = sink
	return w.Value.Walk(w.largest)
}

// largest is a sink that keeps the largest elements that pass through it.
type largest struct {
	keyspace.Sink
	typ      keyspace.Type
	limit    int
	previews bool

	kept []Element
	// floor is the size that an element must pass to have a chance.
	floor, seen int64
	// heads are the previews of the batch to come.
	heads [][2]string
	// ended says that what follows is a stream's bookkeeping, not its entries.
	ended bool
}

func (l *largest) Begin(count int64) keyspace.Wants {
	l.floor = -1
	wants := l.Sink.Begin(count)
	if l.previews {
		wants.Previews = func(member, value []byte) { l.heads = append(l.heads, [2]string{string(member), string(value)}) }
	}
	return wants
}

func (l *largest) Producer(name []byte) {
	l.ended = true
	l.Sink.Producer(name)
}

func (l *largest) Elements(batch []keyspace.Element) {
	for i := range batch {
		if e := &batch[i]; !l.ended && e.Size() > l.floor {
			l.keep(e, i)
		}
	}
	l.seen, l.heads = l.seen+int64(len(batch)), l.heads[:0]
	l.Sink.Elements(batch)
}

func (l *largest) keep(e *keyspace.Element, inBatch int) {
	element := Element{Position: l.seen + int64(inBatch), Bytes: e.Size()}
	var member, value *Preview
	if inBatch < len(l.heads) {
		head := l.heads[inBatch]
		member, value = previewOf([]byte(head[0]), e.Member.Len), previewOf([]byte(head[1]), e.Value.Len)
	}
	switch l.typ {
	case keyspace.Hash:
		element.FieldBytes, element.Field, element.Value = e.Member.Len, member, value
	case keyspace.Array:
		element.Position, element.Bytes, element.Value = e.Member.Int, e.Value.Len, value
	default:
		element.Value = member
	}
	if l.kept = append(l.kept, element); len(l.kept) >= 2*l.limit {
		l.kept = l.ranked()
		l.floor = l.kept[l.limit-1].Bytes
	}
}

// ranked puts the largest first, and among equals the earliest.
func (l *largest) ranked() []Element {
	slices.SortStableFunc(l.kept, func(a, b Element) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return append([]Element{}, l.kept[:min(len(l.kept), l.limit)]...)
}
