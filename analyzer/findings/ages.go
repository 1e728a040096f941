package findings

import (
	"errors"

	"github.com/rdbcost/rdbcost/internal/histogram"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Ages weighs the keys that pass the filter by what eviction policies go by.
// Every weight is bytes, as read: a sample is not yet scaled.
type Ages struct {
	// TimeLeft is by whole seconds from Origin.Time to the key's expiry, 0 for a
	// key whose time is up. A source without a time adds nothing.
	TimeLeft histogram.Histogram `json:"time_left,omitzero"`
	// Idle is by seconds since the last access, where an LRU policy recorded it.
	Idle ByTTL `json:"idle,omitzero"`
	// Frequency is by LFU counter, where an LFU policy recorded it.
	Frequency ByTTL `json:"frequency,omitzero"`
}

// ByTTL keeps apart the keys that a volatile-* policy may evict. Keys that
// share a small integer share its clock or counter too, and are in neither.
type ByTTL struct {
	WithTTL    histogram.Histogram `json:"with_ttl,omitzero"`
	WithoutTTL histogram.Histogram `json:"without_ttl,omitzero"`
}

func (b *ByTTL) of(r *keyspace.Record) *histogram.Histogram {
	if r.HasExpiry {
		return &b.WithTTL
	}
	return &b.WithoutTTL
}

func (a *Ages) histograms() []*histogram.Histogram {
	return []*histogram.Histogram{&a.TimeLeft, &a.Idle.WithTTL, &a.Idle.WithoutTTL, &a.Frequency.WithTTL, &a.Frequency.WithoutTTL}
}

func (a *Ages) merge(other *Ages) {
	theirs := other.histograms()
	for i, h := range a.histograms() {
		h.Merge(theirs[i])
	}
}

func (a *Ages) validate() (err error) {
	for _, h := range a.histograms() {
		err = errors.Join(err, h.Validate())
	}
	return err
}
