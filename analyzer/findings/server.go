package findings

import "strings"

// Server is what is known of the server behind one shard.
type Server struct {
	// Label is empty where there is only one.
	Label string
	// Limit is maxmemory, 0 for none, or nil if unknown. Policy is empty if unknown.
	Limit  *int64
	Policy string
	// Used is the bytes that count toward the limit.
	Used int64
	// Keys is the bytes of all keys, and Expiring of those with a TTL. Both are
	// 0 where some keys were left out.
	Keys, Expiring int64
	// Process is nil without INFO.
	Process *Process
}

func (s *Server) subject() Phrase {
	if s.Label == "" {
		return words("The server")
	}
	return literal(s.Label)
}

func (j *judge) server(s *Server) {
	if s.Process != nil {
		j.process(s)
	}
	if s.Limit == nil {
		return
	}
	// So close to the limit, a small burst reaches it.
	const fullShare = 0.95
	limit := *s.Limit
	evidence := Evidence{Source: s.Label, Setting: "maxmemory", Bytes: s.Used, Measured: s.Used, Limit: limit}
	near := s.Used >= j.levels.of(nearLimit, limit)
	switch {
	case limit == 0:
		j.found("no-maxmemory", Warning, evidence, say("{} has no 'maxmemory', so it grows until the system swaps or kills it.", s.subject()),
			"Set 'maxmemory', leaving room for forks, buffers and fragmentation, and choose a 'maxmemory-policy'.")
	case s.Policy == "noeviction" && near:
		j.found("noeviction-near-limit", criticalIf(float64(s.Used) >= fullShare*float64(limit)), evidence,
			say("{} uses {} of its {} under 'noeviction'. At the limit, writes fail.", s.subject(), share(s.Used, limit), size(limit)),
			"Free memory or raise 'maxmemory'. If the data is a cache, choose 'allkeys-lru' or 'allkeys-lfu'.")
	case strings.HasPrefix(s.Policy, "volatile-") && s.Expiring < j.levels.of(evictableShare, s.Keys):
		evidence.Setting, evidence.Bytes = "maxmemory-policy", s.Expiring
		j.found("little-to-evict", criticalIf(near), evidence,
			say("{} uses {} of its {}, and {} may evict only the {} of the data that has a TTL. After that, writes fail.",
				s.subject(), share(s.Used, limit), size(limit), literal(s.Policy), share(s.Expiring, s.Keys)),
			"Give a TTL to what may be lost, or choose an 'allkeys-*' policy if all of it may.")
	}
}
