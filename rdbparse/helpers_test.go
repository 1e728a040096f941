package rdbparse_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"testing"

	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("\n got %.2000s\nwant %.2000s", fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

// shape is a sink that asks for everything and keeps it.
type shape struct {
	Declared int64
	Blocks   []keyspace.Block
	Items    []keyspace.Element
	Previews [][2]string
	// Events are a stream's groups, consumers, pending ids and producers.
	Events []string
}

func (s *shape) Begin(count int64) keyspace.Wants {
	s.Declared = count
	return keyspace.Wants{Previews: func(member, value []byte) {
		s.Previews = append(s.Previews, [2]string{string(member), string(value)})
	}}
}

func (s *shape) Block(block keyspace.Block) bool {
	s.Blocks = append(s.Blocks, block)
	return true
}

func (s *shape) Elements(batch []keyspace.Element) { s.Items = append(s.Items, batch...) }
func (s *shape) Group(name []byte)                 { s.Events = append(s.Events, "group "+string(name)) }
func (s *shape) Consumer(name []byte)              { s.Events = append(s.Events, "consumer "+string(name)) }
func (s *shape) Producer(name []byte)              { s.Events = append(s.Events, "producer "+string(name)) }

func (s *shape) Pending(ids []keyspace.StreamID) {
	for _, id := range ids {
		s.Events = append(s.Events, fmt.Sprintf("%d-%d", id.Millis, id.Seq))
	}
}

// key is all that a record gives.
type key struct {
	keyspace.Record
	shape
	Head string
}

func keep(record *keyspace.Record) (key, error) {
	var k key
	head, err := record.Value.Head(keyspace.MaxHead)
	k.Head = string(head)
	if err == nil {
		err = record.Value.Walk(&k.shape)
	}
	k.Record = *record
	k.Name, k.Value = bytes.Clone(record.Name), nil
	return k, err
}

type contents struct {
	origin keyspace.Origin
	keys   []key
}

// pull reads a dump through Next.
func pull(src io.Reader) (contents, error) {
	var dump contents
	r, err := rdbparse.NewReader(src)
	if err != nil {
		return dump, err
	}
	defer r.Close()
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			dump.origin = r.Origin()
			return dump, nil
		} else if err != nil {
			return dump, err
		}
		k, err := keep(record)
		if err != nil {
			return dump, err
		}
		dump.keys = append(dump.keys, k)
	}
}

func mustRead(t testing.TB, data []byte) contents {
	t.Helper()
	dump, err := pull(bytes.NewReader(data))
	check(t, err)
	return dump
}

// collector is a Flusher that puts keys back in order.
type collector struct {
	run []key
	all *[]key
}

func (c *collector) Visit(record *keyspace.Record) error {
	k, err := keep(record)
	if err == nil {
		c.run = append(c.run, k)
	}
	return err
}

func (c *collector) Flush() error {
	*c.all, c.run = append(*c.all, c.run...), nil
	return nil
}

// visit reads a dump through Read.
func visit(src io.Reader, workers int) (contents, error) {
	var dump contents
	r, err := rdbparse.NewReader(src)
	if err != nil {
		return dump, err
	}
	defer r.Close()
	visitors := make([]keyspace.Visitor, workers)
	for i := range visitors {
		visitors[i] = &collector{all: &dump.keys}
	}
	if err = r.Read(context.Background(), visitors); err == nil {
		dump.origin = r.Origin()
	}
	return dump, err
}
