// Package sizing prices data that does not exist yet.
package sizing

import (
	"errors"
	"math"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Result is the price of a dataset on each target.
type Result struct {
	Schema  int      `json:"schema"`
	Dataset Dataset  `json:"dataset"`
	Targets []Target `json:"targets"`
}

// Target is the price of the whole dataset on one server.
type Target struct {
	Pricing analyzer.Pricing `json:"pricing"`
	Total
	// Estimated marks a size that the description does not determine.
	Estimated bool `json:"estimated"`
	// Key is one key, with a TTL if most of them have one.
	Key Key `json:"key"`
	// Caches hold a part of the dataset each.
	Caches []Cache `json:"caches"`
}

// Total is what a number of keys add to used_memory.
type Total struct {
	analyzer.Sum
	// Tables is the part of Bytes that belongs to no one key.
	Tables int64 `json:"tables_bytes"`
}

// Cache is the price of a fraction of the keys.
type Cache struct {
	Share float64 `json:"share"`
	Total
}

// Key itemises one key.
type Key struct {
	Encoding       keyspace.Encoding      `json:"encoding"`
	EncodingReason string                 `json:"encoding_reason"`
	Bytes          int64                  `json:"bytes"`
	Data           int64                  `json:"data_bytes"`
	MemoryUsage    int64                  `json:"memory_usage"`
	Allocations    []costmodel.Allocation `json:"allocations"`
}

// Price prices a dataset, and caches that hold the given shares of it, under
// each of the options, all of which must name a target.
func Price(d Dataset, targets []costmodel.Options, shares []float64) (*Result, error) {
	if err := d.validate(); err != nil {
		return nil, err
	}
	result := &Result{Schema: analyzer.Schema, Dataset: d, Targets: make([]Target, len(targets))}
	for i, options := range targets {
		server, err := costmodel.Resolve(keyspace.Origin{}, options)
		if err != nil {
			return nil, err
		}
		if result.Targets[i], err = d.priceOn(server, shares); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (d *Dataset) priceOn(server *costmodel.Server, shares []float64) (Target, error) {
	meter := server.NewMeter()
	// A described value cannot fail to be read.
	lasting, _ := meter.Explain(d.record(false))
	expiring, _ := meter.Explain(d.record(true))
	if float64(d.Keys)*float64(expiring.Cost.Bytes) > math.MaxInt64/2 {
		return Target{}, errors.New("that is more than 4 EiB: check --keys, --elements and --value-bytes")
	}
	total := func(keys int64) Total {
		expires := part(keys, d.TTLShare)
		tables := server.Tables(costmodel.Population{Keys: keys, Expires: expires})
		return Total{analyzer.Sum{Keys: keys, Bytes: (keys-expires)*lasting.Cost.Bytes + expires*expiring.Cost.Bytes + tables}, tables}
	}
	usual := lasting
	if d.TTLShare >= 0.5 {
		usual = expiring
	}
	cost := &usual.Cost
	target := Target{
		Pricing: analyzer.PricingOf(server, keyspace.Origin{}), Total: total(d.Keys), Estimated: cost.Estimated, Caches: []Cache{},
		Key: Key{
			Encoding: cost.Encoding, EncodingReason: usual.EncodingReason, Allocations: usual.Allocations,
			Bytes: cost.Bytes, Data: cost.Parts[costmodel.Name] + cost.Parts[costmodel.Payload], MemoryUsage: cost.MemoryUsage,
		},
	}
	for _, share := range shares {
		target.Caches = append(target.Caches, Cache{share, total(part(d.Keys, share))})
	}
	return target, nil
}

func part(keys int64, share float64) int64 { return int64(math.Round(float64(keys) * share)) }
