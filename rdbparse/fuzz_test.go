package rdbparse_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/rdbcost/rdbcost/internal/rdbtest" //nolint:revive,staticcheck // the bytes read best unqualified
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

// FuzzRDB wants the same keys and the same error by every way of reading.
func FuzzRDB(f *testing.F) {
	for _, release := range []string{"redis-6.2", "redis-8.8", "valkey-9.1"} {
		data := readFile(f, "testdata/"+release+".rdb")
		f.Add(append(data[:len(data)-len(End)], End...))
	}
	for _, c := range layouts {
		f.Add([]byte(c.magic + c.bytes + End))
	}
	for _, c := range opcodes {
		f.Add([]byte(c.magic + c.bytes + End))
	}
	for _, codec := range codecs {
		f.Add(compress(codec, []byte(redis7+Key(0, "k", Strings("v"))+End)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		want, wantErr := pull(bytes.NewReader(data))
		if _, isDamage := errors.AsType[*rdbparse.FormatError](wantErr); wantErr != nil && !isDamage && !errors.Is(wantErr, rdbparse.ErrNotDump) {
			t.Fatal(wantErr)
		}
		got, err := visit(iotest.OneByteReader(bytes.NewReader(data)), 1)
		equal(t, fmt.Sprint(got, err), fmt.Sprint(want, wantErr)) // as text, where NaN equals itself
	})
}

// FuzzPayload reaches each type's decoder with no dump around it.
func FuzzPayload(f *testing.F) {
	for _, release := range []string{"redis-6.2", "redis-8.8", "valkey-9.1"} {
		for _, a := range recordedAnswers(release) {
			end := len(a.Payload) - 10
			f.Add(a.Payload[end], string(a.Payload[:end]))
		}
	}
	f.Fuzz(func(t *testing.T, version uint8, value string) {
		if _, err := decode(Payload(int(version), value)); err != nil {
			wantDamage(t, err, "")
		}
	})
}

func decode(payload []byte) (key, error) {
	var record keyspace.Record
	if err := new(rdbparse.PayloadDecoder).Decode(payload, &record); err != nil {
		return key{}, err
	}
	return keep(&record)
}

func FuzzListpack(f *testing.F) { fuzzPacked(f, Listpack, "\x14", "\x10\x11\x17") }
func FuzzZiplist(f *testing.F)  { fuzzPacked(f, Ziplist, "\x0a", "\x0c\x0d\x09\x0b") }

// fuzzPacked takes its input twice: as words that must come back from a block
// of the flat type, and as a block of each type.
func fuzzPacked(f *testing.F, pack func(...string) string, flatType, otherTypes string) {
	const words = "a 0 12 127 -1 4096 -32769 8388608 2147483648 1.5 007 " + "-9223372036854775808"
	f.Add(words)
	f.Add(pack(strings.Split(words, " ")...))
	f.Add(pack(strings.Repeat("x", 64), strings.Repeat("y", 300), "5"))
	f.Fuzz(func(t *testing.T, input string) {
		texts := strings.Split(input, " ")
		k, err := decode(Payload(12, flatType+Strings(pack(texts...))))
		check(t, err)
		equal(t, len(k.Items), len(texts))
		for i, text := range texts {
			equal(t, k.Items[i].Member, keyspace.TextOf([]byte(text)))
			equal(t, k.Previews[i][0], text[:min(len(text), keyspace.PreviewBytes)])
		}

		block := input
		if len(block) > 4 {
			block = Little(int64(len(block)), 4) + block[4:] // or few would pass the header
		}
		for _, typeByte := range flatType + otherTypes {
			for _, stored := range []string{Strings(input), Compressed(block)} {
				if k, err := decode(Payload(12, string(typeByte)+stored)); err != nil {
					wantDamage(t, err, "")
				} else {
					equal(t, int64(len(k.Items)), k.Blocks[0].Count)
				}
			}
		}
	})
}
