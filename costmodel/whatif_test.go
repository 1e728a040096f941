package costmodel_test

import (
	"bytes"
	"testing"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// A what-if must give what pricing for the changed server gives, which the
// recordings hold against real ones.
func TestWhatIfsMatchTheChangedServer(t *testing.T) {
	limits := func(n string) []string {
		return []string{
			"hash-max-listpack-entries", n, "hash-max-listpack-value", n, "zset-max-listpack-entries", n, "zset-max-listpack-value", n,
			"set-max-listpack-entries", n, "set-max-listpack-value", n, "set-max-intset-entries", n,
		}
	}
	tests := []struct {
		name     string
		ask      func(*costmodel.Meter) (costmodel.Alternative, bool)
		settings []string
		// applies, if set, picks the keys that the settings change in the same way.
		applies func(*keyspace.Record) bool
	}{
		{"AsCompact", (*costmodel.Meter).AsCompact, limits("100000"), nil},
		{"AsReloaded", (*costmodel.Meter).AsReloaded, nil, nil},
		{"AsLarge", (*costmodel.Meter).AsLarge, limits("0"), func(r *keyspace.Record) bool { return r.Encoding.Compact() }},
		{"AsCompressedList", (*costmodel.Meter).AsCompressedList, []string{"list-compress-depth", "1"}, nil},
	}
	for _, version := range []string{"6.2", "7.4", "8.8"} {
		for _, test := range tests {
			t.Run(version+"/"+test.name, func(t *testing.T) {
				changed := target("redis-"+version, test.settings...).NewMeter()
				meter := asStored(version).NewMeter(changed)
				meter.Inspect(0, 0)
				var answered int
				eachKey(t, recordedPath("boundaries-redis-"+version), func(r *keyspace.Record) {
					before := *must(meter.Price(r))
					got, ok := test.ask(meter)
					if !ok || test.applies != nil && !test.applies(r) {
						return
					}
					answered++
					if want := changed.Cost(); got.Bytes != want.Bytes || got.Encoding != want.Encoding {
						t.Errorf("%s: %d bytes as %s, want %d as %s", r.Name, got.Bytes, got.Encoding, want.Bytes, want.Encoding)
					}
					if *meter.Cost() != before {
						t.Errorf("%s: asking changed the price", r.Name)
					}
				})
				if answered < 5 {
					t.Errorf("only %d keys have an answer", answered)
				}
			})
		}
	}
}

func TestAsCompactNamesTheLeastLimits(t *testing.T) {
	meter := target("redis-6.2").NewMeter()
	must(meter.Price(record(keyspace.Hash, alike(600, 8, 71))))
	got, _ := meter.AsCompact()
	if got.Entries != (costmodel.Limit{Name: "hash-max-ziplist-entries", Value: 600}) || got.Value != (costmodel.Limit{Name: "hash-max-ziplist-value", Value: 71}) {
		t.Errorf("limits %v and %v", got.Entries, got.Value)
	}
	for name, r := range map[string]*keyspace.Record{
		"a set before 7.2": record(keyspace.Set, alike(3, 8, 0)),
		"a huge hash":      record(keyspace.Hash, alike(costmodel.MaxCompactElements+1, 8, 8)),
		"a string":         text(keyspace.Text{Len: 8}),
	} {
		must(meter.Price(r))
		if _, ok := meter.AsCompact(); ok {
			t.Errorf("%s has a compact form", name)
		}
	}
}

func TestAsListMatchesAList(t *testing.T) {
	for _, release := range costmodel.Profiles() {
		for _, members := range []elements{alike(3, 10, 0), alike(5000, 30, 0), alike(3, 9000, 0)} {
			meter := target(release).NewMeter()
			must(meter.Price(record(keyspace.ZSet, members)))
			got, _ := meter.AsList()
			if want := price(target(release), record(keyspace.List, members)); got.Bytes != want.Bytes || got.Encoding != want.Encoding {
				t.Errorf("%s, %d members: %+v, want %d bytes as %s", release, len(members), got, want.Bytes, want.Encoding)
			}
		}
	}
}

func TestRenamedMatchesAnotherName(t *testing.T) {
	for _, release := range costmodel.Profiles() {
		for _, r := range []*keyspace.Record{text(keyspace.Text{Len: 20}), text(keyspace.IntText(7)), record(keyspace.Hash, alike(3, 8, 8))} {
			r.HasExpiry, r.ExpiresAt = true, 1<<50
			meter := target(release).NewMeter()
			must(meter.Price(r))
			for length := range 140 {
				renamed := *r
				renamed.Name = bytes.Repeat([]byte("k"), length)
				if got, want := meter.Renamed(int64(length)), price(meter.Server(), &renamed).Bytes; got != want {
					t.Fatalf("%s, a %s with a name of %d: %d bytes, want %d", release, r.Type, length, got, want)
				}
			}
		}
	}
}
