package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

const (
	sharedInts    = 10000
	longestEmbstr = 44
	embstrFraming = 4 // an embedded value always has the 3-byte header
	expiryField   = 8
	// longName is the length from which an object keeps room for an expiry, so
	// that setting one need not copy the name.
	longName = 128
)

// key is what the keyspace holds of a record, whatever its value.
type key struct {
	nameLen   int64
	hasExpiry bool
}

// keyed books a key whose value is a pointer in its object.
func (t *tally) keyed(k key) {
	if t.names == nameInObject {
		t.keyObject(k, t.keyObjectSize(k), objectSize, t.reports.keyObject)
		return
	}
	t.entry(k)
	t.add("redisObject", Object, 1, objectSize, requested)
}

// entry books the dictEntries and the name, on releases that keep them apart
// from the object:
//
//	dictEntry[key, value, next] -> sds name     Redis up to 8.0
//	dictEntry[value, next, 1, sds name]         Valkey 8.0
func (t *tally) entry(k key) {
	switch {
	case t.names == nameInEntry:
		name := t.sdsSize(k.nameLen)
		t.add("dictEntry with the name", Entry, 1, t.nameRequest(k), rounded)
		t.move(Entry, Name, k.nameLen)
		t.move(Entry, Headers, name-k.nameLen)
	case t.config.cluster && t.keyspace.slotLinks > 0:
		t.add("dictEntry with slot links", Entry, 1, dictEntry+t.keyspace.slotLinks, charge(dictEntry+t.reports.slotLinks))
		t.sds("name", Name, 1, k.nameLen)
	default:
		t.add("dictEntry", Entry, 1, dictEntry, requested)
		t.sds("name", Name, 1, k.nameLen)
	}
	if k.hasExpiry {
		t.add("TTL entry", Expiry, 1, dictEntry, omitted)
	}
}

// nameRequest is the size of the allocation that holds the name, with no value in it.
func (p *profile) nameRequest(k key) int64 {
	switch p.names {
	case nameInObject:
		return p.keyObjectSize(k)
	case nameInEntry:
		return 2*pointer + 1 + p.sdsSize(k.nameLen)
	}
	return p.sdsSize(k.nameLen)
}

// keyObjectSize is the request for an object that holds its name:
//
//	[redisObject 16][expiry 8, if any][1][sds name][sds value, if embedded]
func (p *profile) keyObjectSize(k key) int64 {
	size := objectSize + 1 + p.inlineSize(k.nameLen)
	if k.hasExpiry || k.nameLen >= longName {
		size += expiryField
	}
	return size
}

// objectCharge is where MEMORY USAGE starts its sum for a key's value.
func (s *Server) objectCharge(k key) int64 {
	if s.names == nameInObject {
		return s.alloc.size(s.keyObjectSize(k))
	}
	return objectSize
}

// keyObject books such an object. What is not accounted for here is in Headers.
func (t *tally) keyObject(k key, request, object int64, c charge) {
	t.add("key object", Headers, 1, request, c)
	t.move(Headers, Object, object)
	t.move(Headers, Name, k.nameLen)
	if k.hasExpiry {
		t.move(Headers, Expiry, expiryField)
	}
}

// stringKey books a whole string key.
func (t *tally) stringKey(k key, value *keyspace.Text) keyspace.Encoding {
	switch {
	case value.IsInt && t.shares(value):
		t.entry(k)
		t.overcharge("a shared integer's object", objectSize)
		return keyspace.Int
	case value.IsInt:
		t.keyed(k)
		t.move(Object, Payload, pointer)
		return keyspace.Int
	case t.names == nameInObject:
		if request := t.embeddedSize(k, value.Len); request > 0 {
			t.keyObject(k, request, t.embed.objectSize(), rounded)
			t.move(Headers, Payload, value.Len)
			return keyspace.Embstr
		}
	case value.Len <= longestEmbstr:
		t.entry(k)
		t.embstr(value.Len)
		return keyspace.Embstr
	}
	t.keyed(k)
	t.sds("value", Payload, 1, value.Len)
	return keyspace.Raw
}

// tracks reports whether a dump shows that its server evicted by use, where no
// setting says so. Only an LRU or LFU policy saves idle times or frequencies, and
// it is taken to come with a maxmemory.
func (s *Server) tracks(r *keyspace.Record) bool {
	return (r.HasIdle || r.HasFreq) && r.RDBBytes > 0 && !s.spec.Loaded && s.config.policy == defaultPolicy
}

func (s *Server) shares(value *keyspace.Text) bool {
	return s.sharesInts && value.IsInt && uint64(value.Int) < sharedInts
}

// embstr books [redisObject 16][header 3][text][0].
func (t *tally) embstr(length int64) {
	c := rounded
	if t.reports.embstrGuess {
		c = charge(objectSize + length + 2)
	}
	t.add("redisObject with the value", Object, 1, objectSize+embstrFraming+length, c)
	t.move(Object, Headers, embstrFraming)
	t.move(Object, Payload, length)
}

func (r *embedRule) objectSize() int64 {
	if r.reusesPointer {
		return objectSize - pointer
	}
	return objectSize
}

// embeddedSize is the request for a key object that holds its string too, or 0
// if the string does not fit.
func (s *Server) embeddedSize(k key, length int64) int64 {
	head := s.embed.objectSize() + 1 + s.inlineSize(k.nameLen)
	tested := head + embstrFraming + length
	if s.embed.guessesName {
		tested -= s.inlineSize(k.nameLen) - (1 + k.nameLen + 1)
	}
	if tested > s.embed.limit {
		return 0
	}
	// The object is never smaller than its struct, so a tiny text is padded.
	request := head + max(embstrFraming+length, objectSize-s.embed.objectSize())
	if !k.hasExpiry {
		return request
	}
	// An expiry that fits in the spare bytes of the size class moves nothing.
	overLimit := s.embed.countsTTL && tested+expiryField > s.embed.limit
	if overLimit && request+expiryField > s.alloc.size(request) {
		return 0
	}
	return request + expiryField
}
