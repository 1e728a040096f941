package livescan

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/keyspace"
)

// A page starts small, since nothing is known of its elements, and grows
// towards the work that the pacer allows.
const (
	firstPage   = 8
	pageGrowth  = 4
	largestPage = 512
)

// pages is the keyspace.Value of a collection that may be too large to fetch at once.
type pages struct {
	ctx  context.Context
	node *node
	link *link
	key  *key

	// reply is the current page, of about size elements.
	reply redis.Cmder
	size  int64
	// cursor is where the next page of a table or an array starts.
	cursor uint64
	stream streamPacker

	sink     keyspace.Sink
	previews func(member, value []byte)
	batch    []keyspace.Element
	sizes    spread
}

func newPages(ctx context.Context, n *node, l *link, k *key) *pages {
	p := &pages{ctx: ctx, node: n, link: l, key: k}
	p.ask(firstPage)
	return p
}

// firstWork guesses the bytes of the first page.
func (p *pages) firstWork() int64 {
	const guessedElement = 1 << 10
	return p.size * max(p.unreadMean(), guessedElement)
}

// unreadMean is what MEMORY USAGE leaves for each element to come, or 0.
func (p *pages) unreadMean() int64 {
	return max(p.key.record.Reported-p.sizes.sum, 0) / max(p.key.length.Val()-p.sizes.count, 1)
}

// ask prepares the next page, of at most the given number of elements.
func (p *pages) ask(most int64) {
	p.size = max(min(most, largestPage, p.link.pacer.work/(p.unreadMean()+1)), 1)
	name, first := p.key.name, p.sizes.count
	switch p.key.record.Type {
	case keyspace.Hash:
		p.reply = redis.NewScanCmd(p.ctx, nil, "hscan", name, p.cursor, "count", p.size)
	case keyspace.Set:
		p.reply = redis.NewScanCmd(p.ctx, nil, "sscan", name, p.cursor, "count", p.size)
	case keyspace.ZSet:
		p.reply = redis.NewStringSliceCmd(p.ctx, "zrange", name, first, first+p.size-1, "withscores")
	case keyspace.List:
		p.reply = redis.NewStringSliceCmd(p.ctx, "lrange", name, first, first+p.size-1)
	case keyspace.Array:
		p.reply = redis.NewSliceCmd(p.ctx, "arscan", name, p.cursor, uint64(math.MaxUint64-1), "limit", p.size)
	default:
		p.reply = redis.NewSliceCmd(p.ctx, "xrange", name, formatID(p.stream.next), "+", "count", p.size)
	}
}

// Head implements keyspace.Value.
func (p *pages) Head(int) ([]byte, error) { return nil, nil }

// Walk implements keyspace.Value. It also settles the record's Reported.
func (p *pages) Walk(sink keyspace.Sink) error {
	declared, typ := p.key.length.Val(), p.key.record.Type
	if typ == keyspace.List || typ == keyspace.Stream {
		declared = 0 // these declare their nodes
	}
	if typ == keyspace.Stream {
		if err := p.findThinning(); err != nil {
			return err
		}
	}
	p.sink, p.previews = sink, sink.Begin(declared).Previews
	for {
		before := p.sizes
		more, err := p.take()
		if err == nil && more {
			mean := (p.sizes.sum - before.sum) / max(p.sizes.count-before.count, 1)
			p.ask(min(p.size*pageGrowth, p.link.pacer.work/(mean+1)))
			more, err = p.link.fetch(p.ctx, p.reply)
		}
		if err != nil {
			return err
		}
		if !more {
			break
		}
	}
	p.key.record.Reported = p.trustedReport()
	if typ == keyspace.Stream {
		p.endNode()
		return p.groups()
	}
	return nil
}

// take hands the current page to the sink.
func (p *pages) take() (more bool, err error) {
	var taken int
	switch reply := p.reply.(type) {
	case *redis.ScanCmd:
		var texts []string
		texts, p.cursor = reply.Val()
		return p.cursor != 0, p.takeTexts(texts)
	case *redis.StringSliceCmd:
		taken, err = len(reply.Val()), p.takeTexts(reply.Val())
	case *redis.SliceCmd:
		if taken = len(reply.Val()); p.key.record.Type == keyspace.Array {
			p.takeSlots(reply.Val())
		} else {
			p.takeEntries(reply.Val())
		}
	}
	// Stopping at the length first seen ends the walk of a key that keeps growing.
	return taken > 0 && p.sizes.count < p.key.length.Val(), err
}

func (p *pages) takeTexts(texts []string) error {
	typ := p.key.record.Type
	if typ == keyspace.List || typ == keyspace.Set {
		for _, member := range texts {
			p.add(keyspace.Element{Member: textOf(member)}, member, "")
		}
		texts = nil
	}
	for i := 0; i+1 < len(texts); i += 2 {
		member, value := texts[i], texts[i+1]
		if typ == keyspace.Hash {
			p.add(keyspace.Element{Member: textOf(member), Value: textOf(value)}, member, value)
		} else {
			score, _ := strconv.ParseFloat(value, 64)
			p.add(keyspace.Element{Member: textOf(member), Score: score}, member, "")
		}
	}
	if typ == keyspace.Hash && p.node.fieldTTLs && len(p.batch) > 0 {
		if err := p.addExpiries(texts); err != nil {
			return err
		}
	}
	p.flush()
	return nil
}

// addExpiries fills in when the fields of the batch expire.
func (p *pages) addExpiries(pairs []string) error {
	args := []any{"hpexpiretime", p.key.name, "fields", len(p.batch)}
	for i := range p.batch {
		args = append(args, pairs[2*i])
	}
	reply := redis.NewIntSliceCmd(p.ctx, args...)
	ok, err := p.link.fetch(p.ctx, reply)
	if ok && len(reply.Val()) == len(p.batch) {
		for i, expiry := range reply.Val() {
			p.batch[i].ExpiresAt = max(expiry, 0)
		}
	}
	return err
}

// takeSlots reads an array's { <index> <value> }.
func (p *pages) takeSlots(slots []any) {
	for _, slot := range slots {
		index, value := fmt.Sprint(item[any](slot, 0)), item[string](slot, 1)
		position, _ := strconv.ParseUint(index, 10, 64)
		e := keyspace.Element{Member: keyspace.Text{Int: int64(position)}, Value: textOf(value)}
		// The server holds a number as a double only where that prints the same.
		if double, err := strconv.ParseFloat(value, 64); err == nil && !e.Value.IsInt && strconv.FormatFloat(double, 'f', -1, 64) == value {
			e.Value, e.Score = keyspace.Text{}, double
		}
		p.add(e, index, value)
		p.cursor = position + 1
	}
	p.flush()
}

// item returns one part of an array reply, or the zero value if it is not there.
func item[T any](reply any, index int) (part T) {
	if parts, _ := reply.([]any); index < len(parts) {
		part, _ = parts[index].(T)
	}
	return part
}

func textOf(s string) keyspace.Text {
	if len(s) > keyspace.MaxIntLen {
		return keyspace.Text{Len: int64(len(s))}
	}
	return keyspace.TextOf([]byte(s))
}

func (p *pages) add(e keyspace.Element, member, value string) {
	p.sizes.add(e.Size())
	p.preview(member, value)
	p.batch = append(p.batch, e)
}

func (p *pages) preview(member, value string) {
	if p.previews != nil {
		p.previews([]byte(member[:min(len(member), keyspace.PreviewBytes)]), []byte(value[:min(len(value), keyspace.PreviewBytes)]))
	}
}

func (p *pages) flush() {
	if len(p.batch) > 0 {
		p.sink.Elements(p.batch)
	}
	p.batch = p.batch[:0]
}

// trustedReport is as much of MEMORY USAGE as is surely there, or 0. The cost
// model takes whatever exceeds the elements for slack.
func (p *pages) trustedReport() int64 {
	record := &p.key.record
	switch {
	case p.sizes.count < p.key.length.Val()*99/100: // it shrank after it was measured
		return 0
	case record.Reported == p.key.usage.Val(): // the number of samples made no difference
		return record.Reported
	case record.Type == keyspace.Stream && p.stream.nodes > thoroughSamples:
		return 0
	case record.Type == keyspace.List, record.Type == keyspace.Stream, record.Type == keyspace.Array:
		return record.Reported // their samples are whole nodes, which are much alike
	}
	return max(record.Reported-p.sizes.samplingError(record.Type == keyspace.ZSet), 0)
}
