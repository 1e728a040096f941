package analyzer

import (
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// spread gathers how the keys that one goroutine reads fall into hash tags, and
// which of them bear witness to their shard.
type spread struct {
	tags      *tagSketch // made for the first key with a tag
	witnesses witnessSample
}

func (s *spread) add(r *keyspace.Record, cost *costmodel.Cost, slot int, tag []byte) {
	if tag != nil {
		if s.tags == nil {
			s.tags = new(tagSketch)
		}
		s.tags.add(r.Name, tag, slot, cost.Bytes)
	}
	if s.witnesses.wants(slot) {
		s.witnesses.add(witnessOf(r, cost, slot))
	}
}

// recordSpread sums up the spreads of a shard whose slots have all been counted.
func recordSpread(spreads []*spread, shard *Shard, state *State) {
	var tags *tagSketch
	for _, s := range spreads {
		shard.Witnesses = append(shard.Witnesses, s.witnesses.kept...)
		if tags == nil {
			tags = s.tags
		} else if s.tags != nil {
			tags.merge(s.tags)
		}
	}
	shard.Witnesses = shard.Witnesses.lowest()
	if tags != nil {
		state.Tags = tags.heaviest(state.Slots)
	}
	shard.Slots = state.Slots.InUse()
}

// redactSpread hides the hash tags, and drops the hashes that a guessed name
// could be tested against.
func (s *State) redactSpread(hide func(tag []byte) []byte) {
	for i := range s.Tags {
		s.Tags[i].Name = hide(s.Tags[i].Name)
	}
	for i := range s.Shards {
		s.Shards[i].Witnesses = nil
	}
}
