package analyzer

import (
	"cmp"
	"slices"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Shard is what is known about one source as a whole.
type Shard struct {
	Origin keyspace.Origin `json:"origin"`
	Server costmodel.Spec  `json:"server"`
	// Damage is the error that cut the read short, under --allow-partial.
	Damage string `json:"damage,omitempty"`
	// All counts every key, whatever the filter. Tables is what no one key owns.
	All    Sum   `json:"all"`
	Tables int64 `json:"tables"`
	// Dropped counts the keys that the server would not load, having expired.
	Dropped   int64      `json:"dropped,omitempty"`
	Databases []Database `json:"databases"`
	// SizeClasses is the allocator's rounding in every key, whatever the filter.
	SizeClasses costmodel.SizeClasses `json:"size_classes"`
	// Slots are those that hold a key, or would in a cluster. They and Witnesses show
	// whether another source holds the same keys.
	Slots     *SlotSet  `json:"slots,omitempty"`
	Witnesses Witnesses `json:"witnesses,omitempty"`
}

// Total is every key's bytes and the keyspace tables.
func (s *Shard) Total() Sum {
	total := s.All.Scaled(s.Weight())
	total.Bytes += s.Tables
	return total
}

// Sampled reports whether only some of the shard's keys were read.
func (s *Shard) Sampled() bool { return s.Origin.Population > 0 }

// Weight is the number of keys that each key read stands for.
func (s *Shard) Weight() float64 {
	if !s.Sampled() || s.All.Keys == 0 {
		return 1
	}
	return float64(s.Origin.Population) / float64(s.All.Keys+s.Dropped)
}

// Database sums up one database of a shard.
type Database struct {
	DB int `json:"db"`
	// These count every key, since they size the tables.
	Keys          int64 `json:"keys"`
	Expires       int64 `json:"expires"`
	WithFieldTTLs int64 `json:"with_field_ttls,omitempty"`
	// Selected are the keys that pass the filter, and Expiring those of them with a TTL.
	Selected Sum `json:"selected"`
	Expiring Sum `json:"expiring"`
}

func (d *Database) merge(other *Database) {
	d.Keys += other.Keys
	d.Expires += other.Expires
	d.WithFieldTTLs += other.WithFieldTTLs
	d.Selected.Add(other.Selected)
	d.Expiring.Add(other.Expiring)
}

// mergeDatabases sorts the databases and adds up those with the same number.
func mergeDatabases(all []Database) []Database {
	slices.SortFunc(all, func(a, b Database) int { return cmp.Compare(a.DB, b.DB) })
	merged := []Database{}
	for _, db := range all {
		if last := len(merged) - 1; last >= 0 && merged[last].DB == db.DB {
			merged[last].merge(&db)
		} else {
			merged = append(merged, db)
		}
	}
	return merged
}
