package findings

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

// Calendar finds the seconds in which many keys expire, however far away they
// are, in fixed memory and whatever the order of the keys.
//
// A sample of the keys, chosen by the hashes of their names, says which seconds
// are worth a look. Two wheels then measure each: every key counts in the cell
// of its second modulo a wheel's length, so a spike stands out from the cells
// beside it. The lengths are prime, so seconds that share a cell of one wheel
// lie apart on the other.
//
//	second 1,800,000,000 -> cell 925 of 4093, and cell 2031 of 4099
//
// As text it is base64 of unsigned varints: the floor; the number of draws; for
// each, the seconds since the last and its level; for each cell in use, the
// cells since the last, its keys and its bytes.
type Calendar struct {
	// draws are the keys whose level is at least floor. That is the lowest
	// level that leaves no more than mostDraws.
	draws []Draw
	floor uint8
	cells *[shortWheel + longWheel]Sum // nil until a key is added
}

const (
	shortWheel = 4093
	longWheel  = 4099
	mostDraws  = 8192
)

// Draw is when one key expires. Each level holds half as many keys as the one below.
type Draw struct {
	Second int64 `json:"second"`
	Level  uint8 `json:"level"`
}

func drawOf(nameHash uint64, second int64) Draw {
	return Draw{second, uint8(bits.LeadingZeros64(nameHash))}
}

func (d *Draw) keepHigher(other Draw) {
	if other.Level > d.Level || other.Level == d.Level && other.Second > d.Second {
		*d = other
	}
}

func (c *Calendar) add(draw Draw, bytes int64) {
	if c.cells == nil {
		c.cells = new([shortWheel + longWheel]Sum)
	}
	c.cells[uint64(draw.Second)%shortWheel].add(Sum{1, bytes})
	c.cells[shortWheel+uint64(draw.Second)%longWheel].add(Sum{1, bytes})
	if draw.Level >= c.floor {
		if c.draws = append(c.draws, draw); len(c.draws) > mostDraws {
			c.thin()
		}
	}
}

func (c *Calendar) thin() {
	for ; ; c.floor++ {
		c.draws = slices.DeleteFunc(c.draws, func(d Draw) bool { return d.Level < c.floor })
		if len(c.draws) <= mostDraws {
			return
		}
	}
}

// merge also puts the draws in order, as spikes and MarshalText need them.
func (c *Calendar) merge(other *Calendar) {
	if other.cells == nil {
		return
	}
	if c.cells == nil {
		c.cells = new([shortWheel + longWheel]Sum)
	}
	for i := range c.cells {
		c.cells[i].add(other.cells[i])
	}
	c.draws, c.floor = append(c.draws, other.draws...), max(c.floor, other.floor)
	c.thin()
	slices.SortFunc(c.draws, func(a, b Draw) int { return cmp.Or(cmp.Compare(a.Second, b.Second), cmp.Compare(a.Level, b.Level)) })
}

// spike is a run of seconds, in each of which unusually many keys expire.
type spike struct {
	first, last int64
	Sum
}

// spikes returns, in order of time, the runs of seconds that each hold at least
// leastKeys more than is usual around them.
func (c *Calendar) spikes(leastKeys int64) (spikes []spike) {
	// A spike has this many times the usual keys, on top of those.
	const prominence = 4
	for rest := c.draws; len(rest) > 0; {
		second, drawn := rest[0].Second, int64(0)
		for ; len(rest) > 0 && rest[0].Second == second; rest = rest[1:] {
			drawn++
		}
		if drawn < 2 || wheel(c.cells[:shortWheel]).at(second).Keys < leastKeys {
			continue
		}
		excess, usual := c.measure(second)
		if c.floor == 0 {
			excess.Keys = drawn // every key was drawn
		}
		// With too few draws for its cells, the second only shares them with spikes.
		if excess.Keys < max(leastKeys, prominence*usual) || drawn < excess.Keys>>c.floor/prominence {
			continue
		}
		if last := len(spikes) - 1; last >= 0 && spikes[last].last == second-1 {
			spikes[last].last = second
			spikes[last].add(excess)
		} else {
			spikes = append(spikes, spike{second, second, excess})
		}
	}
	return spikes
}

// measure returns what expires in a second beyond the usual, and the usual keys.
// Other seconds can only add to a cell, so the lower reading is the better.
func (c *Calendar) measure(second int64) (excess Sum, usual int64) {
	keys, bytes := func(s Sum) int64 { return s.Keys }, func(s Sum) int64 { return s.Bytes }
	short, long := wheel(c.cells[:shortWheel]), wheel(c.cells[shortWheel:])
	beyond := func(field func(Sum) int64) int64 {
		return max(min(field(short.at(second))-short.usual(second, field), field(long.at(second))-long.usual(second, field)), 0)
	}
	return Sum{beyond(keys), beyond(bytes)}, min(short.usual(second, keys), long.usual(second, keys))
}

type wheel []Sum

func (w wheel) at(second int64) Sum { return w[(second+int64(len(w)))%int64(len(w))] }

// usual is the median of the half minute before a second or of that after,
// whichever is higher: the start of a steady flow is no spike.
func (w wheel) usual(second int64, field func(Sum) int64) int64 {
	var before, after [30]int64
	for i := range int64(len(before)) {
		before[i], after[i] = field(w.at(second-1-i)), field(w.at(second+1+i))
	}
	slices.Sort(before[:])
	slices.Sort(after[:])
	return max(before[len(before)/2], after[len(after)/2])
}

// MarshalText implements encoding.TextMarshaler.
func (c Calendar) MarshalText() ([]byte, error) {
	var packed []byte
	put := func(numbers ...int64) {
		for _, n := range numbers {
			packed = binary.AppendUvarint(packed, uint64(n))
		}
	}
	put(int64(c.floor), int64(len(c.draws)))
	var second int64
	for _, draw := range c.draws {
		put(draw.Second-second, int64(draw.Level))
		second = draw.Second
	}
	for i, last := 0, 0; c.cells != nil && i < len(c.cells); i++ {
		if cell := c.cells[i]; cell.Keys > 0 {
			put(int64(i-last), cell.Keys, cell.Bytes)
			last = i
		}
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Calendar) UnmarshalText(text []byte) error {
	const (
		topLevel   = 64
		lastSecond = 1 << 54 // an expiry is 63 bits of milliseconds
		mostBytes  = 1 << 50
	)
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	damaged := err != nil
	next := func(most int64) int64 {
		n, length := binary.Uvarint(packed)
		if damaged = damaged || length <= 0 || n > uint64(most); damaged {
			return 0
		}
		packed = packed[length:]
		return int64(n)
	}
	*c = Calendar{floor: uint8(next(topLevel + 1)), cells: new([shortWheel + longWheel]Sum)}
	var second, cell int64
	for range next(mostDraws) {
		second += next(lastSecond - second)
		c.draws = append(c.draws, Draw{second, uint8(next(topLevel))})
	}
	for len(packed) > 0 && !damaged {
		cell += next(int64(len(c.cells)) - 1 - cell)
		c.cells[cell] = Sum{next(mostBytes), next(mostBytes)}
	}
	if damaged {
		return errors.New("the calendar of expiries is damaged")
	}
	return nil
}
