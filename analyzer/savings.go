package analyzer

import (
	"slices"

	"github.com/rdbcost/rdbcost/analyzer/savings"
	"github.com/rdbcost/rdbcost/costmodel"
)

// SavingsReport lets Result embed the savings under a name of their own.
type SavingsReport = savings.Report

func (s *summary) savings() (savings.Report, error) {
	state := s.state
	in := savings.Input{
		Server: s.server, Options: state.Settings.Savings, State: &state.Savings,
		Keys: s.whole.Keys, Bytes: s.whole.Bytes, Weight: s.weight, SlotShare: state.Slots.ownedShare(),
		Filtered: !state.Settings.Filter.IsZero(), Incomplete: state.Sampled() || state.Partial(), Redacted: state.Redacted != "",
	}
	for _, p := range state.Patterns {
		state.Savings.Settle(&p.Tally.Savings)
	}
	for _, f := range s.families {
		in.Families = append(in.Families, savings.Family{Pattern: f.Pattern, Tally: &f.Savings})
	}
	for i := range state.Shards {
		shard := &state.Shards[i]
		in.Mixed = in.Mixed || !shard.Server.Equal(s.server.Spec())
		if !shard.Origin.Live {
			in.Magics = append(in.Magics, shard.Origin.Magic)
		}
		for _, db := range shard.Databases {
			weight := shard.Weight()
			in.Databases = append(in.Databases, savings.Database{Shard: shard.Origin.Label, DB: db.DB, Population: costmodel.Population{
				Keys: scaled(db.Keys, weight), Expires: scaled(db.Expires, weight), WithFieldTTLs: scaled(db.WithFieldTTLs, weight),
			}})
		}
	}
	report, err := savings.Project(in)
	shown, _ := cut(report.Savings, s.Top)
	report.SavingsShown = len(shown)
	return report, err
}

// ownedShare estimates the part of a cluster's slots that the shards own. Slots
// are given out in ranges, so it counts the stretches that hold a key.
func (s *Slots) ownedShare() float64 {
	const stretch = 64
	inUse := 0
	for slots := range slices.Chunk(s[:], stretch) {
		if slices.ContainsFunc(slots, func(slot Slot) bool { return slot.Keys > 0 }) {
			inUse += stretch
		}
	}
	return float64(max(inUse, stretch)) / float64(len(s))
}
