package costmodel

import (
	"math"

	"github.com/rdbcost/rdbcost/keyspace"
)

// PackedEntrySize is the bytes that a short text takes in the release's listpack or ziplist.
func (s *Server) PackedEntrySize(text keyspace.Text) int64 {
	if s.packed == keyspace.Ziplist {
		return ziplistEntrySize(text, 0)
	}
	return ListpackEntrySize(text)
}

// StringAllocation is what a text takes where it has an allocation to itself.
func (s *Server) StringAllocation(length int64) int64 { return s.alloc.size(s.sdsSize(length)) }

// HashTablesVary reports whether the size of a hash's table depends on how its
// fields collide, and so on the seed that the server draws when it starts.
func (s *Server) HashTablesVary() bool { return s.table.buckets || s.pairTable.keysOnly }

// PairSizes sums up what the pairs of a hash would take in a listpack.
type PairSizes struct{ Sum, Squares int64 }

// MeasurePairs makes the meter keep the sizes up to date for each hash whose
// elements it looks at, however many they are.
func (m *Meter) MeasurePairs() *PairSizes {
	p := &pairMeasurer{Sink: m.sink, value: &m.value}
	m.sink = p
	return &p.sizes
}

type pairMeasurer struct {
	keyspace.Sink
	value *shape
	sizes PairSizes
}

func (p *pairMeasurer) Elements(batch []keyspace.Element) {
	if v := p.value; v.typ == keyspace.Hash {
		sizes := p.sizes
		if v.seen == 0 {
			sizes = PairSizes{}
		}
		for i := range batch {
			size := v.PackedEntrySize(batch[i].Member) + v.PackedEntrySize(batch[i].Value)
			sizes.Sum, sizes.Squares = sizes.Sum+size, sizes.Squares+size*size
		}
		p.sizes = sizes
	}
	p.Sink.Elements(batch)
}

// Quoter prices the parts of keys that do not exist yet, as a load would leave
// them. It is not safe for concurrent use.
type Quoter struct {
	meter  *Meter
	record keyspace.Record
	pairs  madeUpPairs
	name   []byte
}

// NewQuoter returns a quoter for the server.
func (s *Server) NewQuoter() *Quoter {
	asTold := *s // keeps whatever encoding a record names
	asTold.spec.Loaded = false
	return &Quoter{meter: asTold.NewMeter()}
}

// KeyName is what a key's cost depends on besides its value.
type KeyName struct {
	Len     int64
	Expires bool
}

// String is the cost of a string key.
func (q *Quoter) String(name KeyName, value keyspace.Text) int64 {
	q.record = keyspace.Record{Type: keyspace.String, String: value}
	return q.price(name)
}

// Key is the cost of any other key, short of its value.
func (q *Quoter) Key(name KeyName) int64 {
	t := &q.meter.whatIf
	t.sums = sums{}
	t.keyed(key{name.Len, name.Expires})
	return t.parts.Total()
}

// Block is the expected allocation of a listpack or ziplist whose entries take
// a normally distributed number of bytes.
func (q *Quoter) Block(mean, variance float64) float64 {
	s := q.meter.Server()
	mean += float64(overheadOf(s.packed))
	deviation := math.Sqrt(max(variance, 0.01))
	// Start from the least likely size, and add each step up times its chance.
	size := s.alloc.size(int64(max(mean-4*deviation, 1)))
	bytes := float64(size)
	for float64(size) < mean+4*deviation {
		next := s.alloc.size(size + 1)
		bytes += float64(next-size) * math.Erfc((float64(size)+0.5-mean)/deviation/math.Sqrt2) / 2
		size = next
	}
	return bytes
}

// PackedTTLs is what a packed hash holds beside its block once it has a field TTL.
func (q *Quoter) PackedTTLs() int64 {
	q.pairs = append(q.pairs[:0], keyspace.Element{ExpiresAt: 1})
	held := q.hash(keyspace.ListpackEx)
	block := q.meter.value.repack(keyspace.ListpackEx)
	return held - q.meter.Server().alloc.size(block.Bytes)
}

// Pair is what a field and its value take in a hash table beyond an empty field
// and value, which Table includes.
func (q *Quoter) Pair(field, value int64, expires bool) int64 {
	// The first pair makes it a table, whatever the size of the second.
	q.pairs = append(q.pairs[:0], q.oversize(), keyspace.Element{})
	if expires {
		q.pairs[1].ExpiresAt = 1
	}
	empty := q.hash(keyspace.Hashtable)
	q.pairs[1].Member.Len, q.pairs[1].Value.Len = field, value
	return q.hash(keyspace.Hashtable) - empty
}

func (q *Quoter) oversize() keyspace.Element {
	return keyspace.Element{Value: keyspace.Text{Len: min(q.meter.Server().Limits().HashValue.Value, largestPacked) + 1}}
}

// HashTable describes a hash that is not packed.
type HashTable struct {
	Fields int64
	// Fitting is how many fields load before the first that is over the value
	// limit, which decides how the table grows.
	Fitting int64
	// TTLs of the fields run out at even steps from First to Last.
	TTLs, First, Last int64
}

// Table is the cost of a hash table. Add Key, and Pair for each of its fields.
func (q *Quoter) Table(table HashTable) int64 {
	oversize, bytes := q.oversize(), int64(0)
	if table.Fitting < table.Fields {
		bytes -= q.Pair(0, oversize.Value.Len, table.Fitting < table.TTLs)
	}
	q.pairs = q.pairs[:0]
	for i := range table.Fields {
		var pair keyspace.Element
		if i == table.Fitting {
			pair = oversize
		}
		if i < table.TTLs {
			// A table lists its fields in no order of time.
			_, place := math.Modf(float64(i) * math.Phi)
			pair.ExpiresAt = max(table.First+int64(place*float64(table.Last-table.First)), 1)
		}
		q.pairs = append(q.pairs, pair)
	}
	return bytes + q.hash(keyspace.Hashtable)
}

// hash prices the pairs as a hash, short of its key.
func (q *Quoter) hash(encoding keyspace.Encoding) int64 {
	q.record = keyspace.Record{Type: keyspace.Hash, Encoding: encoding, Value: &q.pairs}
	return q.price(KeyName{}) - q.Key(KeyName{})
}

func (q *Quoter) price(name KeyName) int64 {
	if int64(len(q.name)) < name.Len {
		q.name = make([]byte, name.Len)
	}
	q.record.Name, q.record.HasExpiry = q.name[:name.Len], name.Expires
	cost, _ := q.meter.Price(&q.record) // only a Walk can fail
	return cost.Bytes
}

// madeUpPairs is a keyspace.Value.
type madeUpPairs []keyspace.Element

func (p *madeUpPairs) Walk(sink keyspace.Sink) error {
	sink.Begin(int64(len(*p)))
	sink.Elements(*p)
	return nil
}

func (*madeUpPairs) Head(int) ([]byte, error) { return nil, nil }
