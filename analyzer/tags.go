package analyzer

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Tag is the keys that share a hash tag, and so a slot, whatever the filter.
type Tag struct {
	// Name is the text between the braces. A long one is cut short.
	Name keyspace.Name `json:"tag"`
	Slot int           `json:"slot"`
	Sum
	// Estimated means that Sum may include some keys of other tags.
	Estimated bool `json:"estimated,omitempty"`
}

// Tags are the heaviest hash tags of each shard, the heaviest first.
type Tags []Tag

func (t *Tags) merge(other *Tags) {
	byName := func(a, b Tag) int { return cmp.Or(bytes.Compare(a.Name, b.Name), cmp.Compare(a.Slot, b.Slot)) }
	var merged Tags
	for _, tag := range slices.SortedFunc(slices.Values(slices.Concat(*t, *other)), byName) {
		if last := len(merged) - 1; last >= 0 && byName(merged[last], tag) == 0 {
			merged[last].Add(tag.Sum)
			merged[last].Estimated = merged[last].Estimated || tag.Estimated
		} else {
			merged = append(merged, tag)
		}
	}
	slices.SortStableFunc(merged, func(a, b Tag) int { return cmp.Compare(b.Bytes, a.Bytes) })
	*t = merged
}

func (t *Tags) validate() error {
	for _, tag := range *t {
		if tag.Slot < 0 || tag.Slot >= keyspace.NumSlots || tag.Keys <= 0 || tag.Bytes <= 0 {
			return errors.New("a hash tag's figures are out of range")
		}
	}
	return nil
}
