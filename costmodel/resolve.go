package costmodel

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Options are a user's choices of how to price data. The zero value means as stored.
type Options struct {
	// Target is a profile such as redis-8.8, a version such as valkey-9.0.3,
	// or a product alone for its newest checked release.
	Target    string `json:"target,omitempty"`
	Allocator string `json:"allocator,omitempty"`
	// Settings are redis.conf directives, each of which must pass [IsSetting].
	Settings map[string]string `json:"settings,omitempty"`
}

// Resolve returns the server that held a source's keys, changed by the options.
// A target or a setting makes it price data as loaded.
func Resolve(origin keyspace.Origin, options Options) (*Server, error) {
	spec := Spec{Allocator: cmp.Or(origin.Allocator, Jemalloc), Cluster: origin.Cluster, Settings: map[string]string{}}
	spec.Profile, spec.StandsInFor = writerOf(origin)
	for name, value := range origin.Config {
		if IsSetting(name) {
			spec.Settings[name] = value
		}
	}
	source, err := New(spec)
	if err != nil {
		return nil, err
	}
	source.spec.ClusterAssumed = false
	source.now = origin.Time * 1000
	return source.With(options)
}

// writerOf returns the profile nearest to a source's server, and what that
// server is if it is not the profile's own release.
func writerOf(origin keyspace.Origin) (name, standsInFor string) {
	server := strings.TrimSpace(string(origin.Product) + " " + origin.Version)
	product := keyspace.Redis
	if origin.Product == keyspace.Valkey {
		product = keyspace.Valkey
	}
	name, exact := nearest(product, origin.Version)
	switch {
	case name == "":
		return oldestToLoad(origin.Magic, product), cmp.Or(server, "a server of unknown version")
	case origin.Bits == 32:
		return name, "32-bit " + server
	case !exact || origin.Product != product && origin.Product != "":
		return name, server
	}
	return name, ""
}

func oldestToLoad(magic string, product keyspace.Product) string {
	for _, p := range releases() {
		if (&Server{profile: p}).CanLoad(magic) {
			return p.name()
		}
	}
	return Newest(product)
}

// profileFor reads a target. One that it cannot read comes back as it is.
func profileFor(target string) (name, standsInFor string) {
	text := strings.ToLower(strings.TrimSpace(target))
	for _, product := range []keyspace.Product{keyspace.Redis, keyspace.Valkey} {
		version, found := strings.CutPrefix(text, string(product))
		if !found {
			continue
		}
		if version == "" {
			return Newest(product), ""
		}
		version = strings.TrimLeft(version, "-: ")
		if name, exact := nearest(product, version); exact {
			return name, ""
		} else if name != "" {
			return name, fmt.Sprintf("%s %s", product, version)
		}
	}
	return target, ""
}

// nearest returns the newest profile that is no newer than the version, or else
// the oldest. The name is empty if the version is not one.
func nearest(product keyspace.Product, version string) (name string, exact bool) {
	numbers := strings.Split(version, ".")
	if len(numbers) < 2 {
		return "", false
	}
	major, majorErr := strconv.Atoi(numbers[0])
	minor, minorErr := strconv.Atoi(numbers[1])
	const unreleased = 255 // a development build calls itself 255.255.255
	if majorErr != nil || minorErr != nil || major == unreleased {
		return "", false
	}
	for _, p := range releases() {
		order := cmp.Or(cmp.Compare(p.major, major), cmp.Compare(p.minor, minor))
		if p.product == product && (name == "" || order <= 0) {
			name, exact = p.name(), order == 0
		}
	}
	return name, exact
}
