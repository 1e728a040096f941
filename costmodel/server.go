package costmodel

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Spec says in full how data was priced. Saved reports hold it.
type Spec struct {
	// Profile names a release, such as redis-7.2.
	Profile   string `json:"profile"`
	Allocator string `json:"allocator"`
	// Loaded means as loaded, and otherwise as stored.
	Loaded  bool `json:"loaded"`
	Cluster bool `json:"cluster"`
	// ClusterAssumed means that the data does not come from a cluster node, so
	// that its slots' tables are not sized ahead but grow key by key.
	ClusterAssumed bool `json:"cluster_assumed,omitempty"`
	// Settings are those that differ from the defaults, under their listpack names.
	Settings map[string]string `json:"settings,omitempty"`
	// StandsInFor names the server that the profile is only the nearest to.
	StandsInFor string `json:"stands_in_for,omitempty"`
}

// Equal reports whether both specs give every key the same price.
func (s Spec) Equal(other Spec) bool {
	return s.Profile == other.Profile && s.Allocator == other.Allocator && s.Loaded == other.Loaded &&
		s.Cluster == other.Cluster && s.ClusterAssumed == other.ClusterAssumed &&
		maps.Equal(pricingSettings(s.Settings), pricingSettings(other.Settings))
}

// String describes the spec: "redis-7.2, jemalloc, as stored".
func (s Spec) String() string {
	parts := []string{s.Profile, s.Allocator, "as stored"}
	if s.Loaded {
		parts[2] = "as loaded"
	}
	if s.Cluster {
		parts = append(parts, "cluster mode")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Settings)) {
		parts = append(parts, name+" "+s.Settings[name])
	}
	return strings.Join(parts, ", ")
}

// Server is a release with its allocator and settings. It never changes, and
// is safe for concurrent use.
type Server struct {
	profile
	spec   Spec
	config config
	alloc  *allocator
	// now is the Unix millisecond before which keys have expired, or 0.
	now int64
}

// New rebuilds a server from its spec.
func New(spec Spec) (*Server, error) {
	at := slices.IndexFunc(releases(), func(p profile) bool { return p.name() == spec.Profile })
	if at < 0 {
		return nil, fmt.Errorf("unknown target %q: use one of %s", spec.Profile, strings.Join(Profiles(), ", "))
	}
	round := roundings[spec.Allocator]
	if round == nil {
		return nil, fmt.Errorf("unknown allocator %q: use one of %s", spec.Allocator, strings.Join(Allocators(), ", "))
	}
	s := &Server{profile: releases()[at], spec: spec, config: defaultConfig(), alloc: newAllocator(round)}
	s.config.cluster = spec.Cluster
	if err := s.config.apply(spec.Settings); err != nil {
		return nil, err
	}
	s.spec.Settings, s.spec.Cluster = s.config.changes(), s.config.cluster
	s.spec.ClusterAssumed = s.config.cluster && (spec.ClusterAssumed || !spec.Cluster)
	s.sharesInts = s.sharesInts && !s.config.tracksAccess()
	return s, nil
}

// Spec returns how the server prices data.
func (s *Server) Spec() Spec {
	spec := s.spec
	spec.Settings = maps.Clone(spec.Settings)
	return spec
}

// With returns the server with another release, allocator or settings, and all
// else kept. A target or a setting makes it price data as loaded.
func (s *Server) With(options Options) (*Server, error) {
	spec := s.Spec()
	if options.Target != "" {
		spec.Profile, spec.StandsInFor = profileFor(options.Target)
	}
	if options.Allocator != "" {
		spec.Allocator = strings.ToLower(options.Allocator)
	}
	spec.Loaded = spec.Loaded || options.Target != "" || len(options.Settings) > 0
	config := s.config
	if err := config.apply(options.Settings); err != nil {
		return nil, err
	}
	spec.Settings = config.changes()
	spec.ClusterAssumed = spec.ClusterAssumed || !spec.Cluster
	spec.Cluster = config.cluster
	derived, err := New(spec)
	if err != nil {
		return nil, err
	}
	// Only a node with tables for each slot saves their sizes, and only for its own product.
	if spec.Cluster && derived.HasSlotTables() && (!s.keyspace.perSlot || s.product != derived.product) {
		derived.spec.ClusterAssumed = true
	}
	derived.now = s.now
	return derived, nil
}

// Confidence is how far a server's figures can be trusted.
type Confidence string

// The levels of confidence.
const (
	Checked     Confidence = "checked"
	Unchecked   Confidence = "unchecked"
	Approximate Confidence = "approximate"
)

// Confidence returns the level, and a sentence that gives the reason.
func (s *Server) Confidence() (Confidence, string) {
	switch name := s.spec.Profile; {
	case s.spec.StandsInFor != "":
		return Approximate, fmt.Sprintf("There is no profile for %s, so sizes are those of the nearest, %s.", s.spec.StandsInFor, name)
	case s.checked == "":
		return Unchecked, fmt.Sprintf("The %s profile comes from reading the source and was never checked against a released server.", name)
	case s.spec.Allocator == Libc:
		return Unchecked, fmt.Sprintf("The %s profile was checked against a running server with jemalloc, and never with libc.", name)
	default:
		return Checked, fmt.Sprintf("The %s profile was checked against a running server of version %s.", name, s.checked)
	}
}

// Product is Redis or Valkey.
func (s *Server) Product() keyspace.Product { return s.product }

// HasFieldTTLs reports whether a hash's fields can expire one by one.
func (s *Server) HasFieldTTLs() bool { return s.hash.ttls != noFieldTTLs }

// PacksFieldTTLs reports whether a hash with field TTLs can stay a listpack.
func (s *Server) PacksFieldTTLs() bool { return s.hash.wrapper > 0 }

// CanLoad reports whether the release loads a dump that starts with magic,
// such as REDIS0011.
func (s *Server) CanLoad(magic string) bool {
	for prefix, newest := range map[string]int{"REDIS": s.redisRDB, "VALKEY": s.valkeyRDB} {
		if digits, found := strings.CutPrefix(magic, prefix); found {
			version, err := strconv.Atoi(digits)
			return err == nil && version <= newest
		}
	}
	return false
}

// Profiles lists the releases that have a profile: Redis and then Valkey, oldest first.
func Profiles() []string {
	var names []string
	for _, p := range releases() {
		names = append(names, p.name())
	}
	return names
}

// Newest returns the name of a product's newest checked profile.
func Newest(product keyspace.Product) (name string) {
	for _, p := range releases() {
		if p.product == product && p.checked != "" {
			name = p.name()
		}
	}
	return name
}
