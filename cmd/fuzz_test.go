package cmd

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/internal/rdbtest"
)

var (
	fuzzedWriters = []string{
		"REDIS0009" + rdbtest.Aux("redis-ver", "6.2.6"),
		"REDIS0011" + rdbtest.Aux("redis-ver", "7.2.11"),
		"REDIS0012" + rdbtest.Aux("redis-ver", "7.4.7") + "\xf4\x00\x00\x00",
		"REDIS0014" + rdbtest.Aux("redis-ver", "8.8.0"),
		"REDIS0017" + "\xf2\x00\x02" + rdbtest.Strings("a", "b"),
		"VALKEY080" + rdbtest.Aux("valkey-ver", "9.1.0"),
	}
	fuzzedPricings = []string{
		"", "--target redis-6.2", "--target redis-7.4 --allocator libc", "--target redis-8.8 --set cluster-enabled=yes",
		"--target valkey-9.1 --set list-compress-depth=1", "--target redis-7.2 --set hash-max-listpack-entries=0 --set list-max-listpack-size=1",
	}
)

// survives runs scan and explain on some keys, and reports whether they are
// sound. What can be read has to be priced, add up and load again once saved.
func survives(t *testing.T, choice uint8, keys string) bool {
	dump := fuzzedWriters[int(choice)%len(fuzzedWriters)] + rdbtest.Aux("ctime", "1700000000") + "\xfe\x00" + keys + rdbtest.End
	pricing := strings.Fields(fuzzedPricings[int(choice)/len(fuzzedWriters)%len(fuzzedPricings)])
	var saved, stderr bytes.Buffer
	var code int
	if size := bytesAllocated(func() {
		code = Run(t.Context(), append([]string{"scan", "-", "--format", "json"}, pricing...), strings.NewReader(dump), &saved, &stderr)
	}); size > 48<<20+2000*uint64(len(dump)) {
		t.Fatalf("%d bytes of input took %d of memory", len(dump), size)
	}
	if code != 0 {
		wantPhrase(t, stderr.String(), "standard input: at byte")
		return false
	}
	var result scanned
	must(t, json.Unmarshal(saved.Bytes(), &result))
	rest := result.Total.Bytes
	for _, family := range result.Families {
		if rest -= family.Bytes; family.Bytes < 0 || family.Bytes > 1<<20*int64(len(dump)) {
			t.Fatalf("%d bytes of input give %+v", len(dump), family)
		}
	}
	if rest != 0 {
		t.Fatalf("the families do not add up: %+v", result)
	}
	_, err := analyzer.Load(bytes.NewReader(saved.Bytes()))
	must(t, err)
	runOn(t, &saved, 0, "scan", "-", "--tree")
	// This looks deeper, so it may find damage, or no such key.
	Run(t.Context(), append([]string{"explain", "-", "k"}, pricing...), strings.NewReader(dump), io.Discard, io.Discard)
	return true
}

// FuzzScan drives records through the cost model, the analyses and the reports.
func FuzzScan(f *testing.F) {
	recorded, err := os.ReadFile("../rdbparse/testdata/redis-8.8.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	const asRedis88 = 3
	choice := asRedis88
	for line := range bytes.Lines(recorded) {
		var key struct{ Payload []byte }
		if err := json.Unmarshal(line, &key); err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(choice), rdbtest.Key(key.Payload[0], "k", string(key.Payload[1:len(key.Payload)-10])))
		if choice += len(fuzzedWriters); testing.Short() {
			break
		}
	}
	f.Fuzz(func(t *testing.T, choice uint8, keys string) { survives(t, choice, keys) })
}

// oddity writes keys that are well framed, but that no server would write.
// Changing bytes at random seldom gets so far.
type oddity struct{ *rand.Rand }

func pickOne[T any](o oddity, options ...T) T { return options[o.IntN(len(options))] }

func (o oddity) number() uint64 {
	return pickOne(o, 0, 1, 1700000000000+o.Uint64N(1e9), math.MaxInt64, 1<<63, math.MaxUint64, o.Uint64()>>o.IntN(64))
}

func (o oddity) integer() string { return strconv.FormatInt(int64(o.number()), 10) }
func (o oddity) length() string  { return rdbtest.Lengths(o.number()) }
func (o oddity) eight() string   { return rdbtest.Little(int64(o.number()), 8) }
func (o oddity) id() string      { return rdbtest.ID(o.number(), o.number()) }
func (o oddity) stored() string  { return pickOne(o, storePlain, rdbtest.Compressed)(o.text()) }

func storePlain(text string) string { return rdbtest.Strings(text) }

func (o oddity) text() string {
	return pickOne(o, "", "k", "{}:\xff:{", o.integer(), strings.Repeat("x", o.IntN(1<<o.IntN(15))))
}

func (o oddity) count() int { return pickOne(o, 0, 1, 1, 2, 3, o.IntN(1<<o.IntN(11))) }

// times writes a count, and that many rounds of the parts.
func (o oddity) times(count int, parts ...func() string) string {
	return rdbtest.Lengths(uint64(count)) + strings.Join(o.rounds(count, parts...), "")
}

func (oddity) rounds(count int, parts ...func() string) (texts []string) {
	for range count {
		for _, part := range parts {
			texts = append(texts, part())
		}
	}
	return texts
}

func (o oddity) packed(pack func(...string) string, parts ...func() string) string {
	return pickOne(o, storePlain, rdbtest.Compressed)(pack(o.rounds(o.count(), parts...)...))
}

func (o oddity) stream() string {
	node := func() string {
		entries := o.rounds(o.IntN(3), func() string { return "2" }, o.integer, o.integer, o.text, o.integer)
		head := []string{strconv.Itoa(len(entries) / 5), o.integer(), "1", o.text(), "0"}
		return rdbtest.Strings(o.id(), rdbtest.Listpack(append(head, entries...)...))
	}
	consumer := func() string { return o.stored() + o.eight() + o.eight() + o.times(o.count(), o.id) }
	group := func() string {
		return o.stored() + rdbtest.Lengths(0, 0, 0) + o.times(o.count(), o.id, o.eight, o.length) + o.times(o.IntN(4), consumer)
	}
	return o.times(o.count(), node) + strings.Join(o.rounds(8, o.length), "") + o.times(o.IntN(4), group)
}

func (o oddity) key(valkey bool) string {
	n, listpack, ziplist := o.count(), rdbtest.Listpack, rdbtest.Ziplist
	score := func() string { return pickOne(o, "nan", "inf", "-1e308", "5e-324", o.integer()) }
	node := func() string { return pickOne(o, "\x01"+o.stored(), "\x02"+o.packed(listpack, o.text)) }
	values := map[byte]func() string{
		0:  o.stored,
		1:  func() string { return o.times(n, o.stored) },
		2:  func() string { return o.times(n, o.stored) },
		4:  func() string { return o.times(n, o.stored, o.stored) },
		5:  func() string { return o.times(n, o.stored, o.eight) },
		7:  func() string { return rdbtest.Lengths(o.Uint64N(256)<<56) + "\x05" + o.stored() + "\x00" },
		9:  func() string { return rdbtest.Strings(pickOne(o, "\x00\xff", "\x01\x00\x00\x00\xff")) },
		10: func() string { return o.packed(ziplist, o.text) },
		11: func() string { return rdbtest.Strings(rdbtest.Intset(pickOne(o, 2, 4, 8), make([]int64, n)...)) },
		12: func() string { return o.packed(ziplist, o.text, score) },
		13: func() string { return o.packed(ziplist, o.text, o.text) },
		14: func() string { return o.times(n%9, func() string { return o.packed(ziplist, o.text) }) },
		16: func() string { return o.packed(listpack, o.text, o.text) },
		17: func() string { return o.packed(listpack, o.text, score) },
		18: func() string { return o.times(n%9, node) },
		20: func() string { return o.packed(listpack, o.text) },
		21: o.stream,
		22: func() string { return o.times(n, o.stored, o.stored, o.eight) },
	}
	if !valkey {
		values[22] = func() string { return o.times(n, o.length, o.stored, o.stored) }
		values[25] = func() string { return o.eight() + o.packed(listpack, o.text, o.text, o.integer) }
		values[26] = func() string {
			return o.stream() + "\x00\x00" + o.times(n%9, o.stored, func() string { return o.times(o.count(), o.stored, o.length, o.length) }) + "\x00\x00"
		}
		values[28] = func() string {
			slot := func() string {
				return pickOne(o, "\x00"+o.stored(), "\x01"+o.eight(), "\x02"+o.eight(), "\x03"+o.stored())
			}
			return rdbtest.Lengths(uint64(n), 0) + strings.Join(o.rounds(n, o.length, slot), "")
		}
	}
	for {
		if typeByte := byte(o.IntN(29)); values[typeByte] != nil {
			before := pickOne(o, "", "", "\xfc"+o.eight(), "\xf8"+o.length(), "\xf9\xff", "\xfe"+rdbtest.Lengths(o.Uint64N(1<<31)))
			return before + rdbtest.Key(typeByte, pickOne(o, "k", "k:"+o.integer(), o.text()), values[typeByte]())
		}
	}
}

// FuzzOddShapes does the same as FuzzScan with the keys of an oddity.
func FuzzOddShapes(f *testing.F) {
	for seed := range len(fuzzedWriters) * len(fuzzedPricings) {
		if f.Add(uint8(seed), uint64(seed), uint8(40)); testing.Short() {
			break
		}
	}
	f.Fuzz(func(t *testing.T, choice uint8, seed uint64, count uint8) {
		o, valkey := oddity{rand.New(rand.NewPCG(seed, 0))}, strings.HasPrefix(fuzzedWriters[int(choice)%len(fuzzedWriters)], "VALKEY")
		if !survives(t, choice, strings.Join(o.rounds(int(count), func() string { return o.key(valkey) }), "")) {
			t.Error("well-framed keys were refused")
		}
	})
}
