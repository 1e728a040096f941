package diff

import (
	"math"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
)

// Causes split a change in bytes.
type Causes struct {
	// Keys is more or fewer keys, at the size that they used to have.
	Keys int64 `json:"keys"`
	// Values is larger or smaller keys: what the other causes leave.
	Values int64 `json:"values"`
	// Encodings is the overhead that keys gained or lost with another encoding.
	Encodings int64 `json:"encodings"`
	// TTLs is what the server holds to keep more or fewer expiry times.
	TTLs int64 `json:"ttls"`
}

func (c *Causes) add(other Causes) {
	c.Keys += other.Keys
	c.Values += other.Values
	c.Encodings += other.Encodings
	c.TTLs += other.TTLs
}

// ShiftKind is what some of a family's keys have changed.
type ShiftKind string

// The kinds of shift.
const (
	EncodingShift ShiftKind = "encoding"
	TTLShift      ShiftKind = "ttl"
)

// The states that a TTLShift goes from and to.
const (
	Expiring   = "expiring"
	Persistent = "persistent"
)

// Shift is a change in the mix of a family's keys.
type Shift struct {
	Kind   ShiftKind `json:"kind"`
	Family string    `json:"family"`
	Type   string    `json:"type,omitempty"`
	From   string    `json:"from"`
	To     string    `json:"to"`
	// Keys left the one state for the other. Added are more keys in the new
	// state, beyond those that the family's old mix would have given.
	Keys  int64 `json:"keys"`
	Added int64 `json:"added_keys"`
	// Bytes is what all of them grew by, of which Data is values. For a TTLShift
	// it is what they hold.
	Bytes int64 `json:"bytes"`
	Data  int64 `json:"data_bytes"`
}

func (p pair) explain() (row Family, shifts []Shift) {
	row = Family{
		Pattern: p.pattern, Estimated: p.before.read.Estimated.Keys+p.after.read.Estimated.Keys > 0,
		Change: Change{
			Old: p.before.Sum, New: p.after.Sum, Delta: minus(p.after.Sum, p.before.Sum),
			WithoutTTL: minus(p.after.withoutTTL(), p.before.withoutTTL()),
		},
	}
	if row.Old.Keys == 0 || row.New.Keys == 0 {
		row.Causes.Keys = row.Delta.Bytes
		return row, nil
	}
	expiryEach := func(s side) float64 { return float64(s.read.Ledger[costmodel.Expiry]) / float64(s.read.Keys) }
	row.Causes.Keys = round(float64(row.Delta.Keys) * typicalSize(p.before.read))
	row.Causes.TTLs = round(float64(row.New.Keys) * (expiryEach(p.after) - expiryEach(p.before)))
	shifts, row.Causes.Encodings = p.encodingShifts()
	row.Causes.Values = row.Delta.Bytes - row.Causes.Keys - row.Causes.TTLs - row.Causes.Encodings
	return row, append(shifts, p.ttlShifts()...)
}

// typicalSize is the mean size of a family's keys, without the few giants that
// would make each added key seem huge.
func typicalSize(t *analyzer.Tally) float64 {
	giant := max(t.Bytes/10, 16*t.Sizes.Quantile(0.5))
	var rest analyzer.Sum
	for size, keys := range t.Sizes.All() {
		if size <= giant {
			rest.Add(analyzer.Sum{Keys: keys, Bytes: size * keys})
		}
	}
	if rest.Keys == t.Keys || rest.Keys == 0 {
		rest = t.Sum // which no bin has rounded
	}
	return float64(rest.Bytes) / float64(rest.Keys)
}

// stock is some keys of one side, extrapolated if that is a sample.
type stock struct{ keys, bytes, payload, elements float64 }

func (s stock) times(factor float64) stock {
	return stock{s.keys * factor, s.bytes * factor, s.payload * factor, s.elements * factor}
}

// take returns so many keys of the mean size.
func (s stock) take(keys float64) stock { return s.times(keys / s.keys) }

// class is the keys in one of two states, on both sides.
type class struct{ before, after stock }

// flow returns how many more keys are in the class to than if the mix had held,
// and how many of those have left the class from. Both are 0 where the coming and
// going of keys, or the luck of a sample, would explain as much.
func (p pair) flow(from, to class) (all, moved float64) {
	if from.before.keys == 0 {
		return 0, 0
	}
	growth := (from.after.keys + to.after.keys) / (from.before.keys + to.before.keys)
	all = math.Round(max(to.after.keys-to.before.keys*max(growth, 1), 0))
	variance := max(p.before.weight, p.after.weight) * from.before.keys * to.before.keys / (from.before.keys + to.before.keys)
	if all < 2*math.Sqrt(variance) && from.after.keys > 0 {
		return 0, 0
	}
	return all, math.Round(min(all, max(from.before.keys-from.after.keys, 0)))
}

func (s side) withoutTTL() analyzer.Sum { return minus(s.read.Sum, s.read.Expiring).Scaled(s.weight) }

func (p pair) ttlShifts() (shifts []Shift) {
	split := func(s side) (expiring, persistent stock) {
		of := func(sum analyzer.Sum) stock { return stock{keys: float64(sum.Keys), bytes: float64(sum.Bytes)} }
		return of(s.read.Expiring.Scaled(s.weight)), of(s.withoutTTL())
	}
	var classes [2]class
	classes[0].before, classes[1].before = split(p.before)
	classes[0].after, classes[1].after = split(p.after)
	names := [...]string{Expiring, Persistent}
	for to := range classes {
		from := 1 - to
		if all, moved := p.flow(classes[from], classes[to]); all > 0 {
			shifts = append(shifts, Shift{
				Kind: TTLShift, Family: p.pattern, From: names[from], To: names[to],
				Keys: round(moved), Added: round(all - moved), Bytes: round(classes[to].after.take(all).bytes),
			})
		}
	}
	return shifts
}

func round(x float64) int64 { return int64(math.Round(x)) }
