package costmodel

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Cost is the price of one key.
type Cost struct {
	// Bytes is what the allocator holds for the key: the sum of Parts.
	Bytes int64
	// MemoryUsage is what MEMORY USAGE with SAMPLES 0 would print.
	MemoryUsage int64
	Parts       Ledger
	// Encoding is what OBJECT ENCODING would print.
	Encoding keyspace.Encoding

	// Elements is 1 for a string. A field and its value count once.
	Elements int64
	// LargestElement is the bytes of the largest element, or of a string. It is
	// 0 where the elements were not looked at: see [Meter.Inspect].
	LargestElement int64
	// LongestText is the longest single member, field or value, which is what
	// the *-max-listpack-value limits test. It is 0 in the same cases.
	LongestText int64
	// FieldTTLs counts the fields or members that have an expiry of their own.
	FieldTTLs int64
	// Pending counts a stream's pending entries, over all groups.
	Pending int64

	// Estimated marks a size that the source does not determine.
	Estimated bool
	// Varies marks a MemoryUsage that is an expected value: the server's own
	// answer changes from one load to the next.
	Varies bool
	// Dropped marks a key that the server would not load, because its time was
	// up. All else is then zero.
	Dropped bool
	// SharedValue marks a small integer that has no object of its own.
	SharedValue bool
}

// Part is a kind of byte.
type Part uint8

// The parts of a key's cost.
const (
	Name      Part = iota // the text of the key's name
	Payload               // the value's data, as it is held
	Entry                 // the key's dictEntry
	Object                // the redisObject
	Headers               // SDS headers and terminators
	Expiry                // the TTL, and field TTLs with their index
	Structure             // what holds a collection together
	Rounding              // up to the allocator's size classes
	Slack                 // held by a live server beyond the visible data

	// NumParts sizes arrays that are indexed by Part.
	NumParts = iota
)

var partNames = [NumParts]string{
	"name", "payload", "entry", "object", "headers", "expiry", "structure", "rounding", "slack",
}

// String returns the part's name in JSON.
func (p Part) String() string { return partNames[p] }

// MarshalText implements encoding.TextMarshaler.
func (p Part) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Part) UnmarshalText(text []byte) error {
	i := slices.Index(partNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown part of a key's cost %q", text)
	}
	*p = Part(i)
	return nil
}

// Ledger is bytes by part. In JSON it is an object keyed by the parts' names.
type Ledger [NumParts]int64

// Add adds another ledger to this one.
func (l *Ledger) Add(other *Ledger) {
	// Spelt out, since this runs for each key and Go does not unroll loops.
	l[Name] += other[Name]
	l[Payload] += other[Payload]
	l[Entry] += other[Entry]
	l[Object] += other[Object]
	l[Headers] += other[Headers]
	l[Expiry] += other[Expiry]
	l[Structure] += other[Structure]
	l[Rounding] += other[Rounding]
	l[Slack] += other[Slack]
}

// Total sums the parts.
func (l *Ledger) Total() int64 {
	return l[Name] + l[Payload] + l[Entry] + l[Object] + l[Headers] + l[Expiry] + l[Structure] + l[Rounding] + l[Slack]
}

// MarshalJSON implements json.Marshaler, with the parts in their order.
func (l Ledger) MarshalJSON() ([]byte, error) {
	var text []byte
	for part, bytes := range l {
		text = fmt.Appendf(text, ",%q:%d", Part(part), bytes)
	}
	text[0] = '{'
	return append(text, '}'), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (l *Ledger) UnmarshalJSON(text []byte) error {
	var parts map[Part]int64
	if err := json.Unmarshal(text, &parts); err != nil {
		return err
	}
	for part := range l {
		l[part] = parts[Part(part)]
	}
	return nil
}
