// Package keytest makes up keyspaces, for tests of what is done with priced keys.
package keytest

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Key is a string of Size bytes or, with Fields, a hash of such values.
type Key struct {
	Name         string
	DB           int
	Size, Fields int
	TTL          bool
}

// Keys is one shard.
type Keys []Key

// Pricing gives each hash the encoding that its size calls for.
var Pricing = costmodel.Options{Target: "redis-7.2"}

// Numbered returns keys like the given one, with the numbers from first on put into its name.
func Numbered(like Key, first, count int) Keys {
	keys := slices.Repeat(Keys{like}, count)
	for i := range keys {
		keys[i].Name = fmt.Sprintf(like.Name, first+i)
	}
	return keys
}

// Shards returns the keys as a fleet of one.
func (keys Keys) Shards() []analyzer.Opener {
	return []analyzer.Opener{func() (keyspace.Source, error) { return source(keys), nil }}
}

// Scan returns the state of the keys, under any --family rules.
func (keys Keys) Scan(t testing.TB, families ...string) *analyzer.State {
	t.Helper()
	state, err := analyzer.Scan(t.Context(), keys.Shards(), analyzer.ScanOptions{Settings: analyzer.Settings{Pricing: Pricing, Families: families}})
	if err != nil {
		t.Fatal(err)
	}
	return state
}

type source Keys

func (source) Origin() keyspace.Origin { return keyspace.Origin{Label: "keys"} }
func (source) Close() error            { return nil }

func (s source) Read(_ context.Context, visitors []keyspace.Visitor) error {
	for i, key := range s {
		record := keyspace.Record{
			DB: key.DB, Name: []byte(key.Name), HasExpiry: key.TTL, ExpiresAt: 1 << 50, String: keyspace.Text{Len: int64(key.Size)}, Value: value(key),
		}
		if key.Fields > 0 {
			record.Type, record.Encoding = keyspace.Hash, keyspace.Hashtable
		}
		if err := visitors[i%len(visitors)].Visit(&record); err != nil {
			return err
		}
	}
	return nil
}

type value Key

func (value) Head(int) ([]byte, error) { return nil, nil }

func (v value) Walk(sink keyspace.Sink) error {
	sink.Begin(int64(v.Fields))
	sink.Elements(slices.Repeat([]keyspace.Element{{Member: keyspace.Text{Len: 8}, Value: keyspace.Text{Len: int64(v.Size)}}}, v.Fields))
	return nil
}
