package keyspace

// Sink receives the shape of a value: sizes and order, without the data.
// Slices are valid only during the call.
//
// What arrives depends on how the source holds the value:
//
//	listpack, ziplist, zipmap, intset   one Block, then Elements if asked for
//	quicklist                           the same for each node
//	hashtable, skiplist, array          Elements, in bounded batches
//	stream                              a Block for each node, then Group, Consumer, Pending, Producer
//	module and other opaque values      Blocks of format Raw
//
// A source that cannot see blocks, such as a live server paging through a
// list, sends Elements alone.
type Sink interface {
	// Begin comes first. count is the number of Elements that the value
	// declares, or of Blocks for a quicklist or stream, or 0 where unknown.
	Begin(count int64) Wants
	// Block reports whether the block's elements should follow.
	Block(block Block) (expand bool)
	Elements(batch []Element)

	// Group opens a consumer group, in name order.
	Group(name []byte)
	// Consumer opens a consumer of the last group, in name order.
	Consumer(name []byte)
	// Pending continues the ascending pending list of whichever group or
	// consumer was opened last.
	Pending(ids []StreamID)
	// Producer opens an idempotent producer of a stream, in name order. The
	// ids that it remembers follow as Elements.
	Producer(name []byte)
}

// Wants is what a sink asks of a source beyond the sizes.
type Wants struct {
	// Previews, if not nil, is given the first bytes of each element's member
	// and value, in order, before the batch that holds the element.
	Previews func(member, value []byte)
}

// PreviewBytes caps each part of an element's preview.
const PreviewBytes = 64

// Block is one packed allocation: a whole small collection, or a node of a
// list or stream.
type Block struct {
	// Format is Listpack, Ziplist, Zipmap or Intset, or Raw for a plain list
	// node or opaque bytes.
	Format Encoding
	// Bytes is the uncompressed size, header included.
	Bytes int64
	// Compressed is the size under LZF, or 0 if the source holds it uncompressed.
	Compressed int64
	// Entries counts the packed entries: two for a hash field or a sorted-set
	// member, three for a field in ListpackEx.
	Entries int64
	// Count is the number of elements; for a stream node, those not deleted.
	Count int64
	// ID is a stream node's key in the radix tree.
	ID StreamID
}

// Element is one item of a collection.
type Element struct {
	// Member is a list item, a member or a hash field. For an array, Member.Int
	// is the index. For a stream entry, Member.Len sums its fields and values.
	Member Text
	// Value is a hash field's or array slot's value.
	Value Text
	// Score is a sorted-set score, or an array slot's value where that is a double.
	Score float64
	// ExpiresAt is a field's or member's expiry in Unix milliseconds, or 0.
	ExpiresAt int64
}

// Size is the length of the element's text.
func (e *Element) Size() int64 { return e.Member.Len + e.Value.Len }

// StreamID names a stream entry.
type StreamID struct{ Millis, Seq uint64 }
