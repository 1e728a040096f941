package rdbparse_test

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	. "github.com/rdbcost/rdbcost/internal/rdbtest" //nolint:revive,staticcheck // the bytes read best unqualified
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

const (
	redis6, redis7, redis8 = "REDIS0009", "REDIS0012", "REDIS0014"
	redis810, redis812     = "REDIS0015", "REDIS0017"
	valkey                 = "VALKEY081"

	// moduleID is "ReJSON-RL", version 3.
	moduleID    = "\x81\x45\xe2\x52\x38\xdf\x91\x2c\x03"
	moduleItems = "\x01\x05" + "\x02\x40\x64" + "\x03four" + "\x04eight..." + "\x05\x03abc" + "\x00"
)

var (
	template = "\xf2" + Lengths(7, 2) + Strings("name", "age")
	// streamNodes is one node: 5-0 with the node's field, 5-1 deleted, 6-0 with its own.
	streamNodes = Lengths(1) + Strings(ID(5, 0), Listpack(
		"2", "1", "1", "f", "0",
		"2", "0", "0", "one", "4",
		"3", "0", "1", "two", "4",
		"0", "1", "0", "1", "other", "three", "6"))
)

// layouts are the values that no server at hand writes, with what they hold.
var layouts = []struct{ name, magic, bytes, want string }{
	{"linked list", redis6, Key(1, "k", Lengths(3), Strings("a"), "\xc0\xff", Compressed(strings.Repeat("z", 99))),
		"list linkedlist [a/1 -1/2 zzzzzzzz/99]"},
	{"text scores", redis6, Key(3, "k", Lengths(5), Strings("a", "1.5", "b", "-3e2", "c"), "\xfe", Strings("d"), "\xff", Strings("e"), "\xfd"),
		"zset skiplist [a/1 1.5 b/1 -300 c/1 +Inf d/1 -Inf e/1 NaN]"},
	{"zipmap", redis6, Key(9, "k", Strings("\x02"+"\x01f\x02\x03hi..."+"\x01g\xfe"+Little(300, 4)+"\x00"+strings.Repeat("v", 300)+"\xff")),
		"hash zipmap [f/1 hi/2 0 g/1 vvvvvvvv/300 0]"},
	{"zipmap with no count", redis6, Key(9, "k", Strings("\xfe\x01f\x01\x00v\xff")), "hash zipmap [f/1 v/1 0]"},
	{"list ziplist", redis6, Key(10, "k", Strings(Ziplist("0", "12", "-128", "300", "-70000", "16777216", "4294967296", strings.Repeat("y", 17000), "z"))),
		"list ziplist [0/1 12/2 -128/4 300/3 -70000/6 16777216/8 42949672/10 yyyyyyyy/17000 z/1]"},
	{"empty list node", redis7, Key(18, "k", Lengths(2, 2), Strings(Listpack()), Lengths(2), Strings(Listpack("a"))), "list quicklist [a/1]"},
	{"plain list node", redis7, Key(18, "k", Lengths(2, 1), Compressed(strings.Repeat("p", 5000)), Lengths(1), Strings("q")),
		"list quicklist [pppppppp/5000 q/1]"},
	{"listpack with no count", redis7, Key(20, "k", Strings(Little(12, 4)+"\xff\xff"+"\x81a\x02\x07\x01\xff")), "set listpack [a/1 7/1]"},
	{"empty set", redis7, Key(2, "k", Lengths(0)), "set hashtable []"},
	{"wide lengths", redis7, Key(2, "k", "\x81\x00\x00\x00\x00\x00\x00\x00\x01", "\x80\x00\x00\x00\x01a"), "set hashtable [a/1]"},
	{"stream", redis6, Key(15, "k", streamNodes, Lengths(2, 6, 0, 0)), "stream stream [f=one/4 other=three/10]"},
	{"module", redis6, Key(7, "k", moduleID, moduleItems), "ReJSON-RL raw [] 31 opaque bytes"},
	{"7.4 candidate's table", redis7, Key(22, "k", Lengths(2, 5000), Strings("f", "v"), Lengths(0), Strings("g", "w")),
		"hash hashtable [f/1 v/1 5000 g/1 w/1 0]"},
	{"7.4 candidate's listpack", redis7, Key(23, "k", Strings(Listpack("f", "v", "5000", "g", "w", "0"))),
		"hash listpackex [f/1 v/1 5000 g/1 w/1 0]"},
	{"template listpack", redis810, template + Key(30, "k", Strings(Listpack("7", "ann", "41"))),
		"hash template-listpack [name/4 ann/3 0 age/3 41/2 0]"},
	{"template array", redis810, template + Key(32, "k", Lengths(7), Strings("ann", "41")),
		"hash template-array [name/4 ann/3 0 age/3 41/2 0]"},
	{"early limiter", redis810, Key(33, "k", Lengths(1<<50)), "gcra raw [] 8 opaque bytes"},
	{"bitmap", redis812, Key(33, "k", Lengths(4096), Strings("roaring")), "bitmap raw [] 7 opaque bytes"},
	{"set listpack with TTLs", redis812, Key(34, "k", Little(5000, 8), Strings(Listpack("a", "5000", "b", "0"))),
		"set listpackex [a/1 b/1] expiries [5000 0]"},
	{"set table with TTLs", redis812, Key(35, "k", Little(5000, 8), Lengths(2, 11), Strings("a"), Lengths(0), Strings("b")),
		"set hashtable [a/1 b/1] expiries [5010 0]"},
	{"limiter", redis812, Key(36, "k", Lengths(1<<50)), "gcra raw [] 8 opaque bytes"},
	{"path hash", valkey, Key(23, "k", Lengths(1), Strings("/a"), Lengths(2), Strings("f", "v", "g", "ww")), "pathhash raw [] 7 opaque bytes"},
	{"a later version", "REDIS0099", Key(2, "k", Lengths(1), Strings("a")), "set hashtable [a/1]"},
}

func outline(k key) string {
	a := answerOf(k)
	text := fmt.Sprint(a.Type, " ", a.Encoding, " ", a.Contents)
	if len(k.Items) == 0 && len(k.Blocks) > 0 {
		text += fmt.Sprintf(" %d opaque bytes", k.Blocks[0].Bytes)
	}
	if k.Type == keyspace.Set && len(k.Items) == 2 && k.Items[0].ExpiresAt != 0 {
		text += fmt.Sprintf(" expiries [%d %d]", k.Items[0].ExpiresAt, k.Items[1].ExpiresAt)
	}
	return text
}

func TestLayouts(t *testing.T) {
	for _, c := range layouts {
		t.Run(c.name, func(t *testing.T) {
			keys := mustRead(t, Dump(c.magic, c.bytes, Key(0, "next", Strings("v")))).keys
			equal(t, len(keys), 2)
			equal(t, outline(keys[0]), c.want)
			equal(t, keys[0].RDBBytes, int64(len(strings.TrimPrefix(c.bytes, template))))
		})
	}
}

func TestBlocks(t *testing.T) {
	pack := Listpack(strings.Repeat("f", 500), "v")
	stored := Compressed(pack)
	keys := mustRead(t, Dump(redis7, Key(16, "h", stored), Key(11, "s", Strings(Intset(4, 1, 2, 3))), Key(15, "x", streamNodes, Lengths(2, 6, 0, 0)))).keys
	equal(t, keys[0].Blocks, []keyspace.Block{{Format: keyspace.Listpack, Bytes: 514, Compressed: int64(len(stored) - 4), Entries: 2, Count: 1}})
	equal(t, keys[1].Blocks, []keyspace.Block{{Format: keyspace.Intset, Bytes: 20, Entries: 3, Count: 3}})
	equal(t, keys[2].Blocks, []keyspace.Block{{Format: keyspace.Listpack, Bytes: 68, Entries: 22, Count: 2, ID: keyspace.StreamID{Millis: 5}}})
}

// opcodes belong to no key, and change none.
var opcodes = []struct{ name, magic, bytes string }{
	{"resize", redis6, "\xfb" + Lengths(1<<62, 1<<62)},
	{"aux", redis6, Aux("lua", strings.Repeat("return 1 ", 50))},
	{"slot info", redis7, "\xf4" + Lengths(16383, 5, 1)},
	{"function", redis7, "\xf5" + Compressed("#!lua name=x"+strings.Repeat(" ", 99))},
	{"function of a 7.0 candidate", redis7, "\xf6" + Strings("f", "LUA") + Lengths(1) + Strings("about", "code")},
	{"the same with no description", redis7, "\xf6" + Strings("f", "LUA") + Lengths(0) + Strings("code")},
	{"module aux", redis6, "\xf7" + moduleID + Lengths(2, 1) + moduleItems},
	{"slot import", valkey, "\xf3" + Strings(strings.Repeat("j", 40)) + Lengths(2, 0, 10, 100, 16383)},
	{"Redis Enterprise", redis7, "\x6b" + Lengths(1000) + "\x79" + Lengths(7)},
}

func TestOpcodesBetweenKeys(t *testing.T) {
	a, b := Key(0, "a", Strings("1")), Key(2, "b", Lengths(1), Strings("m"))
	for _, c := range opcodes {
		t.Run(c.name, func(t *testing.T) {
			equal(t, mustRead(t, Dump(c.magic, c.bytes, a, c.bytes, b, c.bytes)).keys, mustRead(t, Dump(c.magic, a, b)).keys)
		})
	}
}

func TestOpcodesOfAKey(t *testing.T) {
	for prefix, want := range map[string]keyspace.Record{
		"\xfc" + Little(math.MaxInt64, 8):                   {HasExpiry: true, ExpiresAt: math.MaxInt64},
		"\xfc" + Little(0, 8):                               {HasExpiry: true},
		"\xfc" + Little(-1, 8):                              {},
		"\xfd" + Little(1700000000, 4):                      {HasExpiry: true, ExpiresAt: 1700000000000},
		"\xf8" + Lengths(86400):                             {HasIdle: true, Idle: 86400},
		"\xfc" + Little(9, 8) + "\xf9\xff":                  {HasExpiry: true, ExpiresAt: 9, HasFreq: true, Freq: 255},
		"\xf3\x02meta" + moduleItems + "more" + moduleItems: {},
		"\xf1": {},
	} {
		plain := Key(0, "k", Strings("v"))
		keys := mustRead(t, Dump(redis812, prefix, plain, plain)).keys
		equal(t, keys[1].Record, keyspace.Record{Name: []byte("k"), String: keyspace.Text{Len: 1}, RDBBytes: 5})
		want.Name, want.String.Len, want.RDBBytes = []byte("k"), 1, int64(len(prefix)+5)
		equal(t, keys[0].Record, want)
	}
}

func TestVersionsBeforeTheChecksum(t *testing.T) {
	for version := 1; version < 5; version++ {
		dump := mustRead(t, fmt.Appendf(nil, "REDIS%04d\xfe\x02%s\xff", version, Key(0, "k", Strings("v"))))
		equal(t, dump.keys[0].DB, 2)
		equal(t, dump.origin, keyspace.Origin{Magic: fmt.Sprintf("REDIS%04d", version)})
	}
}

func TestOrigin(t *testing.T) {
	for _, c := range []struct {
		magic, start string
		want         keyspace.Origin
	}{
		{"REDIS0011", Aux("valkey-ver", "8.0.1") + Aux("redis-ver", "7.2.4"), keyspace.Origin{Product: keyspace.Valkey, Version: "8.0.1"}},
		{valkey, Aux("slot-info", "15495,1,1,0"), keyspace.Origin{Product: keyspace.Valkey, Cluster: true}},
		{redis7, "\xf4" + Lengths(1, 1, 0), keyspace.Origin{Cluster: true}},
		{redis6, Aux("redis-ver", "6.3.4") + Aux("mvcc-tstamp", "1"), keyspace.Origin{Product: keyspace.KeyDB, Version: "6.3.4"}},
		{redis6, Aux("redis-ver", "6.2.11") + Aux("df-ver", "df-v1.30"), keyspace.Origin{Product: keyspace.Dragonfly, Version: "df-v1.30"}},
		{redis6, Aux("redis-ver", "7\x1b[2J") + Aux("redis-bits", "32"), keyspace.Origin{Product: keyspace.Redis, Version: `7\x1b[2J`, Bits: 32}},
		{redis6, Aux("ctime", "999999999999999") + Aux("used-mem", "-5") + Aux("redis-bits", "7"), keyspace.Origin{}},
	} {
		c.want.Magic = c.magic
		equal(t, mustRead(t, []byte(c.magic+c.start+Key(0, "k", Strings("v"))+End)).origin, c.want)
	}
}

func TestScoresAreThoseOfStrconv(t *testing.T) {
	random := seeded()
	var entries []string
	for range 5000 {
		score := float64(random.Int64N(1<<random.IntN(60))) / math.Pow10(random.IntN(16))
		entries = append(entries, "m", strconv.FormatFloat(score, 'f', random.IntN(17), 64))
	}
	items := mustRead(t, Dump(redis7, Key(17, "z", Strings(Listpack(entries...))))).keys[0].Items
	for i := range len(entries) / 2 {
		equal(t, items[i].Score, must(strconv.ParseFloat(entries[2*i+1], 64)))
	}
}

func TestPayloads(t *testing.T) {
	var decoder rdbparse.PayloadDecoder
	var record keyspace.Record
	check(t, decoder.Decode(Payload(14, "\xf3\x01meta"+moduleItems+"\x00"+Strings("hello")), &record))
	equal(t, must(keep(&record)).Head, "hello")

	for want, payload := range map[string][]byte{
		"more bytes follow":         Payload(11, "\x00\x01ab"),
		"unknown type or opcode 99": Payload(11, "\x63\x00"),
		"ends early":                Payload(11, "\x02"+Lengths(1<<30)),
	} {
		wantDamage(t, decoder.Decode(payload, &record), want)
	}
	for _, a := range recordedAnswers("redis-8.8") {
		for at := range a.Payload {
			changed := bytes.Clone(a.Payload)
			changed[at]++
			wantDamage(t, decoder.Decode(changed, &record), "wrong checksum")
			if err := decoder.Decode(a.Payload[:at], &record); err == nil {
				t.Fatalf("%s decodes when cut to %d bytes", a.Name, at)
			}
		}
	}
}
