package rdbparse

import (
	"fmt"

	"github.com/rdbcost/rdbcost/keyspace"
)

// layout is what one type byte stands for.
type layout struct {
	typ      keyspace.Type
	encoding keyspace.Encoding
	// walk reads the value, into the decoder's sink if it has one.
	walk func(d *decoder, l *layout)

	// format is how the value or each of its nodes is packed.
	format keyspace.Encoding
	// texts is the number of strings or packed entries in an element, apart from its expiry.
	texts int
	extra extra
	// hasMinExpiry says that the earliest expiry of an element comes first.
	hasMinExpiry bool
	// revision counts the changes to the layout of a quicklist or stream.
	revision int
}

// extra is what an element has beside its texts.
type extra uint8

const (
	noExtra      extra = iota
	textScore          // after the member
	binaryScore        // after the member: eight bytes
	expiryBefore       // a length: 0 for none, else Unix milliseconds or one more than the time past the earliest
	expiryAfter        // eight bytes with -1 for none, or a packed entry with 0 for none
)

const (
	typeString = 0
	numTypes   = 37

	firstChecksumVersion = 5
	// earlyDragonflyVersion is what Dragonfly wrote while it passed for Redis 6.2.
	earlyDragonflyVersion = 9
	firstTemplateVersion  = 15
	firstBitmapVersion    = 16
	firstValkeyVersion    = 80
)

// grammar is the dialect of one dump: Redis and Valkey give some type bytes
// and opcodes different meanings.
type grammar struct {
	valkey  bool
	version int
	layouts [numTypes]layout
	// templates holds the field names that template hashes share. It is
	// complete before the first key.
	templates      map[uint64]template
	templateFields int64
}

func newGrammar(valkey bool, version int) *grammar {
	g := &grammar{valkey: valkey, version: version, templates: map[uint64]template{}}
	g.addShared()
	if valkey {
		g.layouts[22] = tableOf(keyspace.Hash, 2, expiryAfter)
		g.layouts[23] = layout{typ: keyspace.PathHash, walk: (*decoder).pathHash}
	} else {
		g.addRedis()
	}
	return g
}

func (g *grammar) addShared() {
	const list, set, zset, hash = keyspace.List, keyspace.Set, keyspace.ZSet, keyspace.Hash
	g.layouts = [numTypes]layout{
		0:  {typ: keyspace.String, walk: func(d *decoder, _ *layout) { d.skipString() }},
		1:  {typ: list, encoding: keyspace.LinkedList, walk: (*decoder).table, texts: 1},
		2:  tableOf(set, 1, noExtra),
		3:  {typ: zset, encoding: keyspace.Skiplist, walk: (*decoder).table, texts: 1, extra: textScore},
		4:  tableOf(hash, 2, noExtra),
		5:  {typ: zset, encoding: keyspace.Skiplist, walk: (*decoder).table, texts: 1, extra: binaryScore},
		7:  {typ: keyspace.Module, walk: (*decoder).module},
		9:  packedAs(hash, keyspace.Zipmap, 2),
		10: packedAs(list, keyspace.Ziplist, 1),
		11: packedAs(set, keyspace.Intset, 1),
		12: packedAs(zset, keyspace.Ziplist, 2),
		13: packedAs(hash, keyspace.Ziplist, 2),
		14: quicklistOf(keyspace.Ziplist, 1),
		15: streamOf(1),
		16: packedAs(hash, keyspace.Listpack, 2),
		17: packedAs(zset, keyspace.Listpack, 2),
		18: quicklistOf(keyspace.Listpack, 2),
		19: streamOf(2),
		20: packedAs(set, keyspace.Listpack, 1),
		21: streamOf(3),
	}
}

func (g *grammar) addRedis() {
	l := &g.layouts
	l[22] = tableOf(keyspace.Hash, 2, expiryBefore)
	l[23] = expiringListpack(keyspace.Hash, 2)
	l[24] = l[22].withMinExpiry()
	l[25] = l[23].withMinExpiry()
	l[26] = streamOf(4)
	l[27] = streamOf(5)
	l[28] = layout{typ: keyspace.Array, encoding: keyspace.SlicedArray, walk: (*decoder).array}
	if !g.hasTemplates() {
		return // Dragonfly uses the next numbers for types of its own
	}
	l[30] = layout{typ: keyspace.Hash, encoding: keyspace.TemplateListpack, walk: (*decoder).templateListpack}
	l[32] = layout{typ: keyspace.Hash, encoding: keyspace.TemplateArray, walk: (*decoder).templateArray}
	l[33] = layout{typ: keyspace.Bitmap, walk: (*decoder).bitmap}
	l[34] = expiringListpack(keyspace.Set, 1).withMinExpiry()
	l[35] = tableOf(keyspace.Set, 1, expiryBefore).withMinExpiry()
	l[36] = layout{typ: keyspace.Limiter, walk: (*decoder).limiter}
	if g.version < firstBitmapVersion {
		l[33] = l[36]
	}
}

func tableOf(typ keyspace.Type, texts int, extra extra) layout {
	return layout{typ: typ, encoding: keyspace.Hashtable, walk: (*decoder).table, texts: texts, extra: extra}
}

func packedAs(typ keyspace.Type, format keyspace.Encoding, texts int) layout {
	return layout{typ: typ, encoding: format, walk: (*decoder).compact, format: format, texts: texts}
}

func expiringListpack(typ keyspace.Type, texts int) layout {
	l := packedAs(typ, keyspace.Listpack, texts)
	l.encoding, l.extra = keyspace.ListpackEx, expiryAfter
	return l
}

func quicklistOf(format keyspace.Encoding, revision int) layout {
	return layout{
		typ: keyspace.List, encoding: keyspace.Quicklist, walk: (*decoder).quicklist,
		format: format, texts: 1, revision: revision,
	}
}

func streamOf(revision int) layout {
	return layout{typ: keyspace.Stream, encoding: keyspace.StreamTree, walk: (*decoder).stream, revision: revision}
}

func (l layout) withMinExpiry() layout {
	l.hasMinExpiry = true
	return l
}

// hasTemplates reports whether the dump is from Redis 8.10 or later.
func (g *grammar) hasTemplates() bool { return !g.valkey && g.version >= firstTemplateVersion }

// isType reports whether b is a type byte that can be read.
func (g *grammar) isType(b byte) bool { return b < numTypes && g.layouts[b].walk != nil }

// unknown explains a byte that is neither a type nor an opcode.
func (g *grammar) unknown(b byte) error {
	const preReleaseModule = 6
	if b == preReleaseModule {
		return fmt.Errorf("type %d is a module value of a Redis 4.0 release candidate, which only its module can read", b)
	}
	return fmt.Errorf("unknown type or opcode %d in RDB version %d: the data is damaged, or from a newer or modified server",
		b, g.version)
}
