package savings_test

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/savings"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

// key is one key of a data set. A string has one item, and a hash its fields
// and values in turn.
type key struct {
	name  string
	typ   keyspace.Type
	items []string
	db    int
	// ttl and idle are in seconds. A negative ttl has run out.
	ttl, idle int64
	// shrunk means that the hash once had a value too long for a listpack.
	shrunk bool
}

func text(name, value string) key { return key{name: name, items: []string{value}} }

func series[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

// strs makes string keys from a format with one number in it.
func strs(format string, n int, value func(i int) string) []key {
	return series(n, func(i int) key { return text(fmt.Sprintf(format, i), value(i)) })
}

func sized(length int) func(int) string {
	return func(i int) string { return fmt.Sprintf("v%0*d", length-1, i)[:length] }
}

func with(keys []key, change func(i int, k *key)) []key {
	for i := range keys {
		change(i, &keys[i])
	}
	return keys
}

// hashOf gives each hash fields of its own. With the same fields, all tables
// would be the same draw of the server's seed.
func hashOf(name string, fields int, value func(int) string) key {
	k := key{name: name, typ: keyspace.Hash}
	for i := range fields {
		k.items = append(k.items, fmt.Sprint("f", crc32.ChecksumIEEE([]byte(name))%9973, ":", i), value(i))
	}
	return k
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// document is JSON of about the given length.
func document(r *rand.Rand, length int) string {
	var doc strings.Builder
	for doc.Len() < length {
		fmt.Fprintf(&doc, `{"order": %d, "state": %q, "token": "%x"}, `, r.IntN(1e6), []string{"placed", "paid", "shipped"}[r.IntN(3)], r.Uint32())
	}
	return doc.String()
}

const now = 1_800_000_000

// shard is a keyspace.Source that needs no server. Its collections are in their
// large encodings.
type shard struct {
	origin keyspace.Origin
	keys   []key
}

func onRedis(version string, keys ...[]key) *shard {
	return &shard{keyspace.Origin{Label: "dump", Product: keyspace.Redis, Version: version, Magic: "REDIS0011", Time: now}, slices.Concat(keys...)}
}

func (s *shard) Origin() keyspace.Origin { return s.origin }
func (s *shard) Close() error            { return nil }

func (s *shard) Read(_ context.Context, visitors []keyspace.Visitor) error {
	for i, k := range s.keys {
		r := keyspace.Record{
			DB: k.db, Name: []byte(k.name), Type: k.typ, Encoding: keyspace.Hashtable, Value: k, RDBBytes: 1,
			HasExpiry: k.ttl != 0, ExpiresAt: (now + k.ttl) * 1000, HasIdle: k.idle != 0, Idle: k.idle,
		}
		switch {
		case k.items == nil: // as from a live server that could only measure it
			r.Value, r.Reported, r.Encoding = nil, 1000, keyspace.Raw
		case k.typ == keyspace.String:
			r.Encoding, r.String = keyspace.Raw, keyspace.TextOf([]byte(k.items[0]))
		case k.typ == keyspace.ZSet:
			r.Encoding = keyspace.Skiplist
		}
		if err := visitors[i%len(visitors)].Visit(&r); err != nil {
			return err
		}
	}
	return nil
}

func (k key) Head(limit int) ([]byte, error) {
	return []byte(k.items[0][:min(limit, len(k.items[0]))]), nil
}

func (k key) Walk(sink keyspace.Sink) error {
	var elements []keyspace.Element
	for i, item := range k.items {
		if k.typ == keyspace.Hash && i%2 == 1 {
			elements[i/2].Value = keyspace.TextOf([]byte(item))
		} else {
			elements = append(elements, keyspace.Element{Member: keyspace.TextOf([]byte(item))})
		}
	}
	sink.Begin(int64(len(elements)))
	for batch := range slices.Chunk(elements, 100) {
		sink.Elements(batch)
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dumpAt(t testing.TB, path string) keyspace.Source {
	file := must(os.Open(path))
	t.Cleanup(func() { _ = file.Close() })
	return labelled{must(rdbparse.NewReader(file)), path}
}

type labelled struct {
	keyspace.Source
	label string
}

func (l labelled) Origin() keyspace.Origin {
	origin := l.Source.Origin()
	origin.Label = l.label
	return origin
}

func scan(settings analyzer.Settings, sources ...keyspace.Source) *analyzer.State {
	openers := series(len(sources), func(i int) analyzer.Opener {
		return func() (keyspace.Source, error) { return sources[i], nil }
	})
	return must(analyzer.Scan(context.Background(), openers, analyzer.ScanOptions{Settings: settings}))
}

func saved(state *analyzer.State) []byte {
	return must(json.Marshal(must(analyzer.Summarize(state, analyzer.View{}))))
}

// reportOf returns the savings as a reader of the JSON has them.
func reportOf(state *analyzer.State) (report savings.Report) {
	if err := json.Unmarshal(saved(state), &report); err != nil {
		panic(err)
	}
	return report
}

func project(sources ...keyspace.Source) savings.Report {
	return reportOf(scan(analyzer.Settings{}, sources...))
}

func ofKind(report savings.Report, kind savings.Kind) []savings.Saving {
	return slices.DeleteFunc(slices.Clone(report.Savings), func(s savings.Saving) bool { return s.Kind != kind })
}

// best returns the largest saving of a kind, of which there must be one.
func best(t testing.TB, report savings.Report, kind savings.Kind) savings.Saving {
	t.Helper()
	found := ofKind(report, kind)
	if len(found) == 0 {
		t.Fatalf("no %s among %+v", kind, report.Savings)
	}
	return found[0]
}
