package livescan

import (
	"context"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

const (
	// quickSamples bounds the MEMORY USAGE that every key gets. No element takes
	// under 16 bytes, so a key reported below smallKey had all of them counted,
	// and hides no large one.
	quickSamples = 256
	smallKey     = 16 * quickSamples
	// thoroughSamples bounds the MEMORY USAGE of larger keys.
	thoroughSamples = 10000

	// largestDump is the most that a DUMP is known to be given to compress.
	largestDump = 128 << 10
)

// reader reads batches of keys from one database, in rounds of pipelines. No key
// is fetched whole until a round has shown it to be small:
//
//	glance     expiry, age, MEMORY USAGE
//	  small    MGET, and DUMP for whatever is no string
//	  others   TYPE, OBJECT ENCODING
//	           length, MEMORY USAGE with more samples
//	           DUMP, the head of a string, or the first page
type reader struct {
	*pass
	node *node
	link *link
	db   int

	keys, small, others []*key
	// changed are the names to be read again, having changed type on the way.
	changed  []string
	commands []redis.Cmder
	decoder  rdbparse.PayloadDecoder
	name     []byte
	// dumps is false on a second try, which may be for a payload of a newer format.
	dumps bool
	// singly means that the server takes no MGET of any keys.
	singly bool
}

func (r *reader) read(ctx context.Context, names []string) error {
	if err := r.node.keyRate.take(ctx, len(names)); err != nil {
		return err
	}
	const tries = 3
	for try := 0; try < tries && len(names) > 0; try++ {
		r.dumps, r.changed = r.node.dump && try == 0, nil
		if err := r.readOnce(ctx, names); err != nil {
			return err
		}
		names = r.changed
	}
	return nil
}

func (r *reader) readOnce(ctx context.Context, names []string) error {
	for len(r.keys) < len(names) {
		r.keys = append(r.keys, r.node.newKey(ctx))
	}
	for i, name := range names {
		r.keys[i].name, r.keys[i].details = name, details{record: keyspace.Record{DB: r.db}}
	}
	r.small, r.others = r.small[:0], r.others[:0]
	if err := r.round(ctx, r.keys[:len(names)], r.askGlance, r.sortBySize); err != nil {
		return err
	}
	if err := r.round(ctx, r.small, weigh, r.visitStrings); err != nil {
		return err
	}
	if err := r.round(ctx, r.small, r.askDump, r.visit); err != nil {
		return err
	}
	if err := r.round(ctx, r.others, r.askKind, each((*key).noteKind)); err != nil {
		return err
	}
	if err := r.round(ctx, r.others, r.askSize, each(r.noteSize)); err != nil {
		return err
	}
	return r.round(ctx, r.others, r.askContents, r.visit)
}

// round asks about each key that has not gone, and passes on those that answer.
// ask returns the work that it gave the server, which bounds a pipeline.
func (r *reader) round(ctx context.Context, keys []*key, ask func(context.Context, *key) (work int64), take func(context.Context, []*key) error) error {
	asked, ends := make([]*key, 0, len(keys)), make([]int, 0, len(keys)) // ends are those of each key's commands
	var work int64
	for i, k := range keys {
		if !k.gone {
			work += ask(ctx, k)
			asked, ends = append(asked, k), append(ends, len(r.commands))
		}
		if work < r.link.pacer.work && i < len(keys)-1 {
			continue
		}
		if err := r.exchange(ctx, asked, ends); err != nil {
			return err
		}
		if err := take(ctx, slices.DeleteFunc(asked, func(k *key) bool { return k.gone })); err != nil {
			return err
		}
		asked, ends, work = asked[:0], ends[:0], 0
	}
	return nil
}

func each(note func(*key)) func(context.Context, []*key) error {
	return func(_ context.Context, keys []*key) error {
		for _, k := range keys {
			note(k)
		}
		return nil
	}
}

func (r *reader) queue(commands ...redis.Cmder) { r.commands = append(r.commands, commands...) }

// exchange sends the queued commands, and marks the keys that have gone.
func (r *reader) exchange(ctx context.Context, asked []*key, ends []int) error {
	commands, start := r.commands, 0
	if r.commands = r.commands[:0]; len(commands) == 0 {
		return nil
	}
	if err := r.link.send(ctx, commands...); err != nil {
		return err
	}
	for i, k := range asked {
		for _, command := range commands[start:ends[i]] {
			switch err := command.Err(); {
			case err == nil || k.gone || command == k.age:
			case isGone(err):
				k.gone = true
			case hasCode(err, "WRONGTYPE"):
				k.gone, r.changed = true, append(r.changed, k.name)
			default:
				return fmt.Errorf("%w (key %s)", r.link.refusal(command), keyspace.Escape([]byte(k.name)))
			}
		}
		start = ends[i]
	}
	return nil
}

func (r *reader) askGlance(_ context.Context, k *key) (work int64) {
	if r.queue(k.expiry, k.age); r.node.memoryUsage {
		r.queue(k.usage)
	}
	return 0
}

func (r *reader) sortBySize(_ context.Context, keys []*key) error {
	n := r.node
	now, trustsGlance := n.now().UnixMilli(), r.dumps && n.readsValues() && n.memoryUsage && !n.strangeModules
	for _, k := range keys {
		k.noteTimes(n, now)
		if k.record.Reported = k.usage.Val(); trustsGlance && k.record.Reported < smallKey {
			r.small = append(r.small, k)
		} else {
			r.others = append(r.others, k)
		}
	}
	return nil
}

func weigh(_ context.Context, k *key) (work int64) { return k.record.Reported }

// visitStrings takes the strings among small keys with one MGET, which costs a
// server far less than compressing each for a DUMP, and passes over other types.
func (r *reader) visitStrings(ctx context.Context, keys []*key) error {
	if r.singly || len(keys) == 0 {
		return nil
	}
	args := append(make([]any, 0, 1+len(keys)), "mget")
	for _, k := range keys {
		args = append(args, &k.name)
	}
	reply := redis.NewSliceCmd(ctx, args...)
	if err := r.link.send(ctx, reply); err != nil {
		return err
	}
	if r.singly = len(reply.Val()) != len(keys); r.singly {
		return nil
	}
	found := keys[:0]
	for i, k := range keys {
		if value, isString := reply.Val()[i].(string); isString {
			k.whole = append(k.whole[:0], value...)
			k.record.Value, k.record.String = &k.whole, keyspace.TextOf(k.whole)
			found = append(found, k)
		}
	}
	return r.visit(ctx, found)
}

func (r *reader) askDump(_ context.Context, k *key) (work int64) {
	r.queue(k.dump)
	k.contents = k.dump
	return k.record.Reported
}

func (r *reader) askKind(_ context.Context, k *key) (work int64) {
	r.queue(k.typ, k.encoding)
	return 0
}

// lengthCommands are for the types that can be read in pieces. Others are only measured.
var lengthCommands = [keyspace.NumTypes]string{
	keyspace.String: "strlen", keyspace.List: "llen", keyspace.Set: "scard", keyspace.ZSet: "zcard",
	keyspace.Hash: "hlen", keyspace.Stream: "xlen", keyspace.Array: "arcount",
}

func (r *reader) askSize(ctx context.Context, k *key) (work int64) {
	record := &k.record
	if command := lengthCommands[record.Type]; command != "" && r.node.readsValues() {
		k.length = redis.NewIntCmd(ctx, command, k.name)
		r.queue(k.length)
	} else if record.Encoding == keyspace.Int && r.node.sharesIntegers {
		k.owners = redis.NewIntCmd(ctx, "object", "refcount", k.name)
		r.queue(k.owners)
	}
	if record.Reported < smallKey {
		return 0
	}
	// A string is measured again too, as it may have replaced another value.
	k.thorough = redis.NewIntCmd(ctx, "memory", "usage", k.name, "samples", thoroughSamples)
	r.queue(k.thorough)
	return record.Reported
}

func (r *reader) noteSize(k *key) {
	if k.thorough != nil {
		k.record.Reported = k.thorough.Val()
	}
	if k.owners != nil && k.owners.Val() > 1 {
		k.record.String = keyspace.IntText(0) // as good as any other shared integer
	}
}

func (r *reader) askContents(ctx context.Context, k *key) (work int64) {
	record := &k.record
	switch {
	case k.length == nil:
		return 0
	case record.Type == keyspace.String:
		text := newText(ctx, r.link, k)
		record.Value, k.contents = text, text.head
		work = min(k.length.Val(), prefetchedHead)
	case r.dumps && (record.Encoding.Compact() || k.measuredExactly() && record.Reported <= largestDump):
		const guessedElement = 64
		k.contents = k.dump
		work = max(record.Reported, k.length.Val()*guessedElement)
	default:
		pages := newPages(ctx, r.node, r.link, k)
		record.Value, k.contents = pages, pages.reply
		work = pages.firstWork()
	}
	r.queue(k.contents)
	return work
}

func (r *reader) visit(_ context.Context, keys []*key) error {
	if len(keys) == 0 {
		return nil
	}
	return r.visitors.lend(func(visitor keyspace.Visitor) error {
		for _, k := range keys {
			if !r.complete(k) {
				r.changed = append(r.changed, k.name)
				continue
			}
			if err := visitor.Visit(&k.record); err != nil {
				return err
			}
			if r.counted != nil {
				r.counted.add(r.db, k.name)
			}
			k.details = details{gone: true} // frees the contents
			k.dump.SetVal("")
		}
		if progress := r.node.options.Progress; progress != nil {
			progress.Add(int64(len(keys)))
		}
		return nil
	})
}

// complete finishes a key's record, and reports whether its replies made sense.
func (r *reader) complete(k *key) bool {
	record := &k.record
	r.name = append(r.name[:0], k.name...)
	record.Name = r.name
	switch {
	case k.contents == k.dump:
		typ, encoding := record.Type, record.Encoding
		payload, _ := k.dump.Bytes()
		if r.decoder.Decode(payload, record) != nil || k.length != nil && record.Type != typ {
			return false
		}
		// A payload does not tell a short quicklist from a bare listpack.
		if record.Type == keyspace.List && encoding == keyspace.Listpack {
			record.Encoding = encoding
		}
		if record.Type == keyspace.Module {
			record.Value = nil // the module's own figure is the better one
		}
	case k.contents == nil:
	case record.Type == keyspace.String:
		record.String = record.Value.(*text).describe()
	case k.length.Val() == 0 && record.Type != keyspace.Stream:
		return false
	}
	// Keys that share an integer share its clock, too.
	const sharedIntegers = 10000
	if r.node.sharesIntegers && record.String.IsInt && uint64(record.String.Int) < sharedIntegers {
		record.HasIdle, record.Idle, record.HasFreq, record.Freq = false, 0, false, 0
	}
	return true
}
