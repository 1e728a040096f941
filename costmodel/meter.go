package costmodel

import (
	"math"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Meter prices keys for one server. It is not safe for concurrent use.
type Meter struct {
	cost    Cost
	key     key
	tally   tally // of the key being priced
	whatIf  tally
	value   shape
	classes classCounts
	repeats repeats
	// recalled is the repeat whose state the meter is in, if any.
	recalled *repeat
	// slotIndex is nil unless the server keeps one.
	slotIndex *SlotIndex

	companions []*Meter
	sink       keyspace.Sink
}

// NewMeter returns a meter. Each key that it prices is also priced by the
// companions, from the same pass over the value: see [Meter.Cost].
func (s *Server) NewMeter(companions ...*Meter) *Meter {
	m := &Meter{companions: companions}
	m.tally = tally{Server: s, classes: &m.classes}
	m.whatIf = tally{Server: s, classes: new(classCounts)}
	m.value.init(&m.tally)
	m.Inspect(math.MaxInt64, math.MaxInt64)
	m.sink = &m.value
	if s.hasSlotIndex() {
		m.slotIndex = new(SlotIndex)
	}
	if len(companions) > 0 {
		shapes := fanOut{&m.value}
		for _, c := range companions {
			shapes = append(shapes, &c.value)
		}
		m.sink = shapes
	}
	return m
}

// Server returns the server that the meter prices for.
func (m *Meter) Server() *Server { return m.tally.Server }

// Cost returns the price of the last key, as Price did.
func (m *Meter) Cost() *Cost { return &m.cost }

// Inspect makes the meter look at the elements of any packed collection whose
// key costs at least minBytes or that has at least minElements, so that
// LargestElement, LongestText and [Meter.AsLarge] are known for it. Looking
// takes time, and never changes a price. The thresholds can change at any key.
func (m *Meter) Inspect(minBytes, minElements int64) {
	m.value.inspectBytes, m.value.inspectElements = minBytes, minElements
}

// Price returns what a key costs. The Cost is reused by the next call. An error
// is that of the record's Value.
func (m *Meter) Price(r *keyspace.Record) (*Cost, error) {
	shape := m.stringShape(r)
	if shape == 0 {
		return m.price(r)
	}
	place := m.repeats.placeOf(shape)
	if known := *place; known != nil && known.shape == shape {
		m.recall(known)
		return &m.cost, nil
	}
	cost, err := m.price(r)
	if *place == nil {
		*place = &repeat{shape: shape, key: m.key, text: m.value.text, cost: m.cost}
	}
	return cost, err
}

func (m *Meter) price(r *keyspace.Record) (*Cost, error) {
	m.begin(r)
	for _, c := range m.companions {
		c.begin(r)
	}
	if r.Type != keyspace.String && r.Value != nil {
		if err := r.Value.Walk(m.sink); err != nil {
			return nil, err
		}
	}
	m.finish(r)
	for _, c := range m.companions {
		c.finish(r)
	}
	return &m.cost, nil
}

func (m *Meter) begin(r *keyspace.Record) {
	t := &m.tally
	m.key, m.recalled = key{int64(len(r.Name)), r.HasExpiry}, nil
	t.sums = sums{}
	if t.trace != nil {
		*t.trace = (*t.trace)[:0]
	}
	m.value.typ = r.Type
	m.value.dropped = r.HasExpiry && t.spec.Loaded && r.ExpiredAt(t.now)
	if r.Type != keyspace.String {
		m.value.reset(m.key, r.Encoding)
	}
}

func (m *Meter) finish(r *keyspace.Record) {
	t, c, v := &m.tally, &m.cost, &m.value
	switch {
	case v.dropped || r.Type != keyspace.String && v.allExpired():
		v.dropped = true
		*c = Cost{Dropped: true}
		return
	case r.Reported > 0 && r.Value == nil:
		m.fromReported(r)
	case r.Type == keyspace.String:
		if v.text = r.String; v.text.IsInt && t.tracks(r) {
			v.text.Int = sharedInts // the first that has an object of its own
		}
		c.Encoding = t.stringKey(m.key, &v.text)
		c.Elements, c.LargestElement, c.LongestText, c.FieldTTLs, c.Pending = 1, r.String.Len, r.String.Len, 0, 0
		c.SharedValue = t.shares(&v.text)
	default:
		t.keyed(m.key)
		c.Encoding = v.finish(r)
		c.Elements, c.LargestElement, c.LongestText, c.FieldTTLs, c.Pending = v.count(), v.largest, v.longest, v.ttls, v.pending
		c.SharedValue = false
	}
	if r.Reported > 0 && !t.spec.Loaded {
		m.reconcile(r)
	}
	if m.slotIndex != nil {
		m.slotIndex.add(r.Name)
	}
	c.Parts, c.Bytes, c.MemoryUsage = t.parts, t.parts.Total(), t.usage
	c.Estimated, c.Varies, c.Dropped = t.estimated, t.noise > 0, false
}

// fanOut shows one value to the shapes of several meters.
type fanOut []*shape

func (f fanOut) Begin(count int64) keyspace.Wants {
	for _, s := range f {
		s.Begin(count)
	}
	return keyspace.Wants{}
}

func (f fanOut) Block(block keyspace.Block) (expand bool) {
	for _, s := range f {
		expand = s.Block(block) || expand
	}
	return expand
}

func (f fanOut) Elements(batch []keyspace.Element) { each(f, (*shape).Elements, batch) }
func (f fanOut) Group(name []byte)                 { each(f, (*shape).Group, name) }
func (f fanOut) Consumer(name []byte)              { each(f, (*shape).Consumer, name) }
func (f fanOut) Pending(ids []keyspace.StreamID)   { each(f, (*shape).Pending, ids) }
func (f fanOut) Producer(name []byte)              { each(f, (*shape).Producer, name) }

func each[T any](shapes fanOut, call func(*shape, T), arg T) {
	for _, s := range shapes {
		call(s, arg)
	}
}
