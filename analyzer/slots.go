package analyzer

import (
	"encoding/base64"
	"encoding/binary"
	"errors"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Slot counts every key of one cluster slot, whatever the filter.
type Slot struct {
	Sum
	Expires int64
}

// Slots counts keys by the cluster slot that they are in, or would be in.
// As text it is base64 of three unsigned varints a slot: keys, bytes, expires.
type Slots [keyspace.NumSlots]Slot

func (s *Slots) merge(other *Slots) {
	for i := range s {
		s[i].Add(other[i].Sum)
		s[i].Expires += other[i].Expires
	}
}

// slotCounter adds keys to slots a few hundred at a time. The slots are too
// many for the processor's cache, and in a tight loop its misses overlap.
type slotCounter struct {
	slots   Slots
	waiting [256]slotKey
	count   uint8
}

type slotKey struct {
	bytes   int64
	slot    uint16
	expires uint8
}

func (c *slotCounter) add(slot int, bytes int64, expires bool) {
	key := slotKey{bytes: bytes, slot: uint16(slot)}
	if expires {
		key.expires = 1
	}
	c.waiting[c.count] = key
	if c.count++; c.count == 0 {
		c.book(c.waiting[:])
	}
}

func (c *slotCounter) book(keys []slotKey) {
	for _, key := range keys {
		slot := &c.slots[key.slot]
		slot.Add(Sum{1, key.bytes})
		slot.Expires += int64(key.expires)
	}
}

// finish returns the slots, once.
func (c *slotCounter) finish() *Slots {
	c.book(c.waiting[:c.count])
	return &c.slots
}

// columns returns the counts as costmodel takes them.
func (s *Slots) columns() (keys, expires []int64) {
	keys, expires = make([]int64, len(s)), make([]int64, len(s))
	for i := range s {
		keys[i], expires[i] = s[i].Keys, s[i].Expires
	}
	return keys, expires
}

func (s *Slot) fields() [3]*int64 { return [...]*int64{&s.Keys, &s.Bytes, &s.Expires} }

// MarshalText implements encoding.TextMarshaler.
func (s *Slots) MarshalText() ([]byte, error) {
	var packed []byte
	for i := range s {
		for _, field := range s[i].fields() {
			packed = binary.AppendUvarint(packed, uint64(*field))
		}
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Slots) UnmarshalText(text []byte) error {
	damaged := errors.New("the slot counts are damaged")
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return damaged
	}
	for i := range s {
		for _, field := range s[i].fields() {
			value, length := binary.Uvarint(packed)
			if length <= 0 || int64(value) < 0 {
				return damaged
			}
			*field, packed = int64(value), packed[length:]
		}
	}
	return nil
}
