package costmodel_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// target returns a release with settings, given as names and values in turn.
func target(release string, settings ...string) *costmodel.Server {
	return must(costmodel.Resolve(keyspace.Origin{Time: 1000}, costmodel.Options{Target: release, Settings: settingsOf(settings)}))
}

func settingsOf(pairs []string) map[string]string {
	settings := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		settings[pair[0]] = pair[1]
	}
	return settings
}

// asStored returns the server that wrote a dump of the given version of Redis.
func asStored(version string) *costmodel.Server {
	return must(costmodel.Resolve(keyspace.Origin{Product: keyspace.Redis, Version: version}, costmodel.Options{}))
}

func recordedPath(name string) string {
	return filepath.Join("..", "testdata", "recorded", name+".rdb.zst")
}

func eachKey(t *testing.T, dump string, visit func(*keyspace.Record)) {
	t.Helper()
	file := must(os.Open(dump))
	defer file.Close()
	reader := must(rdbparse.NewReader(file))
	defer reader.Close()
	err := reader.Read(context.Background(), []keyspace.Visitor{keyspace.VisitorFunc(func(r *keyspace.Record) error {
		visit(r)
		return nil
	})})
	if err != nil {
		t.Fatal(err)
	}
}

// elements is a value that comes with no blocks, as from a table.
type elements []keyspace.Element

func (elements) Head(int) ([]byte, error) { return nil, nil }

func (e elements) Walk(sink keyspace.Sink) error {
	sink.Begin(int64(len(e)))
	sink.Elements(e)
	return nil
}

// alike returns count elements whose member and value have the given lengths.
func alike(count int, member, value int64) elements {
	return slices.Repeat(elements{{Member: keyspace.Text{Len: member}, Value: keyspace.Text{Len: value}}}, count)
}

func record(typ keyspace.Type, value elements) *keyspace.Record {
	encoding := map[keyspace.Type]keyspace.Encoding{
		keyspace.Hash: keyspace.Hashtable, keyspace.Set: keyspace.Hashtable, keyspace.ZSet: keyspace.Skiplist, keyspace.List: keyspace.Quicklist,
	}[typ]
	return &keyspace.Record{Name: []byte("user:1001"), Type: typ, Encoding: encoding, Value: value}
}

func text(value keyspace.Text) *keyspace.Record {
	return &keyspace.Record{Name: []byte("user:1001"), String: value}
}

func price(s *costmodel.Server, r *keyspace.Record) costmodel.Cost {
	return *must(s.NewMeter().Price(r))
}
