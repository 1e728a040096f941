package findings_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/keyspace"
)

const (
	now  = 1_800_000_000
	hour = 3600
	day  = 24 * hour
)

// shard is a source of made-up keys, which it deals out to the visitors in turn.
type shard struct {
	origin keyspace.Origin
	keys   []keyspace.Record
}

func shardOf(groups ...[]keyspace.Record) shard {
	return shard{keyspace.Origin{Label: "a.rdb", Product: keyspace.Redis, Version: "7.2.0", Time: now}, slices.Concat(groups...)}
}

// informed gives the shard INFO fields, written as name:value.
func (s shard) informed(fields string) shard {
	s.origin.Info = map[string]string{}
	for field := range strings.FieldsSeq(fields) {
		name, value, _ := strings.Cut(field, ":")
		s.origin.Info[name] = value
	}
	return s
}

func (s shard) Origin() keyspace.Origin { return s.origin }
func (s shard) Close() error            { return nil }

func (s shard) Read(_ context.Context, visitors []keyspace.Visitor) error {
	for i, record := range s.keys {
		if err := visitors[i%len(visitors)].Visit(&record); err != nil {
			return err
		}
	}
	return nil
}

// value is a string's text, or a collection's elements and pending entries.
type value struct {
	text     string
	elements []keyspace.Element
	pending  []keyspace.StreamID
}

func (v value) Head(limit int) ([]byte, error) { return []byte(v.text[:min(limit, len(v.text))]), nil }

func (v value) Walk(sink keyspace.Sink) error {
	sink.Begin(int64(len(v.elements)))
	if v.pending == nil {
		sink.Elements(v.elements)
		return nil
	}
	sink.Group([]byte("workers"))
	sink.Pending(v.pending)
	return nil
}

type trait func(i int, r *keyspace.Record)

// keys returns n short strings, unless the traits say otherwise. A * in the
// pattern stands for each key's number.
func keys(n int, pattern string, traits ...trait) []keyspace.Record {
	records := make([]keyspace.Record, n)
	for i := range records {
		records[i].Name = []byte(strings.Replace(pattern, "*", fmt.Sprint(i), 1))
		for _, apply := range append([]trait{text("some value")}, traits...) {
			apply(i, &records[i])
		}
	}
	return records
}

func text(s string) trait {
	return func(_ int, r *keyspace.Record) { r.String, r.Value = keyspace.TextOf([]byte(s)), value{text: s} }
}

func sized(length int) trait { return text(strings.Repeat("x", length)) }

// collection has n members of a length, or n integers if that is 0.
func collection(typ keyspace.Type, encoding keyspace.Encoding, n int, length int64) trait {
	elements := make([]keyspace.Element, n)
	for i := range elements {
		if elements[i].Member = (keyspace.Text{Len: length}); length == 0 {
			elements[i].Member = keyspace.IntText(int64(i))
		}
	}
	return func(_ int, r *keyspace.Record) {
		r.Type, r.Encoding, r.Value = typ, encoding, value{elements: elements}
	}
}

func table(n int, length int64) trait {
	return collection(keyspace.Hash, keyspace.Hashtable, n, length)
}
func packed(n int) trait { return collection(keyspace.Hash, keyspace.Listpack, n, 8) }

func stream(pending int) trait {
	ids := make([]keyspace.StreamID, pending)
	for i := range ids {
		ids[i].Millis = uint64(i + 1)
	}
	return func(_ int, r *keyspace.Record) {
		r.Type, r.Encoding, r.Value = keyspace.Stream, keyspace.StreamTree, value{pending: ids}
	}
}

// ttl spreads expiries evenly over a span of seconds.
func ttl(from, span int64) trait {
	const stride = 1_000_003
	return func(i int, r *keyspace.Record) {
		r.HasExpiry, r.ExpiresAt = true, (now+from+int64(i)*stride%span)*1000+int64(i%1000)
	}
}

func counter(n uint8) trait {
	return func(_ int, r *keyspace.Record) { r.HasFreq, r.Freq = true, n }
}

func idle(seconds int64) trait {
	return func(_ int, r *keyspace.Record) { r.HasIdle, r.Idle = true, seconds }
}

func scan(t testing.TB, settings analyzer.Settings, sources ...keyspace.Source) *analyzer.State {
	t.Helper()
	var openers []analyzer.Opener
	for _, source := range sources {
		openers = append(openers, func() (keyspace.Source, error) { return source, nil })
	}
	state, err := analyzer.Scan(t.Context(), openers, analyzer.ScanOptions{Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func summary(t testing.TB, state *analyzer.State) *analyzer.Result {
	t.Helper()
	result, err := analyzer.Summarize(state, analyzer.View{Top: 3})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func resultOf(t testing.TB, sources ...keyspace.Source) *analyzer.Result {
	t.Helper()
	return summary(t, scan(t, analyzer.Settings{}, sources...))
}

// verdicts lists findings as "warning big-string, info hot-key".
func verdicts(all []findings.Finding) string {
	var texts []string
	for _, f := range all {
		texts = append(texts, string(f.Severity)+" "+f.ID)
	}
	return strings.Join(texts, ", ")
}
