package sizing

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Dataset describes keys that are all alike.
type Dataset struct {
	Keys      int64         `json:"keys"`
	Type      keyspace.Type `json:"type"`
	NameBytes int64         `json:"name_bytes"`
	// Elements is the length of each collection, and FieldBytes that of each hash field.
	Elements   int64 `json:"elements,omitempty"`
	FieldBytes int64 `json:"field_bytes,omitempty"`
	// ValueBytes is the length of a string, a hash value, an item, a member or a stream entry's values.
	ValueBytes int64 `json:"value_bytes"`
	// Integers says that values are whole numbers of ValueBytes digits.
	Integers bool `json:"integers"`
	// Score is typical of a sorted set's scores.
	Score float64 `json:"score,omitempty"`
	// TTLShare is the fraction of keys that expire.
	TTLShare float64 `json:"ttl_share"`
}

// Types are those that can be described.
var Types = []keyspace.Type{keyspace.String, keyspace.Hash, keyspace.List, keyspace.Set, keyspace.ZSet, keyspace.Stream}

const (
	maxKeys      = 1_000_000_000_000
	maxNameBytes = 1 << 20
	maxElements  = 10_000_000 // each one is priced
	maxTextBytes = 512 << 20  // a server takes no longer string
	maxDigits    = 18
)

func (d *Dataset) validate() error {
	within := func(flag string, n, least, most int64) error {
		if n < least || n > most {
			return fmt.Errorf("%s is %d: use %d to %d", flag, n, least, most)
		}
		return nil
	}
	problems := []error{
		within("--keys", d.Keys, 1, maxKeys), within("--name-bytes", d.NameBytes, 1, maxNameBytes),
		within("--value-bytes", d.ValueBytes, 0, maxTextBytes),
	}
	if d.Type != keyspace.String {
		problems = append(problems, within("--elements", d.Elements, 1, maxElements))
	}
	if d.Type == keyspace.Hash {
		problems = append(problems, within("--field-bytes", d.FieldBytes, 1, maxTextBytes))
	}
	if d.Integers {
		problems = append(problems, within("with --integers, --value-bytes", d.ValueBytes, 1, maxDigits))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	switch {
	case math.IsNaN(d.Score) || math.IsInf(d.Score, 0):
		return errors.New("--score must be a finite number")
	case d.hasMembers() && float64(d.Elements) > d.distinctValues():
		return fmt.Errorf("%d members cannot all differ in --value-bytes %d", d.Elements, d.ValueBytes)
	}
	return nil
}

func (d *Dataset) hasMembers() bool { return d.Type == keyspace.Set || d.Type == keyspace.ZSet }

func (d *Dataset) distinctValues() float64 {
	if d.Integers {
		return math.Pow10(int(d.ValueBytes))
	}
	return math.Pow(256, float64(d.ValueBytes))
}

// record is one of the keys. It comes in its type's largest encoding, from
// which a server that loads it goes to the smallest that fits.
func (d *Dataset) record(expires bool) *keyspace.Record {
	encodings := map[keyspace.Type]keyspace.Encoding{
		keyspace.Hash: keyspace.Hashtable, keyspace.Set: keyspace.Hashtable, keyspace.ZSet: keyspace.Skiplist,
		keyspace.List: keyspace.Quicklist, keyspace.Stream: keyspace.StreamTree,
	}
	return &keyspace.Record{
		Name: make([]byte, d.NameBytes), Type: d.Type, Encoding: encodings[d.Type],
		HasExpiry: expires, ExpiresAt: math.MaxInt64, String: d.text(), Value: described{d},
	}
}

// text is a value. Of the integers with enough digits it takes the largest, which packs worst.
func (d *Dataset) text() keyspace.Text {
	if d.Integers {
		return keyspace.IntText(int64(math.Pow10(int(d.ValueBytes))) - 1)
	}
	return keyspace.Text{Len: d.ValueBytes}
}

// described is the value of each of a dataset's keys.
type described struct{ *Dataset }

func (d described) Head(int) ([]byte, error) { return nil, nil }

func (d described) Walk(sink keyspace.Sink) error {
	element, declared := keyspace.Element{Member: d.text(), Score: d.Score}, d.Elements
	switch d.Type {
	case keyspace.Hash:
		element.Member, element.Value = keyspace.Text{Len: d.FieldBytes}, d.text()
	case keyspace.List, keyspace.Stream:
		declared = 0 // these declare their blocks
	}
	sink.Begin(declared)
	batch := slices.Repeat([]keyspace.Element{element}, 256)
	for left := d.Elements; left > 0; left -= int64(len(batch)) {
		sink.Elements(batch[:min(left, int64(len(batch)))])
	}
	return nil
}
