package rdbparse

import (
	"errors"
	"math"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Between keys stand opcodes. Some describe the key that follows.
const (
	opEnterpriseA      = 107 // Redis Enterprise: a length
	opEnterpriseB      = 121 // Redis Enterprise: a length
	opNoEvict          = 241 // Redis: nothing
	opTemplate         = 242 // Redis
	opCommand          = 242 // Valkey
	opKeyMetadata      = 243 // Redis: <classes> { 4 bytes, module items }
	opSlotImport       = 243 // Valkey: <job> <ranges> { <first slot> <last slot> }
	opSlotInfo         = 244 // <slot> <keys> <keys with an expiry>
	opFunction         = 245 // <source>
	opFunctionPreview  = 246 // <name> <engine> <has description> [description] <source>
	opModuleAux        = 247 // <module id> module items
	opIdle             = 248 // <seconds>
	opFrequency        = 249 // 1 byte
	opAux              = 250 // <name> <value>
	opResize           = 251 // <keys> <keys with an expiry>
	opExpiryMillis     = 252 // 8 bytes
	opExpirySeconds    = 253 // 4 bytes
	opSelect           = 254 // <database>
	opEnd              = 255
	firstDragonflyCode = 200
	lastDragonflyCode  = 223
)

// errEnd stops the parser at the end of the dump.
var errEnd = errors.New("end of the dump")

// opcode reads what follows op, which is not a type. What describes the next key goes into k.
func (r *Reader) opcode(op byte, k *key) {
	d, start := &r.parser, r.parser.offset()-1
	switch {
	case op == opExpiryMillis:
		const none = -1
		k.expiresAt = int64(d.uint64())
		if k.hasExpiry = k.expiresAt != none; !k.hasExpiry {
			k.expiresAt = 0
		}
	case op == opExpirySeconds:
		k.hasExpiry, k.expiresAt = true, 1000*d.signed(4)
	case op == opIdle:
		k.hasIdle, k.idle = true, int64(min(d.length(), math.MaxInt64))
	case op == opFrequency:
		k.hasFreq, k.freq = true, d.byte()
	case op == opKeyMetadata && !d.grammar.valkey:
		d.keyMetadata()
	case op == opNoEvict && d.grammar.hasTemplates():
	default:
		r.dumpOpcode(op)
		return
	}
	if d.err == nil {
		k.bytes += d.offset() - start
	}
}

func (c *cursor) keyMetadata() {
	for classes := c.count(); classes > 0 && c.err == nil; classes-- {
		c.skip(4)
		c.moduleItems()
	}
}

// dumpOpcode reads an opcode that belongs to no one key.
func (r *Reader) dumpOpcode(op byte) {
	switch d := &r.parser; op {
	case opEnd:
		d.fail(errEnd)
	case opSelect:
		r.selectDatabase()
	case opResize:
		d.skipLengths(2)
	case opAux:
		r.aux()
	case opSlotInfo:
		d.skipLengths(3)
		if !r.started {
			r.origin.Cluster = true
		}
	case opModuleAux:
		d.length()
		d.moduleItems()
	case opFunction:
		d.skipString()
	case opFunctionPreview:
		d.skipStrings(2, 0)
		if d.length() != 0 {
			d.skipString()
		}
		d.skipString()
	case opEnterpriseA, opEnterpriseB:
		d.length()
	default:
		r.dialectOpcode(op)
	}
}

// maxDatabases bounds the databases in use, whatever their numbers.
const maxDatabases = 1 << 16

func (r *Reader) selectDatabase() {
	d := &r.parser
	db := d.length()
	if db > math.MaxInt32 {
		d.failf("there is no database %d", db)
	}
	r.db = int32(db)
	if r.databases[r.db] = struct{}{}; len(r.databases) > maxDatabases {
		d.failf("the databases are beyond the limit of %d", maxDatabases)
	}
}

func (r *Reader) dialectOpcode(op byte) {
	switch d, g := &r.parser, r.parser.grammar; {
	case op == opSlotImport && g.valkey:
		d.skipString()
		d.skipLengths(2 * d.count())
	case op == opCommand && g.valkey:
		d.fail(errors.New("this is a forkless replication stream, whose commands change the keys before them: " +
			"take a dump with BGSAVE"))
	case op == opTemplate && g.hasTemplates():
		if r.started {
			d.fail(errors.New("a hash template comes after the first key"))
		} else {
			d.template()
		}
	case r.origin.Product == keyspace.Dragonfly,
		firstDragonflyCode <= op && op <= lastDragonflyCode && !r.started && g.version == earlyDragonflyVersion:
		d.failAt(d.offset()-1, ErrDragonfly)
	default:
		d.failAt(d.offset()-1, g.unknown(op))
	}
}
