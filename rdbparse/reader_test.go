package rdbparse_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	. "github.com/rdbcost/rdbcost/internal/rdbtest" //nolint:revive,staticcheck // the bytes read best unqualified
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// ragged returns reads of random sizes.
type ragged struct {
	io.Reader
	random *rand.Rand
}

func (r ragged) Read(p []byte) (int, error) {
	return r.Reader.Read(p[:min(len(p), 1+r.random.IntN(1<<r.random.IntN(18)))])
}

// manyBatches is a dump of a few megabytes, with the keys of a real server all over it.
var manyBatches = sync.OnceValue(func() []byte {
	random, answers := seeded(), recordedAnswers("redis-8.8")
	var parts []string
	for i := range 1500 {
		payload := answers[random.IntN(len(answers))].Payload
		parts = append(parts, "\xfe"+Lengths(uint64(i/100)), "\xfc"+Little(int64(i), 8), "\xf9\x05",
			Key(payload[0], strconv.Itoa(i), string(payload[1:len(payload)-10])),
			Key(0, "filler", Strings(strings.Repeat("f", random.IntN(1<<random.IntN(15))))))
	}
	return Dump(redis8, parts...)
})

func TestAnyReadSizeAndAnyNumberOfVisitors(t *testing.T) {
	releases, _ := sweep()
	for _, release := range releases {
		data := readFile(t, "testdata/"+release+".rdb")
		equal(t, must(pull(iotest.OneByteReader(bytes.NewReader(data)))), mustRead(t, data))
		equal(t, must(pull(iotest.DataErrReader(bytes.NewReader(data)))), mustRead(t, data))
	}
	data, random := manyBatches(), seeded()
	want := mustRead(t, data)
	equal(t, len(want.keys), 3000)
	for _, workers := range []int{1, 2, 3, 16} {
		equal(t, must(visit(ragged{bytes.NewReader(data), random}, workers)), want)
	}
	equal(t, must(visit(ragged{bytes.NewReader(compress("lz4", data)), random}, 3)), want)
}

func TestAnyNumberOfVisitorsStopAtTheSameDamage(t *testing.T) {
	data, random := manyBatches(), seeded()
	body := string(data[len(redis8) : len(data)-len(End)])
	for _, data := range [][]byte{
		data[:random.IntN(len(data))],
		// Framing passes over this block, so later batches are under way when a visitor finds the fault.
		Dump(redis8, body, Key(17, "z", Strings(Listpack("m", "x"))), body),
	} {
		want, wantErr := pull(bytes.NewReader(data))
		wantDamage(t, wantErr, "")
		for _, workers := range []int{1, 2, 8} {
			got, err := visit(ragged{bytes.NewReader(data), random}, workers)
			equal(t, err, wantErr)
			equal(t, got, want)
		}
	}
}

// Whatever is beyond 8 MiB fits in no batch, and takes another path.
func TestOversizedItems(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 200 MB")
	}
	t.Parallel()
	large, small := strings.Repeat("x", 9<<20), Key(0, "small", Strings("v"))
	uncounted := Listpack(strings.Fields(strings.Repeat(strings.Repeat("y", 130)+" ", 70000))...)
	items := []string{
		"\xfc" + Little(77, 8) + Key(0, "string", Strings(large)),
		Key(4, "table", Lengths(2), Strings("f", large, "g", "w")),
		Key(16, "listpack", Strings(Listpack("f", large, "g", "w"))),
		Key(16, "compressed", Compressed(Listpack("f", large, "g", "w"))),
		Key(20, "uncounted", Strings(uncounted)),
		"\xf3\x01meta\x05" + Strings(large) + "\x00" + small,
		Key(7, "module", moduleID, "\x05", Strings(large), "\x00"),
	}
	data := Dump(redis8, small, "\xf5"+Strings(large), strings.Join(items, small), small)
	want := mustRead(t, data)
	equal(t, len(want.keys), 2*len(items)+1)
	for i, item := range items {
		equal(t, want.keys[2*i+1].RDBBytes, int64(len(item)))
		equal(t, want.keys[2*i+2], want.keys[0])
	}
	first := want.keys[1]
	equal(t, []int64{first.String.Len, first.ExpiresAt, int64(len(first.Head))}, []int64{9 << 20, 77, keyspace.MaxHead})
	for _, hash := range []int{3, 5, 7} {
		equal(t, answerOf(want.keys[hash]).Contents, []string{"f/1 xxxxxxxx/9437184 0", "g/1 w/1 0"})
	}
	equal(t, len(want.keys[9].Items), 70000)
	equal(t, outline(want.keys[13]), "ReJSON-RL raw [] 9437184 opaque bytes")
	equal(t, must(visit(ragged{bytes.NewReader(data), seeded()}, 3)), want)

	keys := 0
	check(t, read(t.Context(), bytes.NewReader(data), func(*keyspace.Record) error { keys++; return nil }))
	equal(t, keys, len(want.keys))

	for before, size := range map[int]int{1: 18 << 20, 3: 27 << 20} {
		dump, err := visit(bytes.NewReader(data[:size]), 2)
		equal(t, wantDamage(t, err, "ends early").Key, string(want.keys[before].Name))
		equal(t, dump.keys, want.keys[:before])
	}
}

func read(ctx context.Context, src io.Reader, visit keyspace.VisitorFunc) error {
	r, err := rdbparse.NewReader(src)
	if err != nil {
		return err
	}
	defer r.Close()
	return r.Read(ctx, []keyspace.Visitor{visit})
}

func TestReadStopsEarly(t *testing.T) {
	for _, data := range [][]byte{manyBatches(), compress("lz4", manyBatches())} {
		refusal := errors.New("enough")
		equal(t, read(t.Context(), bytes.NewReader(data), func(*keyspace.Record) error { return refusal }), refusal)

		ctx, cancel := context.WithCancel(t.Context())
		keys := 0
		equal(t, read(ctx, bytes.NewReader(data), func(*keyspace.Record) error { keys++; cancel(); return nil }), context.Canceled)
		if keys > 1500 {
			t.Errorf("%d keys came after the cancellation", keys)
		}
	}
}

func TestNothingIsReadTwice(t *testing.T) {
	r := must(rdbparse.NewReader(bytes.NewReader(Dump(redis7, Key(2, "k", Lengths(1), Strings("m"))))))
	record := must(r.Next())
	check(t, record.Value.Walk(new(shape)))
	if record.Value.Walk(new(shape)) == nil || r.Read(t.Context(), []keyspace.Visitor{new(tally)}) == nil {
		t.Error("a second pass was accepted")
	}
	for range 2 {
		_, err := r.Next()
		equal(t, err, io.EOF)
	}
}

func TestNoAllocationForEachKey(t *testing.T) {
	data := manyBatches()
	allocations := testing.AllocsPerRun(1, func() {
		check(t, read(t.Context(), bytes.NewReader(data), (&tally{expand: true}).Visit))
	})
	if allocations > 100 {
		t.Errorf("%v allocations for 3,000 keys", allocations)
	}
}
