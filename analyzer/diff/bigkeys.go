package diff

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/keyspace"
)

// A key is worth naming if it has at least this size on one side, and a tenth more than on the other.
const leastBigKey = 8 << 10

// BigKey is one of the largest keys of either side, whose size has changed.
type BigKey struct {
	DB   int           `json:"db"`
	Key  keyspace.Name `json:"key"`
	Type string        `json:"type"`
	Old  KeySize       `json:"old"`
	New  KeySize       `json:"new"`
	// Delta is the change in bytes or, if a size is a bound, the least that it can be.
	Delta int64 `json:"change_bytes"`
}

// KeySize is a key's bytes on one side: 0 if it is not there.
type KeySize struct {
	Bytes int64 `json:"bytes"`
	// AtMost marks a key that is not among the side's largest, and may not be there at all.
	AtMost    bool `json:"at_most,omitempty"`
	Estimated bool `json:"estimated,omitempty"`
}

func bigKeys(before, after *analyzer.State, top int) []BigKey {
	keys := append([]BigKey{}, larger(after, before)...)
	for _, key := range larger(before, after) {
		key.Old, key.New, key.Delta = key.New, key.Old, -key.Delta
		keys = append(keys, key)
	}
	slices.SortStableFunc(keys, func(a, b BigKey) int { return cmp.Compare(abs(b.Delta), abs(a.Delta)) })
	if top > 0 {
		keys = keys[:min(top, len(keys))]
	}
	return keys
}

// larger lists the big keys of a state that are smaller in the other, or missing.
func larger(state, other *analyzer.State) (keys []BigKey) {
	var unlisted KeySize
	if n := len(other.Biggest); n >= analyzer.SavedBigKeys {
		unlisted = KeySize{Bytes: other.Biggest[n-1].Bytes, AtMost: true}
	}
	listed := map[identity]KeySize{}
	for _, key := range slices.Backward(other.Biggest) { // of namesakes on several shards, the largest
		listed[identityOf(key, other)] = sizeOf(key)
	}
	for _, key := range state.Biggest {
		was, isListed := listed[identityOf(key, state)]
		if !isListed && (other.Sampled() || other.Partial()) {
			continue // it may just not have been read
		}
		if !isListed {
			was = unlisted
		}
		if key.Bytes >= leastBigKey && key.Bytes >= was.Bytes+was.Bytes/10 {
			keys = append(keys, BigKey{DB: key.DB, Key: key.Key, Type: key.Type, Old: was, New: sizeOf(key), Delta: key.Bytes - was.Bytes})
		}
	}
	return keys
}

func sizeOf(key analyzer.BigKey) KeySize { return KeySize{Bytes: key.Bytes, Estimated: key.Estimated} }

type identity struct {
	db   int
	name string
}

func identityOf(key analyzer.BigKey, state *analyzer.State) identity {
	name := key.Key
	if state.Redacted != "" { // only the hash is sure to agree, not the family before it
		name = name[bytes.LastIndexByte(name, '#')+1:]
	}
	return identity{key.DB, string(name)}
}
