package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

// Measure is what a limit on an encoding counts.
type Measure string

// The measures.
const (
	ElementCount Measure = "elements"
	LongestText  Measure = "longest_text_bytes"
	BlockBytes   Measure = "listpack_bytes"
	ValueBytes   Measure = "value_bytes"
)

// Headroom is how near a key is to one limit of its encoding.
type Headroom struct {
	Measure Measure `json:"measure"`
	Now     int64   `json:"now"`
	Limit   int64   `json:"limit"`
	// Setting is empty for a limit that is built in.
	Setting string `json:"setting,omitempty"`
}

// NextUpgrade returns the limits that keep the key that was explained last in
// its encoding, and its price once past one. There are no limits where no
// larger encoding follows.
func (m *Meter) NextUpgrade() ([]Headroom, Alternative) {
	v := &m.value
	switch encoding := m.cost.Encoding; {
	case encoding == keyspace.Embstr:
		return m.stringUpgrade()
	case !encoding.Compact() || v.seen == 0:
		return nil, Alternative{}
	case v.typ == keyspace.List:
		return m.listUpgrade()
	}
	headroom := func(measure Measure, now int64, which setting) Headroom {
		return Headroom{measure, now, v.limit(which).Value, v.limit(which).Name}
	}
	large, known := m.AsLarge()
	entries, value := v.packedLimits()
	switch {
	case !known:
		return nil, large
	case m.cost.Encoding == keyspace.Intset:
		return []Headroom{headroom(ElementCount, v.count(), intsetEntries)}, large
	}
	return []Headroom{headroom(ElementCount, v.count(), entries), headroom(LongestText, v.longest, value)}, large
}

// stringUpgrade prices the shortest value that is too long to be embedded.
func (m *Meter) stringUpgrade() ([]Headroom, Alternative) {
	t := &m.whatIf
	for text := m.value.text; ; text.Len++ {
		t.sums = sums{}
		if encoding := t.stringKey(m.key, &text); encoding != keyspace.Embstr {
			return []Headroom{{Measure: ValueBytes, Now: m.value.text.Len, Limit: text.Len - 1}}, Alternative{Bytes: t.parts.Total(), Encoding: encoding}
		}
	}
}

func (m *Meter) listUpgrade() ([]Headroom, Alternative) {
	v := &m.value
	maxBytes, maxEntries := v.nodeLimits()
	size := v.limit(listSize)
	limits := []Headroom{{BlockBytes, v.lastNode().Bytes, maxBytes, size.Name}}
	if size.Value >= 0 {
		limits[0].Setting = ""
		limits = append(limits, Headroom{ElementCount, v.count(), maxEntries, size.Name})
	}
	added := v.alloc.size(v.quicklist.header) + v.alloc.size(v.quicklist.node)
	return limits, Alternative{Bytes: m.cost.Bytes + added, Encoding: keyspace.Quicklist}
}
