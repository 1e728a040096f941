package findings

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Sign is something that few keys show. Its values are stored in saved reports.
type Sign uint8

// The signs, each with what its Mark holds in Most and Extra.
const (
	signBigString     Sign = iota // the length
	signBigCollection             // the elements
	signHeavy                     // the bytes, of a collection with few elements
	signLongName                  // the length; the bytes of the names
	signUpgraded                  // the entries or length; the bytes that the upgrade added
	signNearUpgrade               // the entries; the bytes that an upgrade would add
	signEmpty                     // nothing; the keys without a TTL
	signHot                       // the LFU counter
	signHotExpiring               // the LFU counter
	signCold                      // the idle seconds
	signPending                   // the pending entries; the same, summed
	numSigns
)

// Tally is what findings need to know about the keys of one tracked pattern.
// It is empty for a pattern whose keys have nothing wrong and no TTL.
type Tally struct {
	Marks []Mark `json:"marks,omitempty"` // in the order of their Cause
	// Witness is the expiry of one key, picked by its name's hash.
	Witness Draw `json:"witness,omitzero"`
}

// Cause is a sign and, for an encoding, the limit behind it.
type Cause struct {
	Sign  Sign            `json:"sign"`
	Limit costmodel.Limit `json:"limit,omitzero"`
}

// Mark sums up the keys that show one sign.
type Mark struct {
	Cause
	Sum
	Extra int64 `json:"extra,omitempty"`
	// Most is the highest measure among the keys, and Key the one that has it.
	// This is the only place where findings keep a key's name.
	Most int64         `json:"most,omitempty"`
	Key  keyspace.Name `json:"key,omitempty"`
	DB   int           `json:"db,omitempty"`
}

// longestKept bounds the names that marks keep: a longer one goes unnamed.
const longestKept = 512

// Sum is a number of keys and the bytes that they hold.
type Sum struct {
	Keys  int64 `json:"keys"`
	Bytes int64 `json:"bytes"`
}

func (s *Sum) add(other Sum) {
	s.Keys += other.Keys
	s.Bytes += other.Bytes
}

func (s Sum) less(other Sum) Sum { return Sum{s.Keys - other.Keys, s.Bytes - other.Bytes} }

func (t *Tally) mark(cause Cause) *Mark {
	for i := range t.Marks {
		if t.Marks[i].Cause == cause {
			return &t.Marks[i]
		}
	}
	at, _ := slices.BinarySearchFunc(t.Marks, cause, func(m Mark, c Cause) int {
		return cmp.Or(cmp.Compare(m.Sign, c.Sign), cmp.Compare(m.Limit.Name, c.Limit.Name), cmp.Compare(m.Limit.Value, c.Limit.Value))
	})
	t.Marks = slices.Insert(t.Marks, at, Mark{Cause: cause})
	return &t.Marks[at]
}

// absorb adds other's keys. Ties go by name, so that the order of reading does not show.
func (m *Mark) absorb(other *Mark) {
	if m.Keys == 0 || other.Most > m.Most ||
		other.Most == m.Most && cmp.Or(bytes.Compare(other.Key, m.Key), cmp.Compare(other.DB, m.DB)) < 0 {
		m.Most, m.Key, m.DB = other.Most, append(m.Key[:0], other.Key...), other.DB
	}
	m.add(other.Sum)
	m.Extra += other.Extra
}

// Merge adds other's keys. It shares no memory with other afterwards.
func (t *Tally) Merge(other *Tally) {
	for i := range other.Marks {
		t.mark(other.Marks[i].Cause).absorb(&other.Marks[i])
	}
	t.Witness.keepHigher(other.Witness)
}

// RenameKeys replaces every key name that the tally holds.
func (t *Tally) RenameKeys(rename func(name []byte) []byte) {
	for i := range t.Marks {
		if m := &t.Marks[i]; len(m.Key) > 0 {
			m.Key = rename(m.Key)
		}
	}
}

// Validate checks a tally that was read from a file.
func (t *Tally) Validate() error {
	// Far more than the signs and limits of a mixed fleet, and few enough to merge quickly.
	const mostMarks = 256
	if len(t.Marks) > mostMarks || slices.ContainsFunc(t.Marks, func(m Mark) bool { return m.Sign >= numSigns || m.Keys <= 0 || m.Bytes < 0 }) {
		return errors.New("a family's findings are out of range")
	}
	return nil
}
