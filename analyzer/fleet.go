package analyzer

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Fleet is how the keys spread over shards, slots and hash tags, whatever the filter.
type Fleet struct {
	Shards []ShardRow `json:"shards"` // the largest first
	// Skew is the largest shard's bytes over the mean: 1 where all are equal.
	Skew  float64   `json:"skew"`
	Slots []SlotRow `json:"heaviest_slots"`
	Tags  []Tag     `json:"heaviest_tags"`
	// Overlaps are signs that some keys count twice.
	Overlaps []Overlap `json:"overlaps"`
}

// ShardRow is one shard's load.
type ShardRow struct {
	Label string `json:"label"`
	Sum
	// OverMean is its bytes over those of the mean shard.
	OverMean   float64 `json:"over_mean"`
	UsedMemory int64   `json:"used_memory,omitempty"`
	// Slots counts the cluster slots in which it holds a key, or would.
	Slots int   `json:"slots_in_use"`
	Time  int64 `json:"time,omitempty"`
}

// SlotRow is the keys of one cluster slot.
type SlotRow struct {
	Slot int `json:"slot"`
	Sum
	// OverMean is its bytes over those of the mean slot in use.
	OverMean float64 `json:"over_mean"`
	// Shard is given where only one has keys in the slot.
	Shard string `json:"shard,omitempty"`
	// Tag or Key holds most of the slot, if any does.
	Tag keyspace.Name `json:"mostly_tag,omitempty"`
	Key keyspace.Name `json:"mostly_key,omitempty"`
}

// mostSlotRows stands in for "all", since every slot is tracked.
const mostSlotRows = 100

func (s *summary) fleet() Fleet {
	f := Fleet{Shards: s.shardRows(), Slots: s.slotRows(), Overlaps: s.state.Overlaps()}
	f.Skew = f.Shards[0].OverMean
	f.Tags, _ = cut(s.state.HeavyTags(), s.Top)
	return f
}

// HeavyTags returns the heaviest hash tags, scaled up if the keys were sampled.
func (s *State) HeavyTags() []Tag {
	tags, weight := make([]Tag, len(s.Tags)), s.Weight()
	for i, tag := range s.Tags {
		tags[i] = Tag{tag.Name, tag.Slot, tag.Scaled(weight), tag.Estimated || weight != 1}
	}
	return tags
}

func (s *summary) shardRows() []ShardRow {
	rows, total := make([]ShardRow, len(s.state.Shards)), s.state.Total().Bytes
	for i := range rows {
		shard := &s.state.Shards[i]
		rows[i] = ShardRow{
			Label: shard.Origin.Label, Sum: shard.Total(), OverMean: OverMean(shard.Total().Bytes, total, len(rows)),
			UsedMemory: shard.Origin.UsedMemory, Slots: shard.Slots.Len(), Time: shard.Origin.Time,
		}
	}
	slices.SortStableFunc(rows, func(a, b ShardRow) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return rows
}

func (s *summary) slotRows() []SlotRow {
	rows, most := []SlotRow{}, min(cmp.Or(s.Top, mostSlotRows), mostSlotRows)
	total, inUse := int64(0), 0
	for number := range s.state.Slots {
		slot := s.state.Slots[number].Sum
		if slot.Keys == 0 {
			continue
		}
		total, inUse = total+slot.Bytes, inUse+1
		at := len(rows)
		for at > 0 && rows[at-1].Bytes < slot.Bytes {
			at--
		}
		if at < most {
			rows = slices.Insert(rows[:min(len(rows), most-1)], at, SlotRow{Slot: number, Sum: slot})
		}
	}
	for i := range rows {
		row := &rows[i]
		if holders := s.state.Holders(row.Slot); len(holders) == 1 {
			row.Shard = holders[0]
		}
		row.Tag, row.Key = s.state.MostOf(row.Slot)
		row.OverMean, row.Sum = OverMean(row.Bytes, total, inUse), row.Scaled(s.weight)
	}
	return rows
}

// Holders names the shards that have keys in a slot.
func (s *State) Holders(slot int) (labels []string) {
	for i := range s.Shards {
		if s.Shards[i].Slots.Has(slot) {
			labels = append(labels, s.Shards[i].Origin.Label)
		}
	}
	return labels
}

// MostOf returns the key or else the tag that holds more than half of a slot.
func (s *State) MostOf(slot int) (tag, key keyspace.Name) {
	half := s.Slots[slot].Bytes / 2
	for _, k := range s.Biggest {
		// A redacted name no longer tells its slot.
		if k.Bytes > half && s.Redacted == "" && keyspace.Slot(k.Key) == slot {
			return nil, k.Key
		}
	}
	for _, t := range s.Tags {
		if t.Bytes > half && t.Slot == slot {
			return t.Name, nil
		}
	}
	return nil, nil
}

// OverMean is a part over the mean of all parts, to three decimals: 1 of nothing.
func OverMean(part, total int64, parts int) float64 {
	if total == 0 {
		return 1
	}
	return math.Round(float64(part)/float64(total)*float64(parts)*1000) / 1000
}
