package analyzer

import (
	"github.com/rdbcost/rdbcost/analyzer/savings"
	"github.com/rdbcost/rdbcost/costmodel"
)

// SavingsReport lets Result embed the savings under a name of their own.
type SavingsReport = savings.Report

func (s *State) redactSavings() {
	tallies := make([]*savings.Tally, len(s.Patterns))
	for i, p := range s.Patterns {
		tallies[i] = &p.Tally.Savings
	}
	s.Savings.Redact(tallies)
}

func (s *summary) savings() (savings.Report, error) {
	state := s.state
	in := savings.Input{
		Server: s.server, Options: state.Settings.Savings, State: &state.Savings,
		Keys: s.whole.Keys, Bytes: s.whole.Bytes, Weight: s.weight,
		Filtered: !state.Settings.Filter.IsZero(), Incomplete: state.Sampled() || state.Partial(), Redacted: state.Redacted != "",
	}
	in.Slots.Keys, in.Slots.Expires = state.Slots.columns()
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
