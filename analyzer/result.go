package analyzer

import (
	"fmt"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Schema is the version of the saved report that this release writes.
const Schema = 1

// Result is the answer to a scan. As JSON it is also the saved report.
type Result struct {
	Schema int `json:"schema"`
	// Partial is set if some source was read only up to its damage.
	Partial bool `json:"partial"`
	// Redacted is set if key names and rare words are hashed.
	Redacted bool `json:"redacted,omitempty"`
	// Sample is set if the figures are extrapolated.
	Sample  *Sample `json:"sample,omitempty"`
	Pricing Pricing `json:"pricing"`
	// Time is that of the data, in Unix seconds.
	Time int64 `json:"time,omitempty"`

	// Total is what every view adds up to: the keys that pass the filter and,
	// without a filter, the keyspace tables. Shares refer to Unfiltered.
	Total      Sum `json:"total"`
	Unfiltered Sum `json:"unfiltered"`
	// Data is the bytes of names and values in Total. Estimated is the part of
	// Total whose size is not exact.
	Data        int64 `json:"data_bytes"`
	Estimated   Sum   `json:"estimated"`
	MemoryUsage int64 `json:"memory_usage"`
	RDBBytes    int64 `json:"rdb_bytes"`
	// Dropped counts the expired keys that the target would not load.
	Dropped    int64       `json:"dropped_keys"`
	UsedMemory *UsedMemory `json:"used_memory,omitempty"`

	Sources      []SourceRow   `json:"sources"`
	Ledger       []LedgerRow   `json:"ledger"`
	Types        []TypeRow     `json:"types"`
	Databases    []DatabaseRow `json:"databases"`
	Families     []Family      `json:"families"`
	Tree         []Prefix      `json:"tree,omitzero"`
	BigKeys      []BigKey      `json:"big_keys"`
	MostElements []BigKey      `json:"most_elements"`
	KeySizes     []SizeRow     `json:"key_sizes"`

	Fleet         Fleet         `json:"fleet"`
	Fragmentation Fragmentation `json:"fragmentation"`
	SavingsReport
	FindingsReport

	State *State `json:"state,omitempty"`
}

// Pricing is the server that the figures are for. In a mixed fleet it is that of the largest shard.
type Pricing struct {
	costmodel.Spec
	Confidence costmodel.Confidence `json:"confidence"`
	// Notes say what was assumed or could not be checked.
	Notes []string `json:"notes"`
}

// UsedMemory sets the total against what the servers themselves counted.
type UsedMemory struct {
	Bytes int64 `json:"bytes"`
	// Q16Total is the total under jemalloc-q16, given where that allocator
	// would explain the gap.
	Q16Total int64 `json:"jemalloc_q16_total,omitempty"`
}

// SourceRow is one shard, whatever the filter.
type SourceRow struct {
	Label   string           `json:"label"`
	Product keyspace.Product `json:"product,omitempty"`
	Version string           `json:"version,omitempty"`
	Live    bool             `json:"live,omitempty"`
	Profile string           `json:"profile"`
	Sum
	UsedMemory int64  `json:"used_memory,omitempty"`
	Damage     string `json:"damage,omitempty"`
}

// TablesRow labels the bytes that belong to no one key.
const TablesRow = "[keyspace tables]"

// OthersRow labels the rows that were merged into one.
func OthersRow(rows int) string { return fmt.Sprintf("[%d others]", rows) }

// LedgerRow is one kind of byte: a costmodel.Part, or TablesRow.
type LedgerRow struct {
	Part  string `json:"part"`
	Bytes int64  `json:"bytes"`
}

// TypeRow is one type in one encoding, or TablesRow.
type TypeRow struct {
	Type     string `json:"type"`
	Encoding string `json:"encoding"`
	Sum
	Elements int64 `json:"elements"`
}

// DatabaseRow is one database. A bracketed row has a Label in place of a number.
type DatabaseRow struct {
	DB    *int   `json:"db,omitempty"`
	Label string `json:"label,omitempty"`
	Sum
	Expiring Sum `json:"expiring"`
}

// SizeRow counts the keys that are smaller than Below, and too large for the row before.
type SizeRow struct {
	Below int64 `json:"below_bytes"`
	Keys  int64 `json:"keys"`
}

// Family is the keys that share a pattern, or a bracketed row.
type Family struct {
	Pattern   string `json:"pattern"`
	Bracketed bool   `json:"bracketed,omitempty"`
	Sum
	// Margin is half the 95% confidence interval of Bytes, in a sampled result.
	Margin    int64 `json:"margin_bytes,omitempty"`
	Estimated bool  `json:"estimated,omitempty"`
	// Overhead is what is neither names nor values, and Rounding the allocator's part of it.
	Overhead   int64     `json:"overhead_bytes"`
	Rounding   int64     `json:"rounding_bytes"`
	WithoutTTL Sum       `json:"without_ttl"`
	Sizes      Sizes     `json:"key_bytes"`
	Encodings  []TypeRow `json:"encodings"`
	// Frequency is the mean LFU counter, and Idle the mean seconds since the last access.
	Frequency *float64 `json:"mean_frequency,omitempty"`
	Idle      *float64 `json:"mean_idle_seconds,omitempty"`
}

// Sizes describes the bytes of a family's keys. Percentiles are at most 6% low.
type Sizes struct {
	Mean int64 `json:"mean"`
	P50  int64 `json:"p50"`
	P90  int64 `json:"p90"`
	P99  int64 `json:"p99"`
	Max  int64 `json:"max"`
}
