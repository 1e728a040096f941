package savings_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/analyzer/savings"
	"github.com/rdbcost/rdbcost/keyspace"
)

// application holds a data set on a real server, and follows recipes as its
// owner would: from their JSON alone.
type application struct {
	t      *testing.T
	client redis.UniversalClient
	keys   []key
	// moved says where a key's data is to be found now, and gone that it is not.
	moved map[string]reader
	gone  map[string]bool
	// settings are the server's arguments from now on.
	settings []string
}

// reader queues the reads of one key, and returns what makes items of the replies.
type reader func(p redis.Pipeliner) (items func() []string)

var ctx = context.Background()

// each sends some commands for each key.
func (a *application) each(keys []key, queue func(p redis.Pipeliner, k key)) {
	a.t.Helper()
	for batch := range slices.Chunk(keys, 2000) {
		_, err := a.client.Pipelined(ctx, func(p redis.Pipeliner) error {
			for _, k := range batch {
				queue(p, k)
			}
			return nil
		})
		check(a.t, err)
	}
}

func (a *application) write() {
	var lastToExpire time.Time
	a.each(a.keys, func(p redis.Pipeliner, k key) {
		write(p, k)
		if k.ttl < 0 {
			lastToExpire = time.Now()
		}
	})
	for _, k := range a.keys {
		if k.idle > 0 {
			check(a.t, a.client.Do(ctx, "RESTORE", k.name, 0, a.client.Dump(ctx, k.name).Val(), "REPLACE", "IDLETIME", k.idle).Err())
		}
	}
	if !lastToExpire.IsZero() {
		time.Sleep(1100 * time.Millisecond) // a dump's time is in whole seconds
	}
}

func write(p redis.Pipeliner, k key) {
	switch k.typ {
	case keyspace.Hash:
		p.HSet(ctx, k.name, k.items)
	case keyspace.Set:
		p.SAdd(ctx, k.name, k.items)
	case keyspace.List:
		p.RPush(ctx, k.name, k.items)
	case keyspace.ZSet:
		p.ZAdd(ctx, k.name, series(len(k.items), func(i int) redis.Z { return redis.Z{Score: float64(i), Member: k.items[i]} })...)
	default:
		p.Set(ctx, k.name, k.items[0], 0)
	}
	if k.shrunk {
		p.HSet(ctx, k.name, k.items[0], strings.Repeat("x", 100))
		p.HSet(ctx, k.name, k.items[:2])
	}
	if k.ttl != 0 {
		p.PExpire(ctx, k.name, max(time.Duration(k.ttl)*time.Second, 20*time.Millisecond))
	}
}

func readKey(name string, typ keyspace.Type) reader {
	return func(p redis.Pipeliner) func() []string {
		switch typ {
		case keyspace.Hash:
			return readHashes(p, name)
		case keyspace.Set:
			return p.SMembers(ctx, name).Val
		case keyspace.List:
			return p.LRange(ctx, name, 0, -1).Val
		case keyspace.ZSet:
			return p.ZRange(ctx, name, 0, -1).Val
		}
		return one(p.Get(ctx, name))
	}
}

func one(reply *redis.StringCmd) func() []string {
	return func() []string { return []string{reply.Val()} }
}

func readHashes(p redis.Pipeliner, names ...string) func() []string {
	replies := series(len(names), func(i int) *redis.MapStringStringCmd { return p.HGetAll(ctx, names[i]) })
	return func() (items []string) {
		for _, reply := range replies {
			for field, value := range reply.Val() {
				items = append(items, field, value)
			}
		}
		return items
	}
}

// canonical puts the items of an unordered type in order.
func canonical(typ keyspace.Type, items []string) []string {
	switch typ {
	case keyspace.Hash:
		items = series(len(items)/2, func(i int) string { return items[2*i] + "=" + items[2*i+1] })
	case keyspace.Set:
	default:
		return items
	}
	return slices.Sorted(slices.Values(items))
}

// verify reads every key back from wherever it is now.
func (a *application) verify() {
	a.t.Helper()
	kept := slices.DeleteFunc(slices.Clone(a.keys), func(k key) bool { return a.gone[k.name] })
	var replies []func() []string
	a.each(kept, func(p redis.Pipeliner, k key) {
		read := a.moved[k.name]
		if read == nil {
			read = readKey(k.name, k.typ)
		}
		replies = append(replies, read(p))
	})
	for i, k := range kept {
		if got := replies[i](); !slices.Equal(canonical(k.typ, got), canonical(k.typ, k.items)) {
			a.t.Fatalf("%s now holds %.80q", k.name, got)
		}
	}
}

func (a *application) follow(s savings.Saving) {
	r := s.Recipe
	keys := a.matching(s.Family)
	switch s.Kind {
	case savings.HashPacking:
		keys = slices.DeleteFunc(keys, func(k key) bool { return k.typ != keyspace.String || r.SkipsExpiring && k.ttl != 0 })
		a.each(keys, func(p redis.Pipeliner, k key) {
			bucket, field := locate(r, idOf(r, k.name))
			a.intoField(p, k, r.BucketPrefix+bucket, field)
		})
	case savings.EntityHash:
		for i, family := range s.Families {
			a.each(a.matching(family), func(p redis.Pipeliner, k key) {
				a.intoField(p, k, r.KeyPrefix+idOf(r, strings.TrimSuffix(k.name, r.Fields[i])), r.Fields[i])
			})
		}
	case savings.SplitHash:
		a.each(keys, func(p redis.Pipeliner, k key) { a.split(p, k, r) })
	case savings.RaiseLimit, savings.CompressLists:
		for _, setting := range r.Settings {
			check(a.t, a.client.ConfigSet(ctx, setting.Name, fmt.Sprint(setting.Value)).Err())
			a.settings = append(a.settings, "--"+setting.Name, fmt.Sprint(setting.Value))
		}
	case savings.ShorterNames:
		a.each(keys, func(p redis.Pipeliner, k key) {
			name := r.KeyPrefix + idOf(r, k.name)
			p.Rename(ctx, k.name, name)
			a.moved[k.name] = readKey(name, k.typ)
		})
	case savings.CompressValues:
		a.compress(keys, r)
	case savings.SortedSetToList:
		a.each(keys, func(p redis.Pipeliner, k key) {
			p.Del(ctx, k.name)
			p.RPush(ctx, k.name, k.items)
			a.moved[k.name] = readKey(k.name, keyspace.List)
		})
	case savings.DropExpired:
		a.dropExpired(s)
	case savings.DropIdle:
		a.dropIdle(keys, r)
	}
}

func (a *application) matching(family string) []key {
	glob := keyspace.CompileGlob(family)
	return slices.DeleteFunc(slices.Clone(a.keys), func(k key) bool { return !glob.Match([]byte(k.name)) })
}

func idOf(r savings.Recipe, name string) string {
	return name[len(keyspace.Unescape(r.IDPrefix)) : len(name)-len(keyspace.Unescape(r.IDSuffix))]
}

func locate(r savings.Recipe, id string) (bucket, field string) {
	if r.Scheme == savings.Div {
		n := must(strconv.ParseInt(id, 10, 64))
		return fmt.Sprint(n / r.FieldsPerHash), fmt.Sprint(n % r.FieldsPerHash)
	}
	return fmt.Sprint(int64(crc32.ChecksumIEEE([]byte(id))) % r.Buckets), id
}

func (a *application) intoField(p redis.Pipeliner, k key, hash, field string) {
	p.HSet(ctx, hash, field, k.items[0])
	if k.ttl != 0 {
		p.HExpire(ctx, hash, time.Duration(k.ttl)*time.Second, field)
	}
	p.Del(ctx, k.name)
	a.moved[k.name] = func(p redis.Pipeliner) func() []string { return one(p.HGet(ctx, hash, field)) }
}

func (a *application) split(p redis.Pipeliner, k key, r savings.Recipe) {
	if r.IDPrefix+r.IDSuffix != "" {
		r.BucketPrefix += idOf(r, k.name) + ":"
	}
	if r.Buckets == 0 {
		r.Buckets = (int64(len(k.items)/2) + r.FieldsPerHash - 1) / r.FieldsPerHash
	}
	buckets := map[string][]string{}
	for pair := range slices.Chunk(k.items, 2) {
		bucket, _ := locate(r, pair[0])
		buckets[r.BucketPrefix+bucket] = append(buckets[r.BucketPrefix+bucket], pair...)
	}
	for name, items := range buckets {
		p.HSet(ctx, name, items)
	}
	p.Del(ctx, k.name)
	a.moved[k.name] = func(p redis.Pipeliner) func() []string { return readHashes(p, slices.Collect(maps.Keys(buckets))...) }
}

func (a *application) compress(keys []key, r savings.Recipe) {
	encode, decode := snappy.Encode, snappy.Decode
	if r.Codec == savings.Zstd {
		encoder, decoder := must(zstd.NewWriter(nil)), must(zstd.NewReader(nil))
		encode = func(_, value []byte) []byte { return encoder.EncodeAll(value, nil) }
		decode = func(_, value []byte) ([]byte, error) { return decoder.DecodeAll(value, nil) }
	}
	a.each(keys, func(p redis.Pipeliner, k key) {
		if value := k.items[0]; int64(len(value)) >= r.MinBytes {
			p.Set(ctx, k.name, encode(nil, []byte(value)), redis.KeepTTL)
			a.moved[k.name] = func(p redis.Pipeliner) func() []string {
				reply := p.Get(ctx, k.name)
				return func() []string { return []string{string(must(decode(nil, must(reply.Bytes()))))} }
			}
		}
	})
}

func (a *application) dropExpired(s savings.Saving) {
	before := a.client.DBSize(ctx).Val()
	for _, cursor := a.client.Scan(ctx, 0, "", 1000).Val(); cursor != 0; {
		_, cursor = a.client.Scan(ctx, cursor, "", 1000).Val()
	}
	if freed := before - a.client.DBSize(ctx).Val(); freed != s.Keys {
		a.t.Errorf("SCAN freed %d keys, not %d", freed, s.Keys)
	}
	for _, k := range a.keys {
		a.gone[k.name] = k.ttl < 0
	}
}

func (a *application) dropIdle(keys []key, r savings.Recipe) {
	idle := map[string]*redis.DurationCmd{}
	a.each(keys, func(p redis.Pipeliner, k key) { idle[k.name] = p.ObjectIdleTime(ctx, k.name) })
	a.each(keys, func(p redis.Pipeliner, k key) {
		if idle[k.name].Val() >= time.Duration(r.IdleSeconds)*time.Second {
			p.Del(ctx, k.name)
			a.gone[k.name] = k.idle > 0
		}
	})
}
