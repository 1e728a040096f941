package analyzer

import (
	"strconv"

	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/costmodel"
)

// FindingsReport lets Result embed the findings under a name of their own.
type FindingsReport = findings.Report

func (s *summary) findings(r *Result) findings.Report {
	in := findings.Input{Options: s.state.Settings.Findings, State: &s.state.Findings, Time: r.Time, Weight: s.weight}
	for _, f := range s.families {
		in.Families = append(in.Families, findings.Family{
			Pattern: f.Pattern, Sum: findings.Sum(f.Sum), Data: f.Data(), Values: f.Ledger[costmodel.Payload],
			Expiring: findings.Sum(f.Expiring), Tally: &f.Findings,
		})
	}
	in.Spread.Bytes = r.Unfiltered.Bytes
	for i := range s.state.Shards {
		shard := &s.state.Shards[i]
		in.Servers, in.Spread.Cluster = append(in.Servers, s.serverOf(shard)), in.Spread.Cluster || shard.Server.Cluster
	}
	for _, tag := range s.state.HeavyTags() {
		in.Spread.Tags = append(in.Spread.Tags, findings.Tag{Name: tag.Name.String(), Slot: tag.Slot, Sum: findings.Sum(tag.Sum), Estimated: tag.Estimated})
	}
	return findings.Judge(in)
}

func (s *summary) serverOf(shard *Shard) findings.Server {
	server := findings.Server{Used: shard.Total().Bytes, Process: processOf(shard)}
	if len(s.state.Shards) > 1 {
		server.Label = shard.Origin.Label
	}
	if info := info(shard.Origin.Info); !shard.Server.Loaded && info.bytes("used_memory") > 0 {
		server.Used = max(info.bytes("used_memory")-info.bytes("mem_not_counted_for_evict"), 0)
	} else if !shard.Server.Loaded {
		server.Used = max(server.Used, shard.Origin.UsedMemory)
	}
	if s.state.Settings.Filter.IsZero() && shard.Damage == "" {
		for _, db := range shard.Databases {
			server.Keys += scaled(db.Selected.Bytes, shard.Weight())
			server.Expiring += scaled(db.Expiring.Bytes, shard.Weight())
		}
	}
	server.Limit, server.Policy = s.evictionOf(shard)
	return server
}

// evictionOf returns maxmemory and its policy where the user or the server gave
// them. The cost model's defaults say nothing about a real server.
func (s *summary) evictionOf(shard *Shard) (limit *int64, policy string) {
	model, _ := costmodel.New(shard.Server) // checked when the state was made or loaded
	modelLimit, modelPolicy := model.Maxmemory()
	given := func(setting string) bool {
		return s.state.Settings.Pricing.Settings[setting] != "" || shard.Origin.Config[setting] != ""
	}
	if given("maxmemory") {
		limit = &modelLimit
	} else if bytes, err := strconv.ParseUint(shard.Origin.Info["maxmemory"], 10, 63); err == nil {
		limit = new(int64(bytes))
	}
	if given("maxmemory-policy") {
		return limit, modelPolicy
	}
	return limit, shard.Origin.Info["maxmemory_policy"]
}
