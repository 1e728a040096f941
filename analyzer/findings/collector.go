package findings

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Collector gathers from the keys that one goroutine reads from one shard.
type Collector struct {
	levels levels
	meter  *costmodel.Meter
	now    int64 // Unix seconds, or 0
	live   bool
	// packed holds the limits of each type's listpack.
	packed [keyspace.NumTypes]bounds
	intset bounds
	state  State
}

// bounds are the limits of one compact encoding, with the margins around them.
type bounds struct {
	entries, value costmodel.Limit
	// A packed key is close to the limit from nearEntries on, and any other has
	// only just passed one up to mostEntries and mostValue.
	nearEntries, mostEntries, mostValue int64
}

// NewCollector returns a collector for the keys that a meter prices.
func NewCollector(meter *costmodel.Meter, origin keyspace.Origin, options Options) *Collector {
	c := &Collector{levels: options.levels(), meter: meter, now: origin.Time, live: origin.Live}
	for t := range c.packed {
		c.packed[t] = c.boundsOf(costmodel.Limit{}, costmodel.Limit{})
	}
	limits := meter.Server().Limits()
	c.packed[keyspace.Hash] = c.boundsOf(limits.HashEntries, limits.HashValue)
	c.packed[keyspace.ZSet] = c.boundsOf(limits.ZSetEntries, limits.ZSetValue)
	c.packed[keyspace.Set] = c.boundsOf(limits.SetEntries, limits.SetValue)
	c.intset = c.boundsOf(limits.IntsetEntries, costmodel.Limit{})
	return c
}

func (c *Collector) boundsOf(entries, value costmodel.Limit) bounds {
	if entries.Value == 0 {
		return bounds{nearEntries: math.MaxInt64}
	}
	return bounds{
		entries, value, c.levels.of(nearEntries, entries.Value),
		entries.Value + c.levels.of(overEntries, entries.Value), value.Value + c.levels.of(overValue, value.Value),
	}
}

// InspectsFrom is the fewest elements at which the meter must look inside a packed value.
func (c *Collector) InspectsFrom(r *keyspace.Record) int64 {
	if r.Encoding == keyspace.Intset {
		return c.intset.nearEntries
	}
	return c.packed[r.Type].nearEntries
}

// State returns what has been gathered beside the tallies.
func (c *Collector) State() State { return c.state }

// Add counts the key that the meter priced last.
func (c *Collector) Add(t *Tally, r *keyspace.Record, cost *costmodel.Cost) error {
	if r.HasExpiry && c.now != 0 {
		c.addExpiry(t, r, cost.Bytes)
	}
	if r.HasFreq || r.HasIdle {
		c.addHeat(t, r, cost)
	}
	if length := int64(len(r.Name)); length > c.levels[longName] {
		t.mark(Cause{Sign: signLongName}).absorb(&Mark{Sum: Sum{1, cost.Bytes}, Extra: length, Most: length})
	}
	switch length := cost.LargestElement; {
	case r.Type != keyspace.String:
		c.addCollection(t, r, cost)
	case length > min(c.levels[bigString], c.levels[hugeString]):
		t.note(Cause{Sign: signBigString}, r, cost, length, 0)
	case length <= longestEmpty && !r.String.IsInt && r.Value != nil:
		return addIfEmpty(t, r, cost)
	}
	return nil
}

// note counts a key that a finding may name.
func (t *Tally) note(cause Cause, r *keyspace.Record, cost *costmodel.Cost, measure, extra int64) {
	key := Mark{Sum: Sum{1, cost.Bytes}, Extra: extra, Most: measure}
	if len(r.Name) <= longestKept {
		key.Key, key.DB = r.Name, r.DB
	}
	t.mark(cause).absorb(&key)
}

func (c *Collector) addExpiry(t *Tally, r *keyspace.Record, bytes int64) {
	second := r.ExpiresAt / 1000
	left := second - c.now
	if c.live {
		// SCAN drops expired keys, so one that seems so only shows that clocks differ.
		left, second = max(left, 0), max(second, c.now)
	}
	c.state.TimeLeft.Add(left, bytes)
	c.state.Horizons[horizonOf(left)].add(Sum{1, bytes})
	if left >= 0 {
		draw := drawOf(xxh3.Hash(r.Name), second)
		c.state.Calendar.add(draw, bytes)
		t.Witness.keepHigher(draw)
	}
}

func (c *Collector) addHeat(t *Tally, r *keyspace.Record, cost *costmodel.Cost) {
	if cost.SharedValue {
		c.state.SharedKeys++
		return
	}
	if r.HasIdle {
		c.state.Idle.of(r).Add(r.Idle, cost.Bytes)
		if r.Idle >= c.levels[coldIdle] {
			t.mark(Cause{Sign: signCold}).absorb(&Mark{Sum: Sum{1, cost.Bytes}, Most: r.Idle})
		}
	}
	if !r.HasFreq {
		return
	}
	counter := int64(r.Freq)
	c.state.Frequency.of(r).Add(counter, cost.Bytes)
	if counter < c.levels[hotCounter] {
		return
	}
	t.note(Cause{Sign: signHot}, r, cost, counter, 0)
	if left := r.ExpiresAt/1000 - c.now; r.HasExpiry && c.now != 0 && 0 <= left && left <= c.levels[expiringSoon] {
		t.note(Cause{Sign: signHotExpiring}, r, cost, counter, 0)
	}
}

func (c *Collector) addCollection(t *Tally, r *keyspace.Record, cost *costmodel.Cost) {
	if cost.Elements > min(c.levels[bigElements], c.levels[hugeElements]) {
		t.note(Cause{Sign: signBigCollection}, r, cost, cost.Elements, 0)
	} else if cost.Bytes > c.levels[bigBytes] {
		t.note(Cause{Sign: signHeavy}, r, cost, cost.Bytes, 0)
	}
	if cost.Pending > c.levels[pendingEntries] {
		t.note(Cause{Sign: signPending}, r, cost, cost.Pending, cost.Pending)
	}
	switch b := &c.packed[r.Type]; {
	case cost.Encoding == keyspace.Intset:
		c.addPacked(t, r, cost, &c.intset)
	case cost.Encoding.Compact():
		c.addPacked(t, r, cost, b)
	case b.justPassed(cost.Elements, cost.LongestText), r.Type == keyspace.Set && c.intset.justPassed(cost.Elements, 0):
		c.addUpgraded(t, r, cost)
	}
}

func (c *Collector) addPacked(t *Tally, r *keyspace.Record, cost *costmodel.Cost, b *bounds) {
	switch {
	case cost.Elements < b.nearEntries:
	case cost.Elements <= b.entries.Value:
		if large, known := c.meter.AsLarge(); known && large.Bytes > cost.Bytes {
			t.note(Cause{signNearUpgrade, b.entries}, r, cost, cost.Elements, large.Bytes-cost.Bytes)
		}
	case !slices.Contains(c.state.Raised, b.entries.Name):
		c.state.Raised = append(c.state.Raised, b.entries.Name)
	}
}

// justPassed reports whether a key is over a limit, and over none by much.
func (b *bounds) justPassed(entries, longest int64) bool {
	return entries <= b.mostEntries && longest <= b.mostValue && (entries > b.entries.Value || longest > b.value.Value)
}

func (c *Collector) addUpgraded(t *Tally, r *keyspace.Record, cost *costmodel.Cost) {
	compact, possible := c.meter.AsCompact()
	b, longest := &c.packed[r.Type], cost.LongestText
	if compact.Encoding == keyspace.Intset {
		b, longest = &c.intset, 0
	}
	switch added := cost.Bytes - cost.Parts[costmodel.Slack] - compact.Bytes; {
	case !possible || added <= 0 || !b.justPassed(cost.Elements, longest):
	case cost.Elements > b.entries.Value:
		t.note(Cause{signUpgraded, b.entries}, r, cost, cost.Elements, added)
	default:
		t.note(Cause{signUpgraded, b.value}, r, cost, longest, added)
	}
}

const longestEmpty = 4

// isEmpty reports whether a value is how some serializer writes "nothing".
func isEmpty(value []byte) bool {
	switch string(value) {
	case "null", "NULL", "nil", "None", "{}", "[]", `""`,
		"N;",         // PHP
		"\xc0",       // MessagePack
		"\x04\x080",  // Ruby's Marshal
		"\x80\x04N.", // Python's pickle
		"\x80\x05N.":
		return true
	}
	return false
}

func addIfEmpty(t *Tally, r *keyspace.Record, cost *costmodel.Cost) error {
	if r.String.Len > 0 {
		if value, err := r.Value.Head(longestEmpty); err != nil || !isEmpty(value) {
			return err
		}
	}
	key := Mark{Sum: Sum{1, cost.Bytes}}
	if !r.HasExpiry {
		key.Extra = 1
	}
	t.mark(Cause{Sign: signEmpty}).absorb(&key)
	return nil
}
