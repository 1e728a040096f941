package analyzer

import "slices"

// PricedFor names the cost models of the shards, each once and in order. States
// with equal lists give a key the same price.
func (s *State) PricedFor() []string {
	models := make([]string, len(s.Shards))
	for i := range s.Shards {
		models[i] = s.Shards[i].Server.Essence().String()
	}
	slices.Sort(models)
	return slices.Compact(models)
}

// PricingNotes say what was assumed or could not be checked.
func (s *State) PricingNotes() []string {
	server, _ := s.Server() // checked when the state was made or loaded
	return (&summary{state: s, server: server}).pricing().Notes
}

// Labels name the shards.
func (s *State) Labels() []string {
	labels := make([]string, len(s.Shards))
	for i := range s.Shards {
		labels[i] = s.Shards[i].Origin.Label
	}
	return labels
}
