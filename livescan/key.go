package livescan

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/keyspace"
)

// key gathers the replies about one name. It is reused, and its commands point
// to its name, so that asking about a key allocates nothing.
type key struct {
	name               string
	expiry, age, usage *redis.IntCmd
	typ, encoding      *redis.StringCmd
	dump               *redis.StringCmd
	whole              wholeText
	details
}

// details are what is learnt of a key beyond those replies.
type details struct {
	gone     bool
	record   keyspace.Record
	length   *redis.IntCmd // of the string or collection
	thorough *redis.IntCmd // MEMORY USAGE with more samples
	owners   *redis.IntCmd // of an integer's object
	// contents is the reply that the record's Value starts from, if not dump.
	contents redis.Cmder
}

func (n *node) newKey(ctx context.Context) *key {
	k := new(key)
	expiry, age := "pttl", "idletime"
	if n.expireTime {
		expiry = "pexpiretime"
	}
	if n.lfu {
		age = "freq"
	}
	k.expiry = redis.NewIntCmd(ctx, expiry, &k.name)
	k.age = redis.NewIntCmd(ctx, "object", age, &k.name)
	k.usage = redis.NewIntCmd(ctx, "memory", "usage", &k.name, "samples", quickSamples)
	k.typ = redis.NewStringCmd(ctx, "type", &k.name)
	k.encoding = redis.NewStringCmd(ctx, "object", "encoding", &k.name)
	k.dump = redis.NewStringCmd(ctx, "dump", &k.name)
	return k
}

// noteTimes puts the replies about expiry and age into the record. now is the
// server's time in Unix milliseconds.
func (k *key) noteTimes(n *node, now int64) {
	const noKey, noExpiry = -2, -1
	r := &k.record
	switch expiry := k.expiry.Val(); {
	case expiry == noKey:
		k.gone = true
	case expiry == noExpiry:
	case n.expireTime:
		r.HasExpiry, r.ExpiresAt = true, expiry
	default:
		r.HasExpiry, r.ExpiresAt = true, max(now+expiry, expiry) // the sum may overflow
	}
	switch {
	case k.age.Err() != nil: // the policy has changed, or the key has gone
	case n.lfu:
		r.HasFreq, r.Freq = true, uint8(k.age.Val())
	default:
		r.HasIdle, r.Idle = true, k.age.Val()
	}
}

// noteKind puts the replies about type and encoding into the record.
func (k *key) noteKind() {
	r, typ := &k.record, k.typ.Val()
	k.gone = k.gone || typ == "none"
	if r.Type.UnmarshalText([]byte(typ)) != nil {
		r.Type, r.Module = keyspace.Module, keyspace.Escape([]byte(typ))
	}
	if r.Encoding.UnmarshalText([]byte(k.encoding.Val())) != nil {
		r.Encoding = keyspace.Hashtable // the nearest to whatever a newer server has
	}
}

// measuredExactly reports whether MEMORY USAGE looked at every element.
func (k *key) measuredExactly() bool {
	return k.record.Reported > 0 && k.length.Val() <= thoroughSamples
}
