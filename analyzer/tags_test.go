package analyzer

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// sizedKey is a key with its price.
type sizedKey struct {
	name      string
	bytes     int64
	db        int
	expiresAt int64
}

// spreadOf deals keys out to some workers at random, and records them as one shard.
func spreadOf(keys []sizedKey, workers int, seed uint64) *State {
	r, state, shard := rand.New(rand.NewPCG(seed, 0)), newState(Settings{}), Shard{}
	spreads := make([]*spread, workers)
	for i := range spreads {
		spreads[i] = new(spread)
	}
	state.Slots = new(Slots)
	for _, i := range r.Perm(len(keys)) {
		key := keys[i]
		record := keyspace.Record{DB: key.db, Name: []byte(key.name), HasExpiry: key.expiresAt != 0, ExpiresAt: key.expiresAt}
		cost := costmodel.Cost{Bytes: key.bytes, Parts: costmodel.Ledger{costmodel.Payload: key.bytes}}
		slot, tag := keyspace.SlotAndTag(record.Name)
		spreads[r.IntN(workers)].add(&record, &cost, slot, tag)
		state.Slots[slot].Add(Sum{1, key.bytes})
		shard.All.Add(Sum{1, key.bytes})
	}
	recordSpread(spreads, &shard, state)
	state.Shards = []Shard{shard}
	return state
}

func keysLike(format string, first, n int, bytes func(i int) int64) (keys []sizedKey) {
	for i := first; i < first+n; i++ {
		keys = append(keys, sizedKey{name: fmt.Sprintf(format, i), bytes: bytes(i)})
	}
	return keys
}

func allOf(bytes int64) func(int) int64 { return func(int) int64 { return bytes } }

func TestAFewTagsAreWeighedExactly(t *testing.T) {
	// Both of the first two tags are in one slot.
	twin := 0
	for keyspace.Slot(fmt.Append(nil, twin)) != keyspace.Slot([]byte("a")) {
		twin++
	}
	keys := keysLike("plain:%d", 0, 30_000, allOf(500))
	keys = append(keys, keysLike("{a}:%d", 0, 300, allOf(100))...)
	keys = append(keys, keysLike(fmt.Sprintf("x:{%d}:%%d", twin), 0, 2, allOf(7000))...)
	keys = append(keys, keysLike("{"+strings.Repeat("long", 100)+"}%d", 0, 10, allOf(50))...)
	keys = append(keys, keysLike("{}:not-a-tag:%d", 0, 10, allOf(9000))...)
	want := Tags{
		{Name: keyspace.Name("a"), Slot: 15495, Sum: Sum{300, 30_000}},
		{Name: fmt.Append(nil, twin), Slot: 15495, Sum: Sum{2, 14_000}},
		{Name: keyspace.Name(strings.Repeat("long", longestTag/4)), Slot: keyspace.Slot([]byte(strings.Repeat("long", 100))), Sum: Sum{10, 500}},
	}
	if got := spreadOf(keys, 2, 1).Tags; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestCountlessTagsDoNotHideAHeavyOne(t *testing.T) {
	light := 2_000_000
	if testing.Short() {
		light = 50_000
	}
	// Each heavy tag holds about 1%, in keys that are smaller than all the others.
	const heavy = 20
	keys := keysLike("{user%d}:profile", 0, light, allOf(1000))
	for tag := range heavy {
		keys = append(keys, keysLike(fmt.Sprintf("{heavy%d}:%%d", tag), 0, light/50, allOf(600))...)
	}
	tags, want := spreadOf(keys, 2, 1).Tags, int64(light/50*600)
	if len(tags) != heavy {
		t.Fatalf("%d tags are listed, want %d", len(tags), heavy)
	}
	for _, tag := range tags {
		if !strings.HasPrefix(string(tag.Name), "heavy") || tag.Bytes < want || tag.Bytes > want+want/50 || !tag.Estimated {
			t.Errorf("%s has %d bytes (estimated: %v), want %d or up to 2%% more", tag.Name, tag.Bytes, tag.Estimated, want)
		}
	}
}

func TestTheOrderOfKeysDoesNotShowInTagsOrWitnesses(t *testing.T) {
	var keys []sizedKey
	for i := range 20_000 {
		keys = append(keys, sizedKey{name: fmt.Sprintf("{t%d}:%d", 20_000/(i+1)+i%2*i, i), bytes: int64(50 + i%3)})
	}
	want := spreadOf(keys, 1, 0)
	if len(want.Tags) < 10 || len(want.Shards[0].Witnesses) != witnessesKept {
		t.Fatalf("only %d tags and %d witnesses", len(want.Tags), len(want.Shards[0].Witnesses))
	}
	for workers := 1; workers <= 4; workers++ {
		if got := spreadOf(keys, workers, uint64(workers)); !reflect.DeepEqual(got, want) {
			t.Errorf("%d workers give %+v\nwant %+v", workers, got.Tags, want.Tags)
		}
	}
}

func TestATagOnSeveralShardsAddsUp(t *testing.T) {
	tags := Tags{{Name: keyspace.Name("a"), Slot: 1, Sum: Sum{1, 60}}, {Name: keyspace.Name("b"), Slot: 2, Sum: Sum{1, 50}}}
	tags.merge(&Tags{{Name: keyspace.Name("b"), Slot: 2, Sum: Sum{2, 20}, Estimated: true}})
	if want := (Tags{{keyspace.Name("b"), 2, Sum{3, 70}, true}, {keyspace.Name("a"), 1, Sum{1, 60}, false}}); !reflect.DeepEqual(tags, want) {
		t.Errorf("got %+v", tags)
	}
}

func BenchmarkSpreadOfTaggedKeys(b *testing.B) {
	records := make([]keyspace.Record, 1<<16)
	for i := range records {
		records[i].Name = fmt.Appendf(nil, "{user:%d}:profile", i)
	}
	var s spread
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		r := &records[i%len(records)]
		slot, tag := keyspace.SlotAndTag(r.Name)
		s.add(r, &costmodel.Cost{Bytes: 100}, slot, tag)
	}
}
