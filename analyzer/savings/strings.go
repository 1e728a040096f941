package savings

import (
	"cmp"

	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/keyspace"
)

const (
	// longName stands for every name from that length on.
	longName = 256
	// shortText is the longest value that any release keeps in one allocation
	// with its name or field. Beyond it, sums say all that matters.
	shortText = 128
	// longestEntry is more than an integer or a short text takes in a listpack.
	longestEntry = shortText + 8
)

// stringKeys describes string keys well enough to price them in another form.
// Names and values are taken to be independent in their lengths.
type stringKeys struct {
	Keys  int64   `json:"keys"`
	Bytes int64   `json:"bytes"`
	Names lengths `json:"names"`
	IDs   ids     `json:"ids,omitzero"`

	// The values are short Texts, Ints or Long.
	Texts lengths `json:"texts,omitzero"`
	Ints  lengths `json:"ints,omitzero"`
	// PackedInts is the integers' sizes in a listpack.
	PackedInts moments    `json:"packed_ints,omitzero"`
	Long       longValues `json:"long,omitzero"`

	Deadlines span `json:"deadlines,omitzero"`
}

type longValues struct {
	Lengths span  `json:"lengths"`
	Text    int64 `json:"text"`
	Held    int64 `json:"held"`
}

// ids describes the variable part of those names that have the least text
// around it, since only there can it be all that the family's pattern leaves open.
type ids struct {
	Frame frame `json:"frame"`
	Keys  int64 `json:"keys"`
	// Numbers are the ids made of digits. Padded counts those with leading zeros,
	// and Shrink is what the rest save in a listpack by being integers.
	Numbers span  `json:"numbers,omitzero"`
	Padded  int64 `json:"padded,omitempty"`
	Shrink  int64 `json:"shrink,omitempty"`
	// Oversize are the numbers whose values are over the listpack limit.
	Oversize span `json:"oversize,omitzero"`
}

// frame is the lengths of the text before and after an id.
type frame struct {
	Before int64 `json:"before"`
	After  int64 `json:"after"`
}

func (f frame) size() int64 { return f.Before + f.After }

func (c *Collector) addString(t *Tally, s *stringKeys, r *keyspace.Record, bytes int64, id families.ID) {
	s.Keys++
	s.Bytes += bytes
	s.Names.add(min(int64(len(r.Name)), longName), 1)
	switch length := r.String.Len; {
	case r.String.IsInt:
		s.Ints.add(length, 1)
		s.PackedInts.add(c.server.PackedEntrySize(r.String), 1)
	case length <= shortText:
		s.Texts.add(length, 1)
	default:
		s.Long.merge(longValues{span{1, length, length}, length, c.server.StringAllocation(length)})
	}
	if r.HasExpiry {
		s.Deadlines.add(max(r.ExpiresAt, 0))
	}

	var around frame
	if id.End > 0 {
		around = frame{int64(id.Start), int64(len(r.Name) - id.End)}
		if s.IDs.Frame == around || s.IDs.yieldsTo(around) {
			c.addID(&s.IDs, r.Name[id.Start:id.End], r.String.Len)
		}
	}
	if id.End == 0 || around.After > 0 {
		t.addEntity(r.Name)
	}
}

func (c *Collector) addID(s *ids, id []byte, valueLen int64) {
	s.Keys++
	const mostDigits = 19
	if len(id) > mostDigits || len(id) == 0 {
		return
	}
	var n uint64
	for _, digit := range id {
		if digit -= '0'; digit > 9 {
			return
		}
		n = n*10 + uint64(digit)
	}
	number, length := int64(n), int64(len(id))
	if number < 0 {
		return
	}
	s.Numbers.add(number)
	if valueLen > c.limits.HashValue.Value {
		s.Oversize.add(number)
	}
	if id[0] == '0' && length > 1 {
		s.Padded++
	} else {
		const framing = 2 // of a text this short
		s.Shrink += length + framing - c.server.PackedEntrySize(keyspace.Text{Len: length, Int: number, IsInt: true})
	}
}

// yieldsTo starts afresh with a frame that is tighter, and reports whether it did.
func (s *ids) yieldsTo(f frame) bool {
	if s.Keys > 0 && cmp.Or(cmp.Compare(f.size(), s.Frame.size()), cmp.Compare(f.Before, s.Frame.Before)) >= 0 {
		return false
	}
	*s = ids{Frame: f}
	return true
}

func (s *ids) merge(other *ids) {
	if other.Keys > 0 && (s.Frame == other.Frame || s.yieldsTo(other.Frame)) {
		s.Keys += other.Keys
		s.Numbers.merge(other.Numbers)
		s.Padded += other.Padded
		s.Shrink += other.Shrink
		s.Oversize.merge(other.Oversize)
	}
}

func (l *longValues) merge(other longValues) {
	l.Lengths.merge(other.Lengths)
	l.Text += other.Text
	l.Held += other.Held
}

// straddles reports whether some of the values fit under a limit and some do not.
// All are then priced as if none did.
func (l *longValues) straddles(limit int64) bool {
	return l.Lengths.Least <= limit && limit < l.Lengths.Greatest
}

func (l *longValues) mean() int64 { return round(ratio(l.Text, l.Lengths.Count)) }

func (s *stringKeys) merge(other *stringKeys) {
	s.Keys += other.Keys
	s.Bytes += other.Bytes
	s.Names.merge(&other.Names)
	s.IDs.merge(&other.IDs)
	s.Texts.merge(&other.Texts)
	s.Ints.merge(&other.Ints)
	s.PackedInts.merge(other.PackedInts)
	s.Long.merge(other.Long)
	s.Deadlines.merge(other.Deadlines)
}

func (s *stringKeys) valid() bool {
	long, id := &s.Long, &s.IDs
	return inRange(s.Keys, s.Bytes, long.Text, long.Held, long.Lengths.Greatest, id.Keys, id.Padded, id.Shrink, id.Frame.Before, id.Frame.After) &&
		s.Names.valid(longName) && s.Texts.valid(shortText) && s.Ints.valid(int64(keyspace.MaxIntLen)) &&
		long.Lengths.valid() && id.Numbers.valid() && id.Oversize.valid() && s.Deadlines.valid() &&
		s.PackedInts.valid(s.Ints.total(), longestEntry) && long.mean() <= long.Lengths.Greatest &&
		s.Names.total() == s.Keys && s.Texts.total()+s.Ints.total()+long.Lengths.Count == s.Keys
}
