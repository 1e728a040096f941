package costmodel

import (
	"strconv"

	"github.com/rdbcost/rdbcost/keyspace"
)

// DefaultSettings returns what a server assumes where its redis.conf is silent.
// Cluster mode is left out: a source knows that better than a file does.
func DefaultSettings() map[string]string {
	defaults := map[string]string{policySetting: defaultPolicy}
	for _, s := range settings {
		defaults[s.name] = strconv.FormatInt(s.initial, 10)
	}
	return defaults
}

// SameSettings reports whether both options' settings give every key of a dump
// the same price, however they are spelt.
func (o Options) SameSettings(other Options) bool {
	other.Allocator = o.Allocator
	a, errA := Resolve(keyspace.Origin{}, o)
	b, errB := Resolve(keyspace.Origin{}, other)
	return errA == nil && errB == nil && a.spec.Equal(b.spec)
}
