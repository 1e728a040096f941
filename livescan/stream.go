package livescan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// streamPacker rebuilds the nodes that XADD would make of a stream's entries,
// which no command shows. A node is a listpack of
//
//	<live> <deleted> <fields> { <field> } 0
//	{ <flags> <ms> <seq> ( { <value> } or <fields> { <field> <value> } ) <entries used> }
//
// where ids are relative to the first, and an entry with the first one's fields
// holds only its values.
type streamPacker struct {
	next  keyspace.StreamID // where the next page starts
	nodes int64
	// thinned is the real number of nodes if XDEL has left gaps in them, and else 0.
	thinned int64
	node    keyspace.Block
	fields  []string
	entries []streamEntry
}

type streamEntry struct {
	size         int64
	field, value string // the first ones
}

func (s *streamPacker) append(texts ...keyspace.Text) {
	for _, text := range texts {
		s.node.Bytes += costmodel.ListpackEntrySize(text)
		s.node.Entries++
	}
}

func (s *streamPacker) start(id keyspace.StreamID, fields []string) {
	s.nodes++
	s.node, s.fields = keyspace.Block{Format: keyspace.Listpack, Bytes: costmodel.ListpackOverhead, ID: id}, fields
	zero := keyspace.IntText(0)
	s.append(zero, zero, keyspace.IntText(int64(len(fields))), zero)
	for _, field := range fields {
		s.append(textOf(field))
	}
}

func (s *streamPacker) add(id keyspace.StreamID, fields, values []string) {
	before := s.node.Entries
	s.append(keyspace.IntText(0), keyspace.IntText(int64(id.Millis-s.node.ID.Millis)), keyspace.IntText(int64(id.Seq-s.node.ID.Seq)))
	if !slices.Equal(fields, s.fields) {
		s.append(keyspace.IntText(int64(len(fields))))
		values = slices.Concat(fields, values)
	}
	for _, value := range values {
		s.append(textOf(value))
	}
	s.append(keyspace.IntText(s.node.Entries - before))
	s.node.Count++
	s.node.Bytes += costmodel.ListpackEntrySize(keyspace.IntText(s.node.Count)) - costmodel.ListpackEntrySize(keyspace.IntText(s.node.Count-1))
}

// findThinning has a stream with gaps spread over as many nodes as it really has.
func (p *pages) findThinning() error {
	reply := redis.NewSliceCmd(p.ctx, "xinfo", "stream", p.key.name)
	_, err := p.link.fetch(p.ctx, reply)
	deleted := parseID(property[string](reply.Val(), "max-deleted-entry-id"))
	first := parseID(property[string](reply.Val(), "recorded-first-entry-id"))
	if cmp.Or(cmp.Compare(deleted.Millis, first.Millis), cmp.Compare(deleted.Seq, first.Seq)) > 0 {
		p.stream.thinned = property[int64](reply.Val(), "radix-tree-keys")
	}
	return err
}

// property looks in a reply of { <name> <value> }.
func property[T any](reply any, name string) (value T) {
	parts, _ := reply.([]any)
	for i := 0; i+1 < len(parts); i += 2 {
		if parts[i] == name {
			value, _ = parts[i+1].(T)
		}
	}
	return value
}

// takeEntries reads { <id> { <field> <value> } }.
func (p *pages) takeEntries(entries []any) {
	s := &p.stream
	mostBytes, mostEntries := p.node.streamNodeLimits()
	for _, entry := range entries {
		id, texts := parseID(item[string](entry, 0)), item[[]any](entry, 1)
		fields, values := make([]string, len(texts)/2), make([]string, len(texts)/2)
		var size int64
		for i := range fields {
			fields[i], values[i] = item[string](texts, 2*i), item[string](texts, 2*i+1)
			size += int64(len(fields[i]) + len(values[i]))
		}
		hasItsShare := p.sizes.count*s.thinned >= s.nodes*p.key.length.Val()
		if s.node.Bytes+size >= mostBytes || s.node.Count >= mostEntries || hasItsShare {
			p.endNode()
		}
		if s.node.Count == 0 {
			s.start(id, fields)
		}
		s.add(id, fields, values)
		s.entries = append(s.entries, streamEntry{size, item[string](texts, 0), item[string](texts, 1)})
		s.next = after(id)
		// An entry of many short fields is more work than its bytes say.
		const textWork = 32
		p.sizes.add(size + textWork*int64(len(texts)))
	}
}

func (n *node) streamNodeLimits() (bytes, entries int64) {
	const largestListpack = 1 << 30
	limit := func(setting, usual string) int64 {
		return cmp.Or(number(cmp.Or(n.config[setting], usual)), largestListpack)
	}
	return limit("stream-node-max-bytes", "4096"), limit("stream-node-max-entries", "100")
}

func (p *pages) endNode() {
	s := &p.stream
	if s.node.Count > 0 && p.sink.Block(s.node) {
		for _, entry := range s.entries {
			p.preview(entry.field, entry.value)
			p.batch = append(p.batch, keyspace.Element{Member: keyspace.Text{Len: entry.size}})
		}
		p.flush()
	}
	s.node, s.entries = keyspace.Block{}, s.entries[:0]
}

// groups hands over the consumer groups, which the server lists in name order.
func (p *pages) groups() error {
	return p.eachListed([]any{"xinfo", "groups", p.key.name}, func(group string, pending int64) error {
		p.sink.Group([]byte(group))
		if err := p.pending(group, pending); err != nil {
			return err
		}
		return p.eachListed([]any{"xinfo", "consumers", p.key.name, group}, func(consumer string, pending int64) error {
			p.sink.Consumer([]byte(consumer))
			return p.pending(group, pending, consumer)
		})
	})
}

// eachListed goes through the groups or consumers that an XINFO lists.
func (p *pages) eachListed(command []any, take func(name string, pending int64) error) error {
	reply := redis.NewSliceCmd(p.ctx, command...)
	if ok, err := p.link.fetch(p.ctx, reply); !ok {
		return err
	}
	for _, listed := range reply.Val() {
		if err := take(property[string](listed, "name"), property[int64](listed, "pending")); err != nil {
			return err
		}
	}
	return nil
}

// pending hands over the pending ids of a group, or of one consumer in it.
func (p *pages) pending(group string, count int64, consumer ...any) error {
	var ids []keyspace.StreamID
	for next := (keyspace.StreamID{}); count > 0; count -= int64(len(ids)) {
		reply := redis.NewSliceCmd(p.ctx, append([]any{"xpending", p.key.name, group, formatID(next), "+", largestPage}, consumer...)...)
		if ok, err := p.link.fetch(p.ctx, reply); !ok || len(reply.Val()) == 0 {
			return err
		}
		ids = ids[:0]
		for _, entry := range reply.Val() {
			ids = append(ids, parseID(item[string](entry, 0)))
		}
		next = after(ids[len(ids)-1])
		p.sink.Pending(ids)
	}
	return nil
}

func parseID(text string) (id keyspace.StreamID) {
	millis, seq, _ := strings.Cut(text, "-")
	id.Millis, _ = strconv.ParseUint(millis, 10, 64)
	id.Seq, _ = strconv.ParseUint(seq, 10, 64)
	return id
}

func formatID(id keyspace.StreamID) string { return fmt.Sprintf("%d-%d", id.Millis, id.Seq) }

// after is the least id above id. Servers before 6.2 have no exclusive ranges.
func after(id keyspace.StreamID) keyspace.StreamID {
	if id.Seq++; id.Seq == 0 {
		id.Millis++
	}
	return id
}
