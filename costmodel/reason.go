package costmodel

import (
	"fmt"

	"github.com/rdbcost/rdbcost/keyspace"
)

// overLimit counts, while tracing, the texts that are over the value limit.
type overLimit struct{ members, values int64 }

func (s *shape) countOversize(batch []keyspace.Element) {
	_, value := s.packedLimits()
	for i := range batch {
		if batch[i].Member.Len > s.config.values[value] {
			s.over.members++
		}
		if batch[i].Value.Len > s.config.values[value] {
			s.over.values++
		}
	}
}

func (m *Meter) encodingReason() string {
	v, encoding := &m.value, m.cost.Encoding
	switch {
	case v.dropped:
		return "its time is up, so the server would not load it"
	case v.typ == keyspace.String:
		return m.stringReason()
	case v.count() == 0 && v.typ != keyspace.Stream:
		return "as the source reports it"
	case m.isCollection():
		return v.collectionReason(encoding)
	case v.typ == keyspace.List:
		return v.listReason(encoding)
	}
	return fmt.Sprintf("the only encoding of a %s", v.typ)
}

func (m *Meter) stringReason() string {
	s, length := m.Server(), m.value.text.Len
	switch {
	case m.cost.SharedValue:
		return "the value is an integer from 0 to 9999, and all keys share one object for each"
	case m.cost.Encoding == keyspace.Int:
		return "the value is a 64-bit integer, which fits in the object's pointer"
	case s.names != nameInObject:
		return fmt.Sprintf("the value is %d bytes; up to %d share the object's allocation", length, longestEmbstr)
	}
	longest := s.embed.limit
	for longest >= 0 && s.embeddedSize(m.key, longest) == 0 {
		longest--
	}
	if longest < 0 {
		return "the name leaves no room for the value in the object's allocation"
	}
	return fmt.Sprintf("the value is %d bytes; beside this name, up to %d share the object's allocation", length, longest)
}

func (s *shape) listReason(encoding keyspace.Encoding) string {
	limit := s.limit(listSize)
	setting := fmt.Sprintf("%s is %d", limit.Name, limit.Value)
	if maxBytes, _ := s.nodeLimits(); limit.Value < 0 {
		setting += fmt.Sprintf(", which is %d bytes", maxBytes)
	}
	switch {
	case encoding != keyspace.Quicklist:
		return "the list fits in one node; " + setting
	case !s.quicklist.bare:
		return "every list is a quicklist on " + s.spec.Profile
	case s.list.nodes > 1:
		return fmt.Sprintf("the list takes %d nodes; %s", s.list.nodes, setting)
	}
	return "the list is or was too large for one listpack; " + setting
}

func (s *shape) collectionReason(encoding keyspace.Encoding) string {
	entriesSetting, valueSetting := s.packedLimits()
	noun := "members"
	if s.typ == keyspace.Hash {
		noun = "fields"
	}
	if encoding == keyspace.Intset || !encoding.Compact() && s.allIntegers() {
		entriesSetting, noun = intsetEntries, "integers"
	}
	entries, value, n := s.limit(entriesSetting), s.limit(valueSetting), s.count()
	counted := fmt.Sprintf("it has %d %s; %s is %d", n, noun, entries.Name, entries.Value)
	switch {
	case !encoding.Compact():
		return s.largeReason(counted, entries, value)
	case n > entries.Value:
		return counted + " here, so the server that held it had a higher limit"
	case encoding == keyspace.Intset:
		return counted
	case s.longest > value.Value:
		return s.oversizeReason(value) + " here, so the server that packed it had a higher limit"
	}
	return fmt.Sprintf("%s; its longest text is %d bytes; %s is %d", counted, s.longest, value.Name, value.Value)
}

func (s *shape) largeReason(counted string, entries, value Limit) string {
	switch {
	case s.holdsTTLs() && !s.hasPacked() && s.ttls == 1:
		return "1 of its fields has a TTL, which needs a table on " + s.spec.Profile
	case s.holdsTTLs() && !s.hasPacked():
		return fmt.Sprintf("%d of its fields have a TTL, which needs a table on %s", s.ttls, s.spec.Profile)
	case entries.Name == "":
		return "not every member is an integer, and sets have no listpack on " + s.spec.Profile
	case s.count() > entries.Value:
		return counted
	case !s.allIntegers() && s.longest > value.Value:
		return s.oversizeReason(value)
	case s.encoding(true).Compact():
		return "it is within the limits now, but once passed one or was written under lower ones, and only loading converts back"
	}
	intset := s.limit(intsetEntries)
	return fmt.Sprintf("loading makes a table of any set over %s, which is %d, and it has %d members", intset.Name, intset.Value, s.count())
}

func (s *shape) oversizeReason(limit Limit) string {
	over, noun := s.over.values, "values"
	if over == 0 && s.typ == keyspace.Hash {
		over, noun = s.over.members, "fields"
	} else if over == 0 {
		over, noun = s.over.members, "members"
	}
	if s.over.members+s.over.values == 1 {
		return fmt.Sprintf("1 of %d %s is %d bytes; %s is %d", s.count(), noun, s.longest, limit.Name, limit.Value)
	}
	return fmt.Sprintf("%d of %d %s are too long, up to %d bytes; %s is %d", over, s.count(), noun, s.longest, limit.Name, limit.Value)
}
