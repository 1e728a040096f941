package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Split shares today's keys out among the shards of a cluster. Its lists are
// empty for a single shard.
type Split struct {
	Balanced []Range `json:"balanced"`
	// Even gives each shard the same number of slots.
	Even []Range `json:"even"`
	// Lumps are keys and hash tags of at least half a shard's fair share.
	Lumps []Lump `json:"too_big_to_spread"`
	// OtherDatabases counts the keys outside database 0, the only one that Redis Cluster has.
	OtherDatabases int64 `json:"keys_outside_db0"`
}

// Range is one shard's slots, and today's keys and tables in them.
type Range struct {
	First int `json:"first_slot"`
	Last  int `json:"last_slot"`
	analyzer.Sum
	HorizonBytes int64 `json:"horizon_bytes"`
	// OverMean is HorizonBytes over those of the mean shard.
	OverMean float64 `json:"over_mean"`
}

// Lump is a key, or the keys of a hash tag, which no split can divide.
type Lump struct {
	Name keyspace.Name `json:"name"`
	Tag  bool          `json:"is_tag"`
	analyzer.Sum
	Estimated bool `json:"estimated,omitempty"`
	// OverMean is its bytes over those of the mean shard.
	OverMean float64 `json:"over_mean"`
}

// layout returns the fleet as n shards: one server, or a balanced cluster.
func (p *planner) layout(n int) []*node {
	if n > 1 {
		return p.rangeNodes(p.slots.balanced(n))
	}
	single := p.plannedNode("one shard", p.server, 1)
	single.bytes, single.slots = p.state.Total().Bytes-p.state.Tables(), keyspace.NumSlots
	single.growing = float64(single.bytes)
	places := map[int]int{}
	for i := range p.state.Shards {
		shard := &p.state.Shards[i]
		for j, counts := range populations(shard) {
			place, known := places[shard.Databases[j].DB]
			if !known {
				place, places[shard.Databases[j].DB] = len(places), len(places)
				single.databases = append(single.databases, costmodel.Population{})
			}
			db := &single.databases[place]
			db.Keys, db.Expires, db.WithFieldTTLs = db.Keys+counts.Keys, db.Expires+counts.Expires, db.WithFieldTTLs+counts.WithFieldTTLs
		}
	}
	single.correction = whole(p.indexCorrection() * float64(p.state.Total().Keys))
	if p.server.HasSlotTables() {
		single.slots = span(p.state.Slots.InUse())
		single.correction += p.state.Tables() - single.tables(unchanged)
	}
	return []*node{single}
}

// indexCorrection is each key's part of the corrections for today's indexes of slots.
func (p *planner) indexCorrection() float64 {
	var bytes int64
	for _, n := range p.today {
		if !n.server.HasSlotTables() {
			bytes += n.correction
		}
	}
	return float64(bytes) / float64(p.state.Total().Keys)
}

// plannedNode is one of n new shards. They share what today's servers hold
// beyond their keys, and have the lowest maxmemory that any of those has.
func (p *planner) plannedNode(label string, server *costmodel.Server, n int) *node {
	var beyondEmpty, maxMemory int64
	for i := range p.state.Shards {
		shard := &p.state.Shards[i]
		beyondEmpty += max(overheadOf(shard)-emptyServer, 0)
		if own := maxMemoryOf(shard); own > 0 {
			maxMemory = min(cmp.Or(maxMemory, own), own)
		}
	}
	return &node{label: label, server: server, overhead: cmp.Or(p.Overhead, emptyServer+beyondEmpty/int64(n)), maxMemory: maxMemory}
}

func (p *planner) rangeNodes(borders []int) []*node {
	nodes := make([]*node, len(borders)-1)
	empty, perKey, sampled := p.plannedNode("", p.slots.server, len(nodes)), p.indexCorrection(), p.state.Sampled()
	var withFieldTTLs float64
	for i := range p.state.Shards {
		for _, db := range populations(&p.state.Shards[i]) {
			withFieldTTLs += float64(db.WithFieldTTLs)
		}
	}
	for i := range nodes {
		nodes[i] = p.slots.fill(*empty, borders[i], borders[i+1], withFieldTTLs, sampled)
		nodes[i].correction += whole(perKey * float64(nodes[i].databases[0].Keys))
		nodes[i].growing = p.placement.growing(nodes[i].bytes, within(borders[i], borders[i+1]))
	}
	return nodes
}

// fill gives a node a range of slots, and its part of the hashes with field TTLs.
func (m *slotMap) fill(n node, first, end int, withFieldTTLs float64, sampled bool) *node {
	n.label, n.slots = fmt.Sprintf("slots %d-%d", first, end-1), end-first
	var db costmodel.Population
	for slot := first; slot < end; slot++ {
		db.Keys, db.Expires, n.bytes = db.Keys+m.keys[slot], db.Expires+m.expires[slot], n.bytes+m.bytes[slot]
	}
	n.databases, n.indivisible = []costmodel.Population{db}, m.mostlyOne(first, end)
	if !sampled { // a sample leaves most slots empty
		n.correction = m.server.SlotTables(m.keys[first:end], m.expires[first:end], nil) - n.tables(unchanged)
	}
	n.databases[0].WithFieldTTLs = min(whole(withFieldTTLs*float64(n.slots)/keyspace.NumSlots), db.Keys)
	return &n
}

func (p *planner) split(f *forecast, shards int) Split {
	if shards == 1 {
		return Split{Balanced: []Range{}, Even: []Range{}, Lumps: []Lump{}}
	}
	s := Split{Balanced: p.ranges(f, p.slots.balanced(shards)), Even: p.ranges(f, even(shards)), Lumps: p.lumps(shards)}
	for i := range p.state.Shards {
		shard := &p.state.Shards[i]
		for j, db := range populations(shard) {
			if shard.Databases[j].DB != 0 {
				s.OtherDatabases += db.Keys
			}
		}
	}
	return s
}

func (p *planner) ranges(f *forecast, borders []int) (rows []Range) {
	var total int64
	for i, n := range p.rangeNodes(borders) {
		sum := analyzer.Sum{Keys: n.databases[0].Keys, Bytes: n.data(unchanged)}
		rows = append(rows, Range{First: borders[i], Last: borders[i+1] - 1, Sum: sum, HorizonBytes: n.data(f.factors(p.Horizon))})
		total += rows[i].HorizonBytes
	}
	for i := range rows {
		rows[i].OverMean = analyzer.OverMean(rows[i].HorizonBytes, total, len(rows))
	}
	return rows
}

func (p *planner) lumps(shards int) []Lump {
	lumps, total := []Lump{}, p.state.Total().Bytes
	add := func(lump Lump) {
		if lump.OverMean = analyzer.OverMean(lump.Bytes, total, shards); lump.OverMean >= 0.5 {
			lumps = append(lumps, lump)
		}
	}
	for _, tag := range p.state.HeavyTags() {
		if tag.Keys > 1 {
			add(Lump{Name: tag.Name, Tag: true, Sum: tag.Sum, Estimated: tag.Estimated})
		}
	}
	for _, key := range p.state.Biggest {
		add(Lump{Name: key.Key, Sum: analyzer.Sum{Keys: 1, Bytes: key.Bytes}, Estimated: key.Estimated})
	}
	slices.SortStableFunc(lumps, func(a, b Lump) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return lumps
}
