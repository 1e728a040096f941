package livescan

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/keyspace"
)

// feed yields the names to be read in one database, about count at a time and each once.
type feed func(ctx context.Context, count int) (names []string, more bool, err error)

// feedMaker returns the feed for a database that holds about so many keys.
type feedMaker func(l *link, keys int64) feed

// shared lets several workers draw on a feed.
func shared(next feed) feed {
	var mutex sync.Mutex
	more := true
	return func(ctx context.Context, count int) (names []string, _ bool, err error) {
		mutex.Lock()
		defer mutex.Unlock()
		if more {
			names, more, err = next(ctx, count)
		}
		return names, more, err
	}
}

func nameFeed(name string) feed {
	return func(context.Context, int) ([]string, bool, error) { return []string{name}, false, nil }
}

// scanFeed yields every name.
func scanFeed(l *link) feed {
	var cursor uint64
	var recent recentNames
	return func(ctx context.Context, count int) ([]string, bool, error) {
		reply := redis.NewScanCmd(ctx, nil, "scan", cursor, "count", count)
		if err := l.do(ctx, reply); err != nil {
			return nil, false, err
		}
		var names []string
		names, cursor = reply.Val()
		return slices.DeleteFunc(names, recent.repeats), cursor != 0, nil
	}
}

// sampleFeed yields up to size random names. The start of a SCAN would not do:
// a cluster node scans slot by slot, and so one hash tag after another.
func sampleFeed(l *link, size int64) feed {
	drawn := map[uint64]struct{}{}
	drawsLeft := 4*size + 16 // ends the search where the database has shrunk
	return func(ctx context.Context, count int) (names []string, more bool, err error) {
		draws := make([]redis.Cmder, min(int64(count), size-int64(len(drawn))))
		for i := range draws {
			draws[i] = redis.NewStringCmd(ctx, "randomkey")
		}
		if err := l.send(ctx, draws...); err != nil {
			return nil, false, err
		}
		for _, draw := range draws {
			if isGone(draw.Err()) {
				return names, false, nil
			}
			if err := l.refusal(draw); err != nil {
				return nil, false, err
			}
			if name := draw.(*redis.StringCmd).Val(); insert(drawn, hashName(name)) {
				names = append(names, name)
			}
		}
		drawsLeft -= int64(len(draws))
		return names, int64(len(drawn)) < size && drawsLeft > 0, nil
	}
}

var nameSeed = maphash.MakeSeed()

func hashName(name string) uint64 { return maphash.String(nameSeed, name) }

// insert reports whether hash was new to the set.
func insert(set map[uint64]struct{}, hash uint64) bool {
	before := len(set)
	set[hash] = struct{}{}
	return len(set) > before
}

// recentNames spots the names that SCAN repeats, in constant memory.
//
// The cursor walks the space of hash values in one fixed order, whatever the
// table's size. It steps back only when the table has shrunk, and then only to
// the start of the bucket that it now stands in. A table that shrank n-fold thus
// repeats only names among the last n or so.
type recentNames struct{ newer, older map[uint64]struct{} }

const recentWindow = 1 << 15

func (r *recentNames) repeats(name string) bool {
	if r.newer == nil {
		r.newer, r.older = map[uint64]struct{}{}, map[uint64]struct{}{}
	}
	if len(r.newer) == recentWindow {
		clear(r.older)
		r.newer, r.older = r.older, r.newer
	}
	hash := hashName(name)
	_, old := r.older[hash]
	return !insert(r.newer, hash) || old
}

// ledger remembers which keys of a cluster shard have been counted, at 8 bytes a
// key, so that those of a slot that moves away are not counted again at its new owner.
type ledger struct {
	mutex  sync.Mutex
	bySlot [keyspace.NumSlots][]uint64
	sorted [keyspace.NumSlots]int // how many of a slot's entries are from earlier nodes
}

func ledgerEntry(db int, name string) uint64 { return hashName(name) + uint64(db) }

func (l *ledger) add(db int, name string) {
	slot := keyspace.Slot([]byte(name))
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.bySlot[slot] = append(l.bySlot[slot], ledgerEntry(db, name))
}

// follow prepares to meet the keys of some slots again.
func (l *ledger) follow(slots *slotSet) {
	for slot, moved := range slots {
		if moved {
			slices.Sort(l.bySlot[slot])
			l.sorted[slot] = len(l.bySlot[slot])
		}
	}
}

// uncounted keeps the names that are in one of the slots and were not counted on an earlier node.
func (l *ledger) uncounted(slots *slotSet, db int, names []string) []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.DeleteFunc(names, func(name string) bool {
		slot := keyspace.Slot([]byte(name))
		_, counted := slices.BinarySearch(l.bySlot[slot][:l.sorted[slot]], ledgerEntry(db, name))
		return counted || !slots[slot]
	})
}
