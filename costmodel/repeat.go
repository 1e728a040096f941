package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

// Most keys are short strings of a few shapes. A meter prices each shape once, and
// books the size classes of its repeats only when asked for them.

const (
	repeatBits = 10
	// repeatLength keeps the shapes few enough to stay in the processor's cache.
	repeatLength = 128
)

// repeats has a place for each hash of a shape, which the first to come keeps.
type repeats [1 << repeatBits]*repeat

type repeat struct {
	shape uint64
	key   key
	text  keyspace.Text
	cost  Cost
	count int64
}

// stringShape packs all that the price of a string key depends on. It is 0 for
// a key that has to be priced afresh.
func (m *Meter) stringShape(r *keyspace.Record) (shape uint64) {
	t := &m.tally
	if r.Type != keyspace.String || r.Reported > 0 || t.trace != nil || m.slotIndex != nil || len(m.companions) > 0 ||
		uint64(len(r.Name))|uint64(r.String.Len) >= repeatLength {
		return 0
	}
	shape = 1 | uint64(len(r.Name))<<8 | uint64(r.String.Len)<<32
	if r.HasExpiry {
		if t.spec.Loaded && r.ExpiredAt(t.now) {
			return 0
		}
		shape |= 2
	}
	if r.String.IsInt {
		if shape |= 4; t.shares(&r.String) && !t.tracks(r) {
			shape |= 8
		}
	}
	return shape
}

func (r *repeats) placeOf(shape uint64) **repeat {
	const golden = 0x9e3779b97f4a7c15
	return &r[shape*golden>>(64-repeatBits)]
}

// recall puts the meter in the state that pricing the key would.
func (m *Meter) recall(known *repeat) {
	if known.count++; m.recalled == known {
		return
	}
	m.recalled = known
	m.key, m.cost = known.key, known.cost
	m.value.typ, m.value.text, m.value.dropped = keyspace.String, known.text, false
}

// bookRepeats adds the repeats so far to the meter's size classes.
func (m *Meter) bookRepeats() {
	var once classCounts
	for _, known := range m.repeats {
		if known == nil || known.count == 0 {
			continue
		}
		clear(once[:])
		t := tally{Server: m.Server(), classes: &once}
		t.stringKey(known.key, &known.text)
		for class, one := range &once {
			m.classes[class].allocations += known.count * one.allocations
			m.classes[class].lost += known.count * one.lost
		}
		known.count = 0
	}
}
