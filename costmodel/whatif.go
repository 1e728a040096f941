package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

// Alternative is what the key that a meter priced last would cost if it were
// held another way. Asking changes nothing in the meter's totals.
type Alternative struct {
	// Bytes is for the whole key, like Cost.Bytes.
	Bytes    int64
	Encoding keyspace.Encoding
	// Entries and Value are the least limits under which AsCompact's encoding
	// results from loading. A limit with no name does not apply.
	Entries, Value Limit
}

// isCollection reports whether the last key is a set, hash or sorted set with a known shape.
func (m *Meter) isCollection() bool {
	v := &m.value
	return (v.typ == keyspace.Set || v.typ == keyspace.Hash || v.typ == keyspace.ZSet) && !v.dropped && v.count() > 0
}

func (m *Meter) as(encoding keyspace.Encoding) Alternative {
	t := &m.whatIf
	t.sums = sums{}
	t.keyed(m.key)
	m.value.collection(t, encoding)
	return Alternative{Bytes: t.parts.Total(), Encoding: encoding}
}

// AsCompact prices a set, hash or sorted set as one packed block, as if the
// limits allowed it. There is no answer where the release has no such encoding,
// or for more than [MaxCompactElements].
func (m *Meter) AsCompact() (Alternative, bool) {
	v := &m.value
	if !m.isCollection() {
		return Alternative{}, false
	}
	encoding := m.cost.Encoding
	switch {
	case encoding.Compact():
	case v.seen == 0 || !v.compact.complete:
		return Alternative{}, false
	case v.allIntegers():
		encoding = keyspace.Intset
	case v.hasPacked():
		encoding = v.packedEncoding()
	default:
		return Alternative{}, false
	}
	a := m.as(encoding)
	if encoding == keyspace.Intset {
		a.Entries = Limit{v.limit(intsetEntries).Name, v.count()}
		return a, true
	}
	entries, value := v.packedLimits()
	a.Entries, a.Value = Limit{v.limit(entries).Name, v.count()}, Limit{v.limit(value).Name, v.longest}
	return a, true
}

// AsReloaded prices a set, hash or sorted set as the server would hold it after
// a save and a load, with no slack. There is no answer for a packed one that
// would be converted, unless its elements were looked at.
func (m *Meter) AsReloaded() (Alternative, bool) {
	v := &m.value
	if !m.isCollection() || v.seen == 0 && !v.keepsBlock(true) {
		return Alternative{}, false
	}
	return m.as(v.encoding(true)), true
}

// AsLarge prices a set, hash or sorted set as a table or skiplist, if its
// elements were looked at: see [Meter.Inspect].
func (m *Meter) AsLarge() (Alternative, bool) {
	if !m.isCollection() || m.value.seen == 0 {
		return Alternative{}, false
	}
	return m.as(m.value.largeEncoding()), true
}

// AsList prices a sorted set as a list of its members, if they were looked at.
func (m *Meter) AsList() (Alternative, bool) {
	v, t := &m.value, &m.whatIf
	if v.typ != keyspace.ZSet || !m.isCollection() || v.seen == 0 {
		return Alternative{}, false
	}
	t.sums = sums{}
	t.keyed(m.key)
	list := &v.large.asList
	bytes := t.parts.Total() + list.held + t.alloc.size(list.bytes)
	if list.held == 0 && t.quicklist.bare && !list.plain {
		return Alternative{Bytes: bytes, Encoding: keyspace.Listpack}, true
	}
	return Alternative{Bytes: bytes + t.alloc.size(t.quicklist.header) + t.alloc.size(t.quicklist.node), Encoding: keyspace.Quicklist}, true
}

// AsCompressedList prices a list under list-compress-depth 1, from the sizes of
// the nodes that its source compressed. There is no answer if that saves nothing.
func (m *Meter) AsCompressedList() (Alternative, bool) {
	v := &m.value
	if v.typ != keyspace.List || v.dropped || v.list.squeezed <= 0 {
		return Alternative{}, false
	}
	return Alternative{Bytes: m.cost.Bytes - v.list.squeezed, Encoding: keyspace.Quicklist}, true
}

// Renamed returns what the last key would cost with a name of another length.
func (m *Meter) Renamed(nameLen int64) int64 {
	if m.value.dropped {
		return 0
	}
	return m.cost.Bytes - m.keyBytes(m.key) + m.keyBytes(key{nameLen, m.key.hasExpiry})
}

// keyBytes is the part of the last key's cost that depends on its name.
func (m *Meter) keyBytes(k key) int64 {
	t := &m.whatIf
	t.sums = sums{}
	if m.value.typ == keyspace.String {
		t.stringKey(k, &m.value.text)
	} else {
		t.keyed(k)
	}
	return t.parts.Total()
}

// NameAllocation returns the request for the allocation that holds the last
// key's name, and the size that it gets.
func (m *Meter) NameAllocation() (request, size int64) {
	s := m.Server()
	request = s.nameRequest(m.key)
	if s.names == nameInObject && m.cost.Encoding == keyspace.Embstr {
		request = max(request, s.embeddedSize(m.key, m.value.text.Len))
	}
	return request, s.alloc.size(request)
}
