package rdbparse

import "github.com/rdbcost/rdbcost/keyspace"

// maxAuxBytes is more than any aux field that matters here needs.
const maxAuxBytes = 64

// aux reads a named field. Those before the first key describe the server.
func (r *Reader) aux() {
	d := &r.parser
	if r.started {
		d.skipStrings(2, 0)
		return
	}
	name := d.appendString(nil, maxAuxBytes)
	value := d.appendString(nil, maxAuxBytes)
	number, _ := keyspace.ParseInt(value)
	switch o := &r.origin; string(name) {
	case "redis-ver":
		if o.Product == "" {
			o.Product, o.Version = keyspace.Redis, keyspace.Escape(value)
		}
	case "valkey-ver":
		o.Product, o.Version = keyspace.Valkey, keyspace.Escape(value)
	case "df-ver":
		o.Product, o.Version = keyspace.Dragonfly, keyspace.Escape(value)
	case "mvcc-tstamp":
		o.Product = keyspace.KeyDB
	case "shard-id", "shard-count":
		d.fail(ErrDragonfly)
	case "redis-bits":
		if number == 32 || number == 64 {
			o.Bits = int(number)
		}
	case "ctime":
		if number > 0 && number < maxTime {
			o.Time = number
		}
	case "used-mem":
		o.UsedMemory = max(0, number)
	case "repl-id":
		o.ReplicationID = keyspace.Escape(value)
	case "slot-info", "cluster-asm-task":
		o.Cluster = true
	case "aof-preamble":
		r.isAOF = number != 0
	case "aof-base":
		if r.isAOF = number != 0; r.isAOF {
			o.Notes = []string{"This is the base file of an append-only folder: it lacks every write since the last rewrite."}
		}
	}
}

// maxTime is the start of the year 10000, which no date format holds.
const maxTime = 253402300800
