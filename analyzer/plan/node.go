package plan

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// emptyServer is about what a server holds with no keys.
const emptyServer = 1 << 20

// node is one shard, real or planned. Its number of keys grows as the fleet's does.
type node struct {
	label  string
	server *costmodel.Server
	// bytes are its keys' today, and growing what they gain when the fleet's double.
	bytes     int64
	growing   float64
	databases []costmodel.Population
	// slots is how many cluster slots its keys are spread over.
	slots int
	// correction is what its tables hold today beyond what counts alone predict:
	// for the real spread over slots, or the real names in an index of slots.
	correction int64
	// overhead is what it holds besides keys and tables. maxMemory may be 0.
	overhead, maxMemory int64
	// indivisible means that nearly all of it is one slot.
	indivisible bool
}

func (p *planner) todaysNodes() ([]*node, error) {
	nodes := make([]*node, len(p.state.Shards))
	for i := range nodes {
		shard := &p.state.Shards[i]
		server, err := costmodel.New(shard.Server)
		if err != nil {
			return nil, err
		}
		n := &node{
			label: shard.Origin.Label, server: server, bytes: shard.Total().Bytes - shard.Tables, databases: populations(shard),
			slots: span(shard.Slots), overhead: cmp.Or(p.Overhead, overheadOf(shard)), maxMemory: maxMemoryOf(shard),
		}
		n.growing = p.placement.growing(n.bytes, p.partOf(shard))
		n.correction = shard.Tables - n.tables(unchanged)
		nodes[i] = n
	}
	return nodes, nil
}

func populations(shard *analyzer.Shard) (databases []costmodel.Population) {
	weight := shard.Weight()
	for _, db := range shard.Databases {
		counts := costmodel.Population{Keys: db.Keys, Expires: db.Expires, WithFieldTTLs: db.WithFieldTTLs}
		databases = append(databases, grown(counts, amount{keys: weight, expires: weight}))
	}
	return databases
}

func grown(p costmodel.Population, factors amount) costmodel.Population {
	return costmodel.Population{
		Keys: whole(float64(p.Keys) * factors.keys), Expires: whole(float64(p.Expires) * factors.expires),
		WithFieldTTLs: whole(float64(p.WithFieldTTLs) * factors.keys),
	}
}

// span estimates how many slots a node owns, which a dump does not say: nodes
// own runs of slots, so it counts the short runs that hold any key.
func span(inUse *analyzer.SlotSet) (slots int) {
	const run = 32
	for slot := 0; slot < keyspace.NumSlots; slot++ {
		if inUse.Has(slot) {
			slots, slot = slots+run, slot|(run-1)
		}
	}
	return cmp.Or(slots, keyspace.NumSlots)
}

// overheadOf is what a server counted beyond the keys, where that can be known.
func overheadOf(shard *analyzer.Shard) int64 {
	if gap := shard.Origin.UsedMemory - shard.Total().Bytes; gap > 0 && !shard.Server.Loaded {
		return gap
	}
	return emptyServer
}

func maxMemoryOf(shard *analyzer.Shard) int64 {
	bytes, _ := strconv.ParseInt(cmp.Or(shard.Server.Settings["maxmemory"], shard.Origin.Info["maxmemory"]), 10, 64)
	return min(max(bytes, 0), mostBytes)
}

// tables prices the node's keyspace tables once they have settled.
func (n *node) tables(factors amount) int64 {
	// The model spreads keys over all slots, of which the node has a part.
	part, bytes := 1.0, float64(n.correction)*factors.keys
	if n.server.HasSlotTables() {
		part, bytes = float64(n.slots)/keyspace.NumSlots, float64(n.correction)
	}
	for _, db := range n.databases {
		bytes += part * float64(n.server.Tables(grown(db, amount{keys: factors.keys / part, expires: factors.expires / part})))
	}
	return max(whole(bytes), 0)
}

// data is the node's keys and tables.
func (n *node) data(factors amount) int64 {
	return whole(grownBytes(n.bytes, n.growing, factors.bytes)) + n.tables(factors)
}

// step is a day on which a table doubles.
type step struct {
	day Days
	// expiry marks the table of TTLs.
	expiry bool
	// old is the array that stays until it is emptied, and passing all that goes with it.
	old, passing int64
}

// steps lists the doublings up to a day. Tables for each slot double one by
// one, which no one notices.
func (n *node) steps(f *forecast, until Days) (steps []step) {
	if n.server.HasSlotTables() {
		return nil
	}
	for _, db := range n.databases {
		for i, table := range []costmodel.Population{{Keys: db.Keys}, {Expires: db.Expires}} {
			on := func(day Days) costmodel.Population { return grown(table, f.factors(day)) }
			// A sum of lines and exponentials turns at most once, to rise.
			for day, old := Days(0), n.server.Doubling(on(0)); n.server.Doubling(on(until)) > old; {
				day = firstDay(day, until, func(day Days) bool { return n.server.Doubling(on(day)) > old })
				old = n.server.Doubling(on(day))
				steps = append(steps, step{day, i == 1, old, old + n.server.Crowding(on(day))})
			}
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.day, b.day) })
	return steps
}

// firstDay finds the first whole day after from on which something has come
// about for good. It returns until if there is none before.
func firstDay(from, until Days, reached func(Days) bool) Days {
	return min(from+1+Days(sort.Search(int(until-from), func(i int) bool { return reached(from + 1 + Days(i)) })), until)
}

// load is what a node's data comes to on some day.
type load struct {
	day                   Days
	keys, tables, passing int64
}

func (l load) total() int64 { return l.keys + l.tables + l.passing }

func (n *node) load(f *forecast, day Days, passing int64) load {
	factors := f.factors(day)
	return load{day, whole(grownBytes(n.bytes, n.growing, factors.bytes)), n.tables(factors), passing}
}

// peak is the highest load after one day and up to another.
func (n *node) peak(f *forecast, after, until Days) load {
	peak := n.load(f, until, 0)
	for _, s := range n.steps(f, until) {
		if s.day > after {
			peak = higher(peak, n.load(f, s.day, s.passing))
		}
	}
	return peak
}

// highest is the highest load from today to a day.
func (n *node) highest(f *forecast, until Days) load {
	return higher(n.peak(f, 0, until), n.load(f, 0, 0))
}

func higher(a, b load) load {
	if b.total() > a.total() {
		return b
	}
	return a
}

// fills returns the load with which the node first passes a limit, if it does
// within the lookahead.
func (n *node) fills(f *forecast, limit int64) (load, bool) {
	over := func(l load) bool { return l.total()+n.overhead > limit }
	last := n.load(f, 0, 0)
	if over(last) {
		return last, true
	}
	last = n.load(f, firstDay(0, Lookahead, func(day Days) bool { return over(n.load(f, day, 0)) }), 0)
	for _, s := range n.steps(f, last.day) {
		if l := n.load(f, s.day, s.passing); over(l) {
			return l, true
		}
	}
	return last, over(last)
}
