// Package explain finds one key and accounts for every byte of it.
package explain

import (
	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Result is the account of one key.
type Result struct {
	Schema   int               `json:"schema"`
	Source   string            `json:"source"`
	Pricing  analyzer.Pricing  `json:"pricing"`
	DB       int               `json:"db"`
	Key      keyspace.Name     `json:"key"`
	Type     string            `json:"type"`
	Encoding keyspace.Encoding `json:"encoding"`
	// EncodingReason says why the key has its encoding.
	EncodingReason string `json:"encoding_reason"`
	Elements       int64  `json:"elements"`
	FieldTTLs      int64  `json:"field_ttls,omitempty"`
	Pending        int64  `json:"pending_entries,omitempty"`

	Bytes int64 `json:"bytes"`
	// Data is the part of Bytes that is the name and the value.
	Data      int64 `json:"data_bytes"`
	Estimated bool  `json:"estimated"`
	RDBBytes  int64 `json:"rdb_bytes,omitempty"`

	MemoryUsage int64 `json:"memory_usage"`
	// UsageVaries marks a MemoryUsage that changes from one load to the next.
	UsageVaries bool `json:"memory_usage_varies"`
	// UsageReasons say where MemoryUsage differs from Bytes.
	UsageReasons []string `json:"memory_usage_reasons"`

	ExpiresAt *int64 `json:"expires_at,omitempty"`
	// TTL is the seconds that were left at the time of the source, if that is known.
	TTL       *int64 `json:"ttl_seconds,omitempty"`
	Idle      *int64 `json:"idle_seconds,omitempty"`
	Frequency *int64 `json:"frequency,omitempty"`
	Slot      *int   `json:"slot,omitempty"`

	// Allocations have Rounded sizes that sum to Bytes.
	Allocations []costmodel.Allocation `json:"allocations"`
	Parts       costmodel.Ledger       `json:"parts"`
	// Headroom is how near the key is to the limits of its encoding.
	Headroom     []costmodel.Headroom `json:"headroom"`
	Alternatives []Alternative        `json:"alternatives"`
	Largest      []Element            `json:"largest_elements"`
	// Value is the start of a string, if values were asked for.
	Value *Preview `json:"value,omitempty"`
}

// Change is what would make a key be held another way.
type Change string

// The changes.
const (
	Upgrade  Change = "upgrade"  // it passes a limit of its encoding
	Reload   Change = "reload"   // it is saved and loaded again
	Settings Change = "settings" // it is loaded under other settings
)

// Alternative is the price of the key after a change.
type Alternative struct {
	Change   Change            `json:"change"`
	Settings []costmodel.Limit `json:"settings"`
	Encoding keyspace.Encoding `json:"encoding"`
	Bytes    int64             `json:"bytes"`
	// Difference is Bytes less what the key costs now.
	Difference int64 `json:"difference_bytes"`
}

// Element is one of a collection's largest.
type Element struct {
	// Position counts from 0, in the order of the source.
	Position int64 `json:"position"`
	// Bytes is the length of its text. For a hash, FieldBytes is the field's part of that.
	Bytes      int64 `json:"bytes"`
	FieldBytes int64 `json:"field_bytes,omitempty"`
	// Field and Value are given if values were asked for.
	Field *Preview `json:"field,omitempty"`
	Value *Preview `json:"value,omitempty"`
}

// Preview is the start of a text, escaped like a name.
type Preview struct {
	Text string `json:"text"`
	Cut  bool   `json:"cut"`
}

func previewOf(head []byte, length int64) *Preview {
	return &Preview{Text: keyspace.Escape(head), Cut: int64(len(head)) < length}
}
