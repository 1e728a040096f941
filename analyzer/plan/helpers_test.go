package plan

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/keyspace"
)

const (
	mib = 1 << 20
	gib = 1 << 30
	// newYear is 2027-01-01.
	newYear = 1_798_761_600
)

// keys are strings of one length, named by a format with one %d.
type keys struct {
	format string
	n      int
	length int64
	// with, if set, adds to the record of key i.
	with func(i int, r *keyspace.Record)
}

// shard is a source of made-up keys, on Redis 7.2 unless its origin says otherwise.
type shard struct {
	origin keyspace.Origin
	keys   []keys
	// first and end bound its slots, unless end is 0.
	first, end int
}

func (s shard) Origin() keyspace.Origin { return s.origin }
func (shard) Close() error              { return nil }

func (s shard) Read(_ context.Context, visitors []keyspace.Visitor) error {
	for _, k := range s.keys {
		for i := range k.n {
			r := keyspace.Record{Name: fmt.Appendf(nil, k.format, 100_000+i), Type: keyspace.String, Encoding: keyspace.Raw, String: keyspace.Text{Len: k.length}}
			if slot := keyspace.Slot(r.Name); s.end != 0 && (slot < s.first || slot >= s.end) {
				continue
			}
			if r.Value = (noContents{}); k.with != nil {
				k.with(i, &r)
			}
			if err := visitors[0].Visit(&r); err != nil {
				return err
			}
		}
	}
	return nil
}

type noContents struct{}

func (noContents) Walk(keyspace.Sink) error { return nil }
func (noContents) Head(int) ([]byte, error) { return nil, nil }

// on is a shard as it was saved on some day of 2027.
func on(day float64, all ...keys) shard {
	return shard{keys: all, origin: keyspace.Origin{
		Label: fmt.Sprint("day ", day), Product: keyspace.Redis, Version: "7.2.0", Time: newYear + int64(day*secondsADay),
	}}
}

// node makes a shard one of a cluster.
func (s shard) node(first, end int) shard {
	s.first, s.end, s.origin.Cluster, s.origin.Label = first, end, true, fmt.Sprint(s.origin.Label, " from slot ", first)
	return s
}

func scan(t *testing.T, shards ...shard) *analyzer.State {
	t.Helper()
	var openers []analyzer.Opener
	for _, s := range shards {
		openers = append(openers, func() (keyspace.Source, error) { return s, nil })
	}
	state, err := analyzer.Scan(t.Context(), openers, analyzer.ScanOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func optionsWith(change func(*Options)) Options {
	options := Defaults()
	change(&options)
	return options
}

func planFor(t *testing.T, state *analyzer.State, change func(*Options), earlier ...*analyzer.State) *Plan {
	t.Helper()
	history, err := Snapshots(state, earlier)
	if err != nil {
		t.Fatal(err)
	}
	p, err := New(state, history, optionsWith(change), 0)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func defaults(*Options) {}

func wantNear(t *testing.T, what string, got, want int64, tolerance float64) {
	t.Helper()
	if math.Abs(float64(got-want)) > tolerance*math.Abs(float64(want)) {
		t.Errorf("%s is %d, want %d", what, got, want)
	}
}

func familyIn(t *testing.T, p *Plan, pattern string) FamilyGrowth {
	t.Helper()
	for _, family := range p.Families {
		if family.Pattern == pattern {
			return family
		}
	}
	t.Fatalf("no %s among %+v", pattern, p.Families)
	return FamilyGrowth{}
}
