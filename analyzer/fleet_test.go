package analyzer

import (
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/keyspace"
)

func TestOverlaps(t *testing.T) {
	varied := func(i int) int64 { return int64(50 + i*7%300) }
	users := func(first, n int) []sizedKey { return keysLike("user:%d", first, n, varied) }
	changed := func(keys []sizedKey, change func(*sizedKey)) []sizedKey {
		keys = slices.Clone(keys)
		for i := range keys {
			change(&keys[i])
		}
		return keys
	}
	inSlots := func(keys []sizedKey, first, last int) []sizedKey {
		return slices.DeleteFunc(slices.Clone(keys), func(k sizedKey) bool {
			slot := keyspace.Slot([]byte(k.name))
			return slot < first || slot > last
		})
	}
	few, many, others := users(0, 3), users(0, 3000), users(3000, 3000)
	uniform := keysLike("flag:%d", 0, 3000, allOf(56))
	expiring := changed(uniform, func(k *sizedKey) { k.expiresAt = 1e12 + int64(keyspace.Slot([]byte(k.name))) })
	common := keysLike("country:%d", 0, 250, varied)
	cluster, zeros := keyspace.Origin{Cluster: true}, keyspace.Origin{Checksum: "0000000000000000", ReplicationID: strings.Repeat("0", 40)}

	for _, c := range []struct {
		name string
		// both is the origin of each.
		both    keyspace.Origin
		a, b    []sizedKey
		sign    string
		refused bool
	}{
		{"one dump", keyspace.Origin{Checksum: "1f"}, few, few, "checksum 1f", true},
		{"one dump without a checksum", keyspace.Origin{Time: 5, UsedMemory: 900_000}, few, few, "same dump", true},
		{"a primary and its replica", keyspace.Origin{ReplicationID: "ab"}, few, others, "replication id", true},
		{"a cluster node twice", cluster, many, others, "cluster slots", true},
		{"a day later", zeros, many, users(500, 3500), "the same data", true},
		{"after growing fivefold", zeros, many, users(0, 15_000), "the same data", true},
		{"like sizes, and the same deadlines", zeros, expiring, expiring, "the same data", true},

		{"tenants that number their users alike", zeros, many, changed(many, func(k *sizedKey) { k.bytes += 1000 }), "key names", false},
		{"tenants with keys of one size", zeros, uniform, uniform, "key names", false},
		{"a slot on the move", cluster, inSlots(users(0, 60_000), 0, 99), inSlots(users(60_000, 60_000), 97, 200), "migration", false},

		{"cluster nodes", cluster, inSlots(many, 0, 8000), inSlots(many, 8001, 16383), "", false},
		{"shards by some other hash", zeros, many, others, "", false},
		{"shards with some keys in common", zeros, slices.Concat(many, common), slices.Concat(others, common), "", false},
		{"tiny shards with the same heartbeat keys", zeros, few, few, "", false},
		{"the same names in other databases", zeros, many, changed(many, func(k *sizedKey) { k.db = 1 }), "", false},
		{"empty shards", keyspace.Origin{Checksum: "1f"}, nil, nil, "", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			state, other := spreadOf(c.a, 1, 1), spreadOf(c.b, 1, 2)
			state.Shards[0].Origin, other.Shards[0].Origin = c.both, c.both
			if err := state.Merge(other); err != nil {
				t.Fatal(err)
			}
			overlaps, err := state.Overlaps(), state.CheckDistinct()
			if (err != nil) != c.refused || (len(overlaps) == 0) != (c.sign == "") || c.sign != "" && !strings.Contains(overlaps[0].Sign, c.sign) {
				t.Errorf("got %+v and error %v, want sign %q and refused %v", overlaps, err, c.sign, c.refused)
			}
		})
	}
}

func TestDamagedSpreadIsRefused(t *testing.T) {
	for name, err := range map[string]error{
		"short slots":        new(SlotSet).UnmarshalText([]byte("AAAA")),
		"a cut witness":      new(Witnesses).UnmarshalText([]byte("AAAA")),
		"too many witnesses": new(Witnesses).UnmarshalText([]byte(strings.Repeat("A", 32*witnessesKept))),
		"a slot of a tag":    (&Tags{{Slot: keyspace.NumSlots, Sum: Sum{1, 1}}}).validate(),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
