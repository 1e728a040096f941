package savings

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// mostPlaces bounds a tally. Keys in more places are taken to be everywhere.
const mostPlaces = 16

// places says which keyspace tables hold a family, since those shrink with it.
type places struct {
	Few        []place `json:"few,omitempty"`
	Everywhere bool    `json:"everywhere,omitempty"`
}

// place counts keys in one database of one shard.
type place struct {
	Shard uint32 `json:"shard"`
	DB    int    `json:"db,omitempty"`
	Keys  int64  `json:"keys"`
}

func shardID(label string) uint32 { return uint32(xxh3.HashString(label)) }

func (p *places) add(where place) {
	if n := len(p.Few) - 1; n >= 0 && p.Few[n].DB == where.DB && p.Few[n].Shard == where.Shard {
		p.Few[n].Keys += where.Keys
	} else if !p.Everywhere {
		p.insert(where)
	}
}

func (p *places) insert(where place) {
	at, found := slices.BinarySearchFunc(p.Few, where, func(a, b place) int {
		return cmp.Or(cmp.Compare(a.Shard, b.Shard), cmp.Compare(a.DB, b.DB))
	})
	switch {
	case found:
		p.Few[at].Keys += where.Keys
	case len(p.Few) < mostPlaces:
		p.Few = slices.Insert(p.Few, at, where)
	default:
		*p = places{Everywhere: true}
	}
}

func (p *places) merge(other *places) {
	if other.Everywhere {
		*p = places{Everywhere: true}
	}
	for _, where := range other.Few {
		p.add(where)
	}
}

func (p *places) valid() bool {
	return len(p.Few) <= mostPlaces && !slices.ContainsFunc(p.Few, func(p place) bool { return p.Keys == 0 || !inRange(p.Keys) })
}

// Database is one database of one shard, whatever the filter.
type Database struct {
	// Shard is the label of its source.
	Shard string
	DB    int
	costmodel.Population
}

// population is a change in the number of keys, or a number of them.
type population struct{ keys, expires, withFieldTTLs float64 }

func (p population) plus(other population, times float64) population {
	return population{p.keys + times*other.keys, p.expires + times*other.expires, p.withFieldTTLs + times*other.withFieldTTLs}
}

// table is the keyspace tables of one database, or of all the slots of a cluster.
type table struct {
	db     int
	shards []uint32
	population
	bytes float64
}

// tables prices changes in the number of keys.
type tables struct {
	server *costmodel.Server
	all    []table
	// slotShare is the part of a cluster's slots that the shards own, and skew
	// what each key adds to the tables by not being spread over those at random.
	slotShare, skew float64
}

// Slots counts the keys in each cluster slot, and those of them with a TTL.
type Slots struct{ Keys, Expires []int64 }

// ownedShare counts the stretches of slots that hold a key, since slots are given
// out in ranges.
func (s Slots) ownedShare() float64 {
	const stretch = 64
	inUse := 0
	for slots := range slices.Chunk(s.Keys, stretch) {
		if slices.Max(slots) > 0 {
			inUse += stretch
		}
	}
	return float64(max(inUse, stretch)) / keyspace.NumSlots
}

func newTables(server *costmodel.Server, in *Input) *tables {
	t := &tables{server: server, slotShare: 1}
	if server.HasSlotTables() {
		t.slotShare = in.Slots.ownedShare()
	}
	for _, db := range in.Databases {
		at := len(t.all)
		if server.HasSlotTables() {
			at = slices.IndexFunc(t.all, func(t table) bool { return t.db == db.DB })
		}
		if at < 0 || at == len(t.all) {
			at, t.all = len(t.all), append(t.all, table{db: db.DB})
		}
		one := &t.all[at]
		one.shards = append(one.shards, shardID(db.Shard))
		one.population = one.plus(population{float64(db.Keys), float64(db.Expires), float64(db.WithFieldTTLs)}, 1)
	}
	for i := range t.all {
		t.all[i].bytes = t.price(t.all[i].population)
	}
	if server.HasSlotTables() && len(t.all) == 1 && in.Weight == 1 && t.all[0].keys > 0 {
		only := t.all[0]
		actual := server.SlotTables(in.Slots.Keys, in.Slots.Expires, nil) + server.Tables(costmodel.Population{WithFieldTTLs: round(only.withFieldTTLs)})
		t.skew = (float64(actual) - only.bytes) / only.keys
	}
	return t
}

func (t *tables) price(p population) float64 {
	whole := func(n float64) int64 { return max(round(n/t.slotShare), 0) }
	return t.slotShare * float64(t.server.Tables(costmodel.Population{
		Keys: whole(p.keys), Expires: whole(p.expires), WithFieldTTLs: whole(p.withFieldTTLs),
	}))
}

func (t *tables) bytes() (bytes float64) {
	for i := range t.all {
		bytes += t.all[i].bytes + t.skew*t.all[i].keys
	}
	return bytes
}

// spread is the share of some keys that each of the tables holds.
type spread []float64

func (t *tables) spreadOf(p *places) spread {
	shares, total := make(spread, len(t.all)), 0.0
	// Where a place does not single out a table, the tables share by their size.
	give := func(keys float64, holds func(*table) bool) {
		size := 0.0
		for i := range t.all {
			if holds(&t.all[i]) {
				size += t.all[i].keys
			}
		}
		for i := range t.all {
			if size > 0 && holds(&t.all[i]) {
				shares[i] += keys * t.all[i].keys / size
			}
		}
		total += min(size, 1) * keys
	}
	for _, where := range p.Few {
		give(float64(where.Keys), func(t *table) bool { return t.db == where.DB && slices.Contains(t.shards, where.Shard) })
	}
	if total == 0 {
		give(1, func(*table) bool { return true })
	}
	for i := range shares {
		shares[i] /= max(total, 1)
	}
	return shares
}

// pool is keys that can share a hash: those of one database on one server, or
// on all the nodes of a cluster. There are count such pools, each with share of the keys.
type pool struct{ count, share float64 }

// pools returns the largest first.
func (t *tables) pools(s spread) (pools []pool) {
	byDB := map[int]int{}
	for i, share := range s {
		at, seen := byDB[t.all[i].db]
		switch {
		case share == 0:
		case seen && t.server.Spec().Cluster:
			pools[at].share += share
		default:
			byDB[t.all[i].db] = len(pools)
			pools = append(pools, pool{1, share})
		}
	}
	if n := float64(len(pools)); n == 0 || n > mostPlaces {
		return []pool{{max(n, 1), 1 / max(n, 1)}}
	}
	slices.SortStableFunc(pools, func(a, b pool) int { return cmp.Compare(b.share, a.share) })
	return pools
}

// shift is a change in the number of keys, over the tables that hold them.
type shift struct {
	population
	spread spread
}

// saved is what the tables give back after the shifts and a reload.
func (t *tables) saved(shifts ...shift) (bytes float64) {
	for i := range t.all {
		after := t.all[i].population
		for _, s := range shifts {
			if s.spread != nil {
				after = after.plus(s.population, s.spread[i])
			}
		}
		if after != t.all[i].population {
			bytes += t.all[i].bytes - t.price(after) + t.skew*max(t.all[i].keys-after.keys, 0)
		}
	}
	return bytes
}
