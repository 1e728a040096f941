package analyzer

import (
	"encoding/base64"
	"errors"
	"math/bits"

	"github.com/rdbcost/rdbcost/keyspace"
)

// SlotSet has a bit for each cluster slot. As text it is base64.
type SlotSet [keyspace.NumSlots / 8]byte

// InUse returns the slots that hold a key.
func (s *Slots) InUse() *SlotSet {
	var set SlotSet
	for slot := range s {
		if s[slot].Keys > 0 {
			set[slot/8] |= 1 << (slot % 8)
		}
	}
	return &set
}

// Has reports whether a slot is in the set, which may be nil.
func (s *SlotSet) Has(slot int) bool { return s != nil && s[slot/8]>>(slot%8)&1 != 0 }

// Len is the number of slots in the set, which may be nil.
func (s *SlotSet) Len() int { return s.shared(s) }

func (s *SlotSet) shared(other *SlotSet) (slots int) {
	if s != nil && other != nil {
		for i := range s {
			slots += bits.OnesCount8(s[i] & other[i])
		}
	}
	return slots
}

// MarshalText implements encoding.TextMarshaler.
func (s *SlotSet) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, s[:]), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *SlotSet) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(packed) != len(s) {
		return errors.New("a shard's slots are damaged")
	}
	*s = SlotSet(packed)
	return nil
}
