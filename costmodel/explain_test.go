package costmodel_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/keyspace"
)

func TestExplanationsAddUp(t *testing.T) {
	for dump, release := range map[string]string{
		"boundaries-redis-6.2": "valkey-9.1", "boundaries-redis-7.2": "redis-7.2", "boundaries-redis-8.8": "redis-8.8",
		"field-ttls-redis-7.4": "redis-8.6", "field-ttls-valkey-9.0": "valkey-9.0", "producers-redis-8.8": "redis-8.8", "arrays-redis-8.8": "redis-8.8",
	} {
		plain := target(release).NewMeter()
		meter := target(release).NewMeter(plain)
		eachKey(t, recordedPath(dump), func(r *keyspace.Record) {
			e := must(meter.Explain(r))
			var sum int64
			for _, a := range e.Allocations {
				if sum += a.Rounded; a.Requested > a.Rounded {
					t.Errorf("%s, %s: %+v holds less than it asked for", dump, r.Name, a)
				}
			}
			switch want := plain.Cost(); {
			case sum != want.Bytes || e.Cost.Parts != want.Parts || e.Cost.MemoryUsage != want.MemoryUsage:
				t.Errorf("%s, %s: allocations sum to %d in %+v, want %+v", dump, r.Name, sum, e.Cost, want)
			case slices.Min(e.Cost.Parts[:]) < 0:
				t.Errorf("%s, %s: a part is negative in %v", dump, r.Name, e.Cost.Parts)
			case e.EncodingReason == "" || sum != want.MemoryUsage && len(e.UsageReasons) == 0:
				t.Errorf("%s, %s: a reason is missing", dump, r.Name)
			}
		})
	}
}

func TestEncodingReasons(t *testing.T) {
	expiring := alike(3, 8, 8)
	expiring[0].ExpiresAt = 1 << 47
	tests := []struct {
		release string
		record  *keyspace.Record
		want    string
	}{
		{"redis-7.2", record(keyspace.Hash, append(alike(11, 8, 8), alike(1, 8, 71)...)), "1 of 12 values is 71 bytes; hash-max-listpack-value is 64"},
		{"redis-6.2", record(keyspace.Hash, alike(2, 70, 8)), "2 of 2 fields are too long, up to 70 bytes; hash-max-ziplist-value is 64"},
		{"redis-7.2", record(keyspace.Hash, alike(513, 8, 8)), "it has 513 fields; hash-max-listpack-entries is 512"},
		{"redis-7.2", record(keyspace.ZSet, alike(5, 8, 0)), "it has 5 members; zset-max-listpack-entries is 128; its longest text is 8 bytes; zset-max-listpack-value is 64"},
		{"redis-7.0", record(keyspace.Set, alike(5, 8, 0)), "not every member is an integer, and sets have no listpack on redis-7.0"},
		{"valkey-9.0", record(keyspace.Hash, expiring), "1 of its fields has a TTL, which needs a table on valkey-9.0"},
		{"redis-7.2", record(keyspace.List, alike(200, 99, 0)), "the list takes 3 nodes; list-max-listpack-size is -2, which is 8192 bytes"},
		{"redis-7.2", text(keyspace.Text{Len: 45}), "the value is 45 bytes; up to 44 share the object's allocation"},
		{"redis-8.8", text(keyspace.Text{Len: 45}), "the value is 45 bytes; beside this name, up to 32 share the object's allocation"},
	}
	for _, test := range tests {
		if got := must(target(test.release).NewMeter().Explain(test.record)).EncodingReason; got != test.want {
			t.Errorf("got  %q\nwant %q", got, test.want)
		}
	}
}

func TestUsageReasons(t *testing.T) {
	counter := text(keyspace.IntText(5))
	counter.HasExpiry, counter.ExpiresAt = true, 1<<50
	got := strings.Join(must(target("redis-7.2").NewMeter().Explain(counter)).UsageReasons, "\n")
	want := "TTL entry: not counted (24 bytes)\na shared integer's object: counted as 16 bytes that the key does not hold"
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
