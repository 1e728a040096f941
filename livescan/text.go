package livescan

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/keyspace"
)

// wholeText is the keyspace.Value of a string that has been fetched.
type wholeText []byte

// Walk implements keyspace.Value.
func (*wholeText) Walk(keyspace.Sink) error { return nil }

// Head implements keyspace.Value.
func (t *wholeText) Head(limit int) ([]byte, error) { return (*t)[:min(max(limit, 0), len(*t))], nil }

// prefetchedHead is as much of a string as is fetched before anyone asks.
const prefetchedHead = 4 << 10

// text is the keyspace.Value of a string that may be too long to fetch.
type text struct {
	ctx     context.Context
	link    *link
	key     *key
	head    *redis.StringCmd
	fetched int
}

func newText(ctx context.Context, l *link, k *key) *text {
	t := &text{ctx: ctx, link: l, key: k}
	t.ask(prefetchedHead)
	return t
}

func (t *text) ask(limit int) {
	t.head, t.fetched = redis.NewStringCmd(t.ctx, "getrange", t.key.name, 0, limit-1), limit
}

func (t *text) describe() keyspace.Text {
	head, _ := t.head.Bytes()
	if length := t.key.length.Val(); length != int64(len(head)) {
		return keyspace.Text{Len: length}
	}
	return keyspace.TextOf(head)
}

// Walk implements keyspace.Value.
func (t *text) Walk(keyspace.Sink) error { return nil }

// Head implements keyspace.Value.
func (t *text) Head(limit int) ([]byte, error) {
	limit = min(max(limit, 0), keyspace.MaxHead)
	if limit > t.fetched && t.key.length.Val() > int64(t.fetched) {
		t.ask(limit)
		if ok, err := t.link.fetch(t.ctx, t.head); !ok {
			return nil, err
		}
	}
	head, _ := t.head.Bytes()
	return head[:min(limit, len(head))], nil
}
