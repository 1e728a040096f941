package analyzer

import (
	"cmp"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/analyzer/savings"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/histogram"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Sum is a number of keys and the bytes that they hold.
type Sum struct {
	Keys  int64 `json:"keys"`
	Bytes int64 `json:"bytes"`
}

// Add adds other's keys and bytes.
func (s *Sum) Add(other Sum) {
	s.Keys += other.Keys
	s.Bytes += other.Bytes
}

// Tally sums up a set of keys. It holds only integer sums and fixed bins, so
// tallies merge exactly and in any order.
type Tally struct {
	Sum
	Ledger      costmodel.Ledger `json:"ledger"`
	MemoryUsage int64            `json:"memory_usage"`
	RDBBytes    int64            `json:"rdb_bytes"`
	// Expiring keys have a TTL. Estimated ones have a size that is not exact.
	Expiring  Sum                 `json:"expiring,omitzero"`
	Estimated Sum                 `json:"estimated,omitzero"`
	Kinds     []KindTally         `json:"kinds"` // in the order of Kind
	Sizes     histogram.Histogram `json:"sizes"` // keys by their bytes
	Largest   int64               `json:"largest"`
	Heat      Heat                `json:"heat,omitzero"`

	Savings  savings.Tally  `json:"savings,omitzero"`
	Findings findings.Tally `json:"findings,omitzero"`
}

// Kind is a type in one encoding.
type Kind struct {
	Type     keyspace.Type     `json:"type"`
	Encoding keyspace.Encoding `json:"encoding"`
	Module   string            `json:"module,omitempty"`
}

// TypeName is the word that TYPE prints.
func (k Kind) TypeName() string { return cmp.Or(k.Module, k.Type.String()) }

// KindTally sums up the keys of one kind.
type KindTally struct {
	Kind
	Sum
	Payload  int64 `json:"payload"`
	Elements int64 `json:"elements"`
}

// Heat sums what an LFU or LRU policy has recorded. Keys that share one small
// integer object share its counter too, and are left out.
type Heat struct {
	CountedKeys int64 `json:"counted_keys,omitempty"`
	Frequency   int64 `json:"frequency,omitempty"`
	TimedKeys   int64 `json:"timed_keys,omitempty"`
	IdleSeconds int64 `json:"idle_seconds,omitempty"`
}

func (t *Tally) add(r *keyspace.Record, cost *costmodel.Cost) {
	key := Sum{1, cost.Bytes}
	t.Add(key)
	t.Ledger.Add(&cost.Parts)
	t.MemoryUsage += cost.MemoryUsage
	t.RDBBytes += r.RDBBytes
	if r.HasExpiry {
		t.Expiring.Add(key)
	}
	if cost.Estimated {
		t.Estimated.Add(key)
	}
	kind := t.builtIn(r.Type, cost.Encoding)
	if kind == nil {
		kind = t.kind(Kind{r.Type, cost.Encoding, r.Module})
	}
	kind.add(key, cost.Parts[costmodel.Payload], cost.Elements)
	t.Sizes.Add(cost.Bytes, 1)
	t.Largest = max(t.Largest, cost.Bytes)
	if r.HasFreq && !cost.SharedValue {
		t.Heat.merge(Heat{CountedKeys: 1, Frequency: int64(r.Freq)})
	}
	if r.HasIdle && !cost.SharedValue {
		t.Heat.merge(Heat{TimedKeys: 1, IdleSeconds: r.Idle})
	}
}

// Merge adds other's keys. It shares no memory with other afterwards.
func (t *Tally) Merge(other *Tally) {
	t.Add(other.Sum)
	t.Ledger.Add(&other.Ledger)
	t.MemoryUsage += other.MemoryUsage
	t.RDBBytes += other.RDBBytes
	t.Expiring.Add(other.Expiring)
	t.Estimated.Add(other.Estimated)
	for _, k := range other.Kinds {
		t.kind(k.Kind).add(k.Sum, k.Payload, k.Elements)
	}
	t.Sizes.Merge(&other.Sizes)
	t.Largest = max(t.Largest, other.Largest)
	t.Heat.merge(other.Heat)
	t.Savings.Merge(&other.Savings)
	t.Findings.Merge(&other.Findings)
}

// Data is the bytes of names and values. The rest of Bytes is overhead.
func (t *Tally) Data() int64 { return t.Ledger[costmodel.Name] + t.Ledger[costmodel.Payload] }

// builtIn is the quick way to a kind that has been seen and is no module's. It is nil otherwise.
func (t *Tally) builtIn(typ keyspace.Type, encoding keyspace.Encoding) *KindTally {
	for i := range t.Kinds {
		if k := &t.Kinds[i]; k.Encoding == encoding && k.Type == typ && k.Module == "" {
			return k
		}
	}
	return nil
}

func (t *Tally) kind(kind Kind) *KindTally {
	at, found := slices.BinarySearchFunc(t.Kinds, kind, func(k KindTally, kind Kind) int {
		return cmp.Or(cmp.Compare(k.Type, kind.Type), cmp.Compare(k.Encoding, kind.Encoding), cmp.Compare(k.Module, kind.Module))
	})
	if !found {
		t.Kinds = slices.Insert(t.Kinds, at, KindTally{Kind: kind})
	}
	return &t.Kinds[at]
}

func (k *KindTally) add(sum Sum, payload, elements int64) {
	k.Add(sum)
	k.Payload += payload
	k.Elements += elements
}

func (h *Heat) merge(other Heat) {
	h.CountedKeys += other.CountedKeys
	h.Frequency += other.Frequency
	h.TimedKeys += other.TimedKeys
	h.IdleSeconds += other.IdleSeconds
}
