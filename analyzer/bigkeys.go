package analyzer

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// SavedBigKeys is the length of each ranking of keys in a saved report.
const SavedBigKeys = 200

// BigKey is one key of a ranking.
type BigKey struct {
	DB             int               `json:"db"`
	Key            keyspace.Name     `json:"key"`
	Type           string            `json:"type"`
	Encoding       keyspace.Encoding `json:"encoding"`
	Bytes          int64             `json:"bytes"`
	Elements       int64             `json:"elements"`
	LargestElement int64             `json:"largest_element_bytes"`
	ExpiresAt      *int64            `json:"expires_at,omitempty"`
	Estimated      bool              `json:"estimated,omitempty"`
	Source         string            `json:"source"`
}

func bigKeyOf(r *keyspace.Record, cost *costmodel.Cost, source string) BigKey {
	key := BigKey{
		DB: r.DB, Key: keyspace.Keep(r.Name), Type: r.TypeName(), Encoding: cost.Encoding, Bytes: cost.Bytes,
		Elements: cost.Elements, LargestElement: cost.LargestElement, Estimated: cost.Estimated, Source: source,
	}
	if r.HasExpiry {
		key.ExpiresAt = new(r.ExpiresAt)
	}
	return key
}

// measure is what a ranking goes by.
type measure bool

const (
	byBytes    measure = false
	byElements measure = true
)

func (m measure) of(k *BigKey) int64 {
	if m == byElements {
		return k.Elements
	}
	return k.Bytes
}

// best sorts keys and keeps the first few. Ties go by name, so that the order
// of reading does not show.
func (m measure) best(keys []BigKey, limit int) []BigKey {
	slices.SortFunc(keys, func(a, b BigKey) int {
		if order := cmp.Compare(m.of(&b), m.of(&a)); order != 0 {
			return order
		}
		return cmp.Or(bytes.Compare(a.Key, b.Key), cmp.Compare(a.DB, b.DB), cmp.Compare(a.Source, b.Source))
	})
	return keys[:min(len(keys), limit)]
}

// ranking gathers the best keys by a measure.
type ranking struct {
	measure measure
	limit   int
	keys    []BigKey
	// A key must beat the floor to have a chance.
	floor     int64
	floorName []byte
}

func (r *ranking) admits(value int64, name []byte) bool {
	return value > r.floor || value == r.floor && bytes.Compare(name[:min(len(name), keyspace.LongestKept)], r.floorName) <= 0
}

func (r *ranking) add(key BigKey) {
	if r.keys = append(r.keys, key); len(r.keys) >= 2*r.limit {
		r.keys = r.measure.best(r.keys, r.limit)
		last := &r.keys[r.limit-1]
		r.floor, r.floorName = r.measure.of(last), last.Key
	}
}
