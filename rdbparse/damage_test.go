package rdbparse_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	. "github.com/rdbcost/rdbcost/internal/rdbtest" //nolint:revive,staticcheck // the bytes read best unqualified
	"github.com/rdbcost/rdbcost/rdbparse"
)

func wantDamage(t testing.TB, err error, cause string) rdbparse.FormatError {
	t.Helper()
	damage, ok := errors.AsType[*rdbparse.FormatError](err)
	if !ok || !strings.Contains(err.Error(), cause) || !strings.HasPrefix(err.Error(), fmt.Sprintf("at byte %d", damage.Offset)) {
		t.Fatalf("got %v, want damage with an offset and %q", err, cause)
	}
	return *damage
}

// sweep lists the dumps that are damaged at each offset, and the step between offsets.
func sweep() (releases []string, step int) {
	if testing.Short() {
		return []string{"redis-8.8"}, 41
	}
	return []string{"redis-6.2", "redis-8.8", "valkey-9.1"}, 1
}

func TestEveryCut(t *testing.T) {
	t.Parallel()
	releases, step := sweep()
	for _, release := range releases {
		data := readFile(t, "testdata/"+release+".rdb")
		whole := mustRead(t, data).keys
		for size := 1; size < len(data); size += step {
			dump, err := visit(bytes.NewReader(data[:size]), 1)
			if damage := wantDamage(t, err, "ends early"); !errors.Is(err, rdbparse.ErrTruncated) || damage.Offset != int64(size) {
				t.Fatalf("%s cut to %d: %v", release, size, err)
			}
			equal(t, dump.keys, append([]key(nil), whole[:len(dump.keys)]...))
			if size >= len(data)-9 {
				equal(t, len(dump.keys), len(whole))
			}
		}
	}
}

func TestEveryChangedByte(t *testing.T) {
	t.Parallel()
	releases, step := sweep()
	random := seeded()
	for _, release := range releases {
		data := readFile(t, "testdata/"+release+".rdb")
		for at := 0; at < len(data); at += step {
			changed := bytes.Clone(data)
			changed[at] ^= byte(1 + random.IntN(255))
			_, err := pull(bytes.NewReader(changed))
			if at < len(redis6) && errors.Is(err, rdbparse.ErrNotDump) {
				continue
			}
			if damage := wantDamage(t, err, ": "); damage.Offset > int64(len(data)) {
				t.Fatalf("%s changed at %d: %v", release, at, err)
			}
		}
	}
}

const huge = 1 << 39

// damaged are faults under a right checksum, with their causes.
var damaged = []struct{ magic, bytes, cause string }{
	{redis7, "\x08", "at byte 14: unknown type or opcode 8 in RDB version 12"},
	{redis7, "\xf0", "unknown type or opcode 240"},
	{redis7, "\xf1", "unknown type or opcode 241"},
	{redis7, template, "unknown type or opcode 242"},
	{redis8, Key(30, "k"), "unknown type or opcode 30"},
	{valkey, Key(24, "k"), "unknown type or opcode 24"},
	{"REDIS0099", Key(37, "k"), "unknown type or opcode 37 in RDB version 99"},
	{redis6, Key(6, "k"), "release candidate"},
	{valkey, "\xf2*1\r\n", "forkless replication"},
	{redis810, template, "a hash template comes after the first key"},
	{redis810, Key(32, "k", Lengths(7)), "hash template 7 is not defined"},
	{redis7, "\xfe" + Lengths(1<<31), "there is no database 2147483648"},
	{redis7, "\xfe\x05" + Key(2, "k\n", "\x82"), `in set "k\x0a" of database 5: 0x82 does not start a length`},
	{redis7, Key(0, "k", "\xc4"), "0xc4 does not start a length"},
	{redis7, Key(0, "k", "\xc3\x02\x05\x20\x09"), "damaged LZF"},
	{redis7, Key(7, "k", moduleID, "\x06"), "unknown tag 6 in a module's data"},
	{redis7, Key(18, "k", Lengths(1, 3)), "unknown kind of list node 3"},
	{redis8, Key(28, "k", Lengths(1, 0, 0, 4)), "unknown tag 4 of an array"},
	{redis7, Key(3, "k", Lengths(1), Strings("m", "x")), "not a number"},
	{redis7, Key(17, "k", Strings(Listpack("m", "x"))), "not a number"},
	{redis7, Key(16, "k", Strings(Listpack("f"))), "1 packed entries do not make whole elements of 2"},
	{redis7, Key(23, "k", Strings(Listpack("f", "v", "soon"))), "text stands where a number belongs"},
	{redis7, Key(20, "k", Strings(Listpack("a")+"x")), "it claims 10 bytes and has 11"},
	{redis7, Key(20, "k", Strings(Little(9, 4)+"\x01\x00\xf5\x01\xff")), "0xf5 does not start an entry"},
	{redis7, Key(20, "k", Strings(Little(9, 4)+"\x00\x00\x01\x01\xff")), "does not end after its last entry"},
	{redis7, Key(10, "k", Strings(Ziplist("1")[:11]+"\xc1\xff")), "0xc1 is no kind of entry"},
	{redis7, Key(11, "k", Strings(Intset(3, 1))), "1 integers of 3 bytes"},
	{redis7, Key(15, "k", Lengths(1), Strings("short")), "not 16 bytes long"},
	{redis7, Key(15, "k", Lengths(1), Strings(ID(1, 1), Listpack("1", "0", "0", "0")), Lengths(0, 0, 0, 0)), "count of stream entries is wrong"},

	// Sizes and counts with nothing behind them.
	{redis7, Key(0, "k", Lengths(huge)), "ends early"},
	{redis7, Key(0, "k", "\xc3", Lengths(huge, huge)), "ends early"},
	{redis7, Key(0, "k", "\xc3", Lengths(2, huge), "\x00a"), "2 bytes of LZF cannot hold"},
	{redis7, Key(20, "k", Lengths(1<<30), Little(1<<30, 4), "\xff\xff"), "ends early"},
	{redis7, Key(20, "k", Strings(Little(9, 4)+"\x02\x00\x01\x01\xff")), "2 entries do not fit in 9 bytes"},
	{redis7, Key(20, "k", Strings(Little(12, 4)+"\x01\x00\xf0\xff\xff\xff\xff\xff")), "an entry runs past its end"},
	{redis7, Key(9, "k", Strings("\xfd\xff")), "506 entries do not fit in 2 bytes"},
	{redis7, Key(11, "k", Strings(Little(8, 4)+Little(1<<29, 4))), "do not make 8 bytes"},
	{redis7, Key(15, "k", Lengths(1), Strings(ID(1, 1), Listpack("1", "0", "999999999999")), Lengths(0, 0, 0, 0)), "damaged listpack"},
	{redis7, Key(15, "k", Lengths(0, 0, 0, 0, 1), Strings("g"), Lengths(0, 0, huge)), "ends early"},
	{redis7, Key(15, "k", Lengths(0, 0, 0, 0, huge)), ""},
	{redis7, Key(2, "k", Lengths(huge)), ""},
	{redis7, Key(5, "k", Lengths(huge)), ""},
	{redis7, Key(14, "k", Lengths(huge)), ""},
	{redis7, Key(24, "k", Little(1, 8), Lengths(huge)), ""},
	{redis8, Key(28, "k", Lengths(huge, 0)), ""},
	{redis8, "\xf3" + Lengths(huge), ""},
	{valkey, "\xf3\x00" + Lengths(huge), ""},
	{valkey, Key(23, "k", Lengths(huge), Strings("/"), Lengths(huge)), ""},

	// Stated limits.
	{redis7, Key(2, "k", Lengths(1<<63)), "beyond the limit of 2^40"},
	{redis7, "\x00" + Lengths(4<<20+1), "a name of 4194305 bytes is beyond the limit of 4 MiB"},
	{redis7, Key(20, "k", Lengths(1<<30+1), Little(1<<30+1, 4), "\xff\xff"), "beyond the limit of 1 GiB"},
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestDamage(t *testing.T) {
	for _, c := range damaged {
		t.Run(c.cause, func(t *testing.T) {
			data := Dump(c.magic, Key(0, "a", Strings("v")), c.bytes)
			var dump contents
			var err error
			if size := allocated(func() { dump, err = pull(bytes.NewReader(data)) }); size > 12<<20 {
				t.Errorf("%d bytes of input took %d of memory", len(data), size)
			}
			wantDamage(t, err, c.cause)
			equal(t, len(dump.keys), 1)
			visited, visitErr := visit(bytes.NewReader(data), 2)
			equal(t, visitErr, err)
			equal(t, visited, dump)
		})
	}
}

func TestLimitsOfAWholeDump(t *testing.T) {
	_, err := pull(bytes.NewReader(Dump(redis810, "\xf2"+Lengths(1, 1<<22))))
	wantDamage(t, err, "beyond the limit of 4194304 fields")

	for limit, part := range map[int]func(i uint64) string{
		256:   func(i uint64) string { return Key(7, "k", Lengths(i<<10|i%7, 0)) + Key(7, "k", Lengths(i<<10, 0)) },
		65536: func(i uint64) string { return "\xfe" + Lengths(1000*i) + "\xfe\x00" },
	} {
		var parts []string
		for i := range uint64(limit + 1) {
			parts = append(parts, part(i))
		}
		want := mustRead(t, Dump(redis7, parts[:limit]...))
		got, err := visit(bytes.NewReader(Dump(redis7, parts...)), 2)
		wantDamage(t, err, fmt.Sprint("beyond the limit of ", limit))
		equal(t, got.keys, want.keys)
	}
}

func TestWhatFollowsTheChecksum(t *testing.T) {
	const mark = "0123456789abcdef0123456789abcdef01234567"
	dump := string(Dump(redis7, Key(0, "k", Strings("v"))))
	for _, text := range []string{dump + mark, "$EOF:" + mark + "\r\n" + dump + mark} {
		equal(t, mustRead(t, []byte(text)), mustRead(t, []byte(dump)))
	}
	for text, cause := range map[string]string{
		dump + "\n":                    "at byte 23: 1 B more follow",
		dump + dump:                    "joined to another file",
		dump + mark[1:]:                "39 B more follow",
		dump + mark + "0":              "41 B more follow",
		dump + "g" + mark[1:]:          "40 B more follow",
		dump + "*1\r\n$4\r\nPING\r\n":  "append-only file",
		"$EOF:" + mark + "\r\n" + dump: "ends early",
		"$EOF:" + mark + "\r\n" + dump + "f" + mark[1:]: "40 B more follow",
	} {
		_, err := pull(strings.NewReader(text))
		wantDamage(t, err, cause)
	}
}

func TestAFailingSourceIsNoDamage(t *testing.T) {
	plain := readFile(t, "testdata/redis-8.8.rdb")
	for _, data := range [][]byte{plain, compress("gzip", plain), compress("zstd", plain), compress("lz4", plain)} {
		for _, size := range []int{0, 3, 100, 1000, len(data) - 4, len(data)} {
			failure := errors.New("input/output error")
			_, err := visit(io.MultiReader(bytes.NewReader(data[:size]), failing{failure}), 2)
			if _, isDamage := errors.AsType[*rdbparse.FormatError](err); isDamage || !errors.Is(err, failure) {
				t.Errorf("%q after %d of %d bytes: %v", data[:4], size, len(data), err)
			}
		}
	}
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }
