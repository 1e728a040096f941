package rdbparse_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

var update = flag.Bool("update", false, "have real servers rewrite testdata")

// answer is what a server's commands say about a key.
type answer struct {
	DB             int `json:",omitempty"`
	Name           string
	Type, Encoding string
	ExpiresAt      int64 `json:",omitempty"`
	Contents       []string
	Payload        []byte
}

// commands make every type and encoding. A release refuses those that it lacks.
// x*N stands for N letters.
const commands = `
SET empty x*0
SET text hello
SET 12345 -128
SET int16 32767
SET int32 -2147483648
SET int64 9223372036854775807
SET not-int 007
SET x*100 x*300
SET expiring soon
PEXPIREAT expiring 4102444800123
SET far away
PEXPIREAT far 999999999999999
RPUSH list a 0 12 13 127 128 -1 -4096 4095 4096 -32769 8388607 8388608 2147483648 x*63 x*64 x*125 x*126 x*4095
RPUSH list:nodes x*5000 x*5001 b x*9000
RPUSH list:back-lengths x*16377 x*16378 x*16379 end
SADD set:16 1 -2 32767
SADD set:32 1 32768
SADD set:64 1 -2147483649
SADD set:small a b 7
SADD set:table a 7 x*65
HSET hash:small f v n 1000 empty x*0
HSET hash:table f v 5 6 long x*65
ZADD zset:small 1 a 2.5 b -0.1 c inf d -inf e 1e30 f 0.30000000000000004 7
ZADD zset:table 1.5 a -inf 7 3 x*65
HSET hash:ttl f v g w
HPEXPIREAT hash:ttl 4102444800000 FIELDS 1 f
HSET hash:ttl-table f v g w long x*65
HPEXPIREAT hash:ttl-table 4102444800000 FIELDS 1 f
HPEXPIREAT hash:ttl-table 4102444900000 FIELDS 1 long
XADD stream 1-1 f one g 1
XADD stream 1-2 f two g 22
XADD stream 2-0 other x*70
XADD stream 3-0 f gone g 4
XADD stream 4-0 f five g 5
XADD stream 5-0 f six g 6
XDEL stream 3-0
XGROUP CREATE stream billing 0
XGROUP CREATE stream idle $
XREADGROUP GROUP billing ann COUNT 2 STREAMS stream >
XREADGROUP GROUP billing bob COUNT 2 STREAMS stream >
XNACK stream billing FAIL IDS 1 4-0
XGROUP CREATE stream:empty g $ MKSTREAM
XADD stream:idempotent IDMP shop order-1 * f v
ARSET array 0 short 12 2.5 x*40
ARSET array 100000 last
ARINSERT array:inserted a b
VADD vectors VALUES 2 1 0 item
SELECT 3
SET text elsewhere
SELECT 0`

func expandRun(word string) string {
	if n, err := strconv.Atoi(strings.TrimPrefix(word, "x*")); err == nil && word[0] == 'x' {
		return strings.Repeat("x", n)
	}
	return word
}

func startFilled(t *testing.T, release string, args ...string) *testserver.Server {
	t.Helper()
	s := testserver.Start(t, release, "", append(args, "--stream-node-max-entries", "4")...)
	for line := range strings.Lines(strings.TrimSpace(commands)) {
		var words []any
		for _, word := range strings.Fields(line) {
			words = append(words, expandRun(word))
		}
		err := s.Do(t.Context(), words...).Err()
		if err != nil && !strings.Contains(err.Error(), "unknown command") && !strings.Contains(line, "IDMP") {
			t.Fatalf("%s: %v", line, err)
		}
	}
	s.FunctionLoad(t.Context(), "#!lua name=lib\nredis.register_function('one', function() return 1 end)") // since 7.0
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// brief shows a text by its start and its length.
func brief(start string, length int64) string { return fmt.Sprintf("%.8s/%d", start, length) }

func briefOf(text string) string { return brief(text, int64(len(text))) }

func ask(t *testing.T, s *testserver.Server) (answers []answer) {
	ctx := t.Context()
	for _, db := range []int{3, 0} {
		check(t, s.Do(ctx, "SELECT", db).Err())
		for _, name := range must(s.Keys(ctx, "*").Result()) {
			a := answer{DB: db, Name: name, Type: s.Type(ctx, name).Val(), Payload: must(s.Dump(ctx, name).Bytes())}
			a.Contents = askContents(t, s, name, a.Type)
			if a.Type != "string" {
				a.Encoding = s.ObjectEncoding(ctx, name).Val()
			}
			// 6.2 lacks PEXPIRETIME, so the commands say it.
			if _, rest, found := strings.Cut(commands, "\nPEXPIREAT "+name+" "); found {
				a.ExpiresAt = must(strconv.ParseInt(strings.Fields(rest)[0], 10, 64))
			}
			answers = append(answers, a)
		}
	}
	return sorted(answers)
}

func sorted(answers []answer) []answer {
	for _, a := range answers {
		if a.Type == "set" || a.Type == "hash" || a.Type == "zset" {
			slices.Sort(a.Contents)
		}
	}
	slices.SortFunc(answers, func(a, b answer) int { return strings.Compare(fmt.Sprint(a.DB, a.Name), fmt.Sprint(b.DB, b.Name)) })
	return answers
}

func askContents(t *testing.T, s *testserver.Server, name, typ string) (items []string) {
	ctx := t.Context()
	var texts []string
	switch typ {
	case "string":
		texts = []string{s.Get(ctx, name).Val()}
	case "list":
		texts = s.LRange(ctx, name, 0, -1).Val()
	case "set":
		texts = s.SMembers(ctx, name).Val()
	case "zset":
		for _, z := range s.ZRangeWithScores(ctx, name, 0, -1).Val() {
			items = append(items, fmt.Sprint(briefOf(z.Member.(string)), " ", z.Score))
		}
	case "hash":
		for field, value := range s.HGetAll(ctx, name).Val() {
			expiry := slices.Max(append(s.HPExpireTime(ctx, name, field).Val(), 0))
			items = append(items, fmt.Sprint(briefOf(field), " ", briefOf(value), " ", expiry))
		}
	case "array":
		for _, slot := range must(s.Do(ctx, "ARSCAN", name, 0, 1<<20).Slice()) {
			items = append(items, fmt.Sprintf("%v %v", slot.([]any)...))
		}
	case "stream":
		return askStream(t, s, name)
	}
	for _, text := range texts {
		items = append(items, briefOf(text))
	}
	return items
}

func askStream(t *testing.T, s *testserver.Server, name string) (items []string) {
	ctx := t.Context()
	for _, entry := range must(s.Do(ctx, "XRANGE", name, "-", "+").Slice()) {
		fields, size := entry.([]any)[1].([]any), 0
		for _, text := range fields {
			size += len(text.(string))
		}
		items = append(items, fmt.Sprintf("%s=%.8s/%d", fields[0], fields[1], size))
	}
	pending := func(group, consumer string) {
		query := redis.XPendingExtArgs{Stream: name, Group: group, Consumer: consumer, Start: "-", End: "+", Count: 100}
		for _, entry := range must(s.XPendingExt(ctx, &query).Result()) {
			items = append(items, entry.ID)
		}
	}
	for _, group := range must(s.XInfoGroups(ctx, name).Result()) {
		items = append(items, "group "+group.Name)
		pending(group.Name, "")
		for _, consumer := range must(s.XInfoConsumers(ctx, name, group.Name).Result()) {
			items = append(items, "consumer "+consumer.Name)
			pending(group.Name, consumer.Name)
		}
	}
	if name == "stream:idempotent" {
		items = append(items, "producer shop")
	}
	return items
}

// answerOf says of a key that has been read what ask says of it on a server.
func answerOf(k key) answer {
	a := answer{DB: k.DB, Name: string(k.Name), Type: k.TypeName(), Encoding: k.Encoding.String(), ExpiresAt: k.ExpiresAt}
	if k.Type == keyspace.String {
		a.Encoding, a.Contents = "", []string{brief(k.Head, k.String.Len)}
	}
	for i, preview := range k.Previews {
		e := k.Items[i]
		item := brief(preview[0], e.Member.Len)
		switch k.Type {
		case keyspace.ZSet:
			item = fmt.Sprint(item, " ", e.Score)
		case keyspace.Hash:
			item = fmt.Sprint(item, " ", brief(preview[1], e.Value.Len), " ", e.ExpiresAt)
		case keyspace.Array:
			item = preview[0] + " " + preview[1]
		case keyspace.Stream:
			item = preview[0] + "=" + brief(preview[1], e.Member.Len)
		}
		a.Contents = append(a.Contents, item)
	}
	a.Contents = append(a.Contents, k.Events...)
	return a
}

func agree(t *testing.T, got, want answer) {
	t.Helper()
	if want.Type == "list" && want.Encoding == "listpack" {
		want.Encoding = "quicklist" // a dump holds every list as one
	}
	want.Payload = nil
	equal(t, got, want)
}

func agreeAll(t *testing.T, dump contents, want []answer) {
	t.Helper()
	var got []answer
	for _, k := range dump.keys {
		got = append(got, answerOf(k))
	}
	equal(t, len(got), len(want))
	for i, a := range sorted(got) {
		agree(t, a, want[i])
	}
}

func recordedAnswers(release string) (answers []answer) {
	for line := range bytes.Lines(must(os.ReadFile("testdata/" + release + ".jsonl"))) {
		var a answer
		must(a, json.Unmarshal(line, &a))
		answers = append(answers, a)
	}
	return answers
}

func record(t *testing.T, release string) {
	s := startFilled(t, release)
	var lines []byte
	for _, a := range ask(t, s) {
		lines = append(append(lines, must(json.Marshal(a))...), '\n')
	}
	check(t, os.WriteFile("testdata/"+release+".jsonl", lines, 0o666))
	check(t, s.SaveAs("testdata/"+release+".rdb"))
}

// TestRecordedServers holds dumps and DUMP payloads to the answers of the servers that wrote them.
func TestRecordedServers(t *testing.T) {
	for _, release := range testserver.Releases {
		t.Run(release, func(t *testing.T) {
			if *update {
				record(t, release)
			}
			answers, dump := recordedAnswers(release), mustRead(t, readFile(t, "testdata/"+release+".rdb"))
			agreeAll(t, dump, answers)
			o := dump.origin
			if !strings.HasPrefix(string(o.Product)+"-"+o.Version, release+".") ||
				o.Bits != 64 || o.Time == 0 || o.UsedMemory == 0 || o.Checksum == "" || o.Cluster || o.Notes != nil {
				t.Errorf("origin %+v", o)
			}
			var decoder rdbparse.PayloadDecoder
			for _, want := range answers {
				record := keyspace.Record{DB: want.DB, Name: []byte(want.Name), ExpiresAt: want.ExpiresAt}
				check(t, decoder.Decode(want.Payload, &record))
				agree(t, sorted([]answer{answerOf(must(keep(&record)))})[0], want)
			}
		})
	}
}

func eachServer(t *testing.T, test func(t *testing.T, release string)) {
	if testing.Short() {
		t.Skip("starts servers")
	}
	for _, release := range testserver.Releases {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			test(t, release)
		})
	}
}

func saved(t *testing.T, s *testserver.Server) contents {
	path := filepath.Join(t.TempDir(), "dump.rdb")
	check(t, s.SaveAs(path))
	return mustRead(t, readFile(t, path))
}

func TestRedisCLIToStandardOutput(t *testing.T) {
	eachServer(t, func(t *testing.T, release string) {
		s := startFilled(t, release, "--repl-diskless-sync", "yes", "--repl-diskless-sync-delay", "0", "--rdbcompression", "no")
		if release == "valkey-9.1" {
			// It sends its own client RDB 11, which cannot hold a field's TTL.
			check(t, s.Del(t.Context(), "hash:ttl", "hash:ttl-table").Err())
		}
		// The redis-cli of 6.2 fails after the transfer, as it cannot sync a pipe.
		out, _ := exec.Command(testserver.Need(t, release, "cli"), "-s", s.Socket, "--rdb", "-").Output()
		dump := mustRead(t, out)
		agreeAll(t, dump, ask(t, s))
		equal(t, len(dump.origin.ReplicationID), 40)
	})
}

func TestHeatAndNoChecksum(t *testing.T) {
	eachServer(t, func(t *testing.T, release string) {
		s, ctx := testserver.Start(t, release, "", "--rdbchecksum", "no", "--maxmemory-policy", "allkeys-lru"), t.Context()
		check(t, s.Set(ctx, "k", "v", 0).Err())
		payload := s.Dump(ctx, "k").Val()

		check(t, s.Do(ctx, "RESTORE", "k", 0, payload, "REPLACE", "IDLETIME", 100000).Err())
		dump := saved(t, s)
		if k := dump.keys[0]; !k.HasIdle || k.HasFreq || k.Idle < 99999 || k.Idle > 100600 || dump.origin.Checksum != "" {
			t.Errorf("%+v", dump)
		}

		check(t, s.Do(ctx, "CONFIG", "SET", "maxmemory-policy", "allkeys-lfu").Err())
		check(t, s.Do(ctx, "CONFIG", "SET", "lfu-decay-time", 0).Err())
		check(t, s.Do(ctx, "RESTORE", "k", 0, payload, "REPLACE", "FREQ", 200).Err())
		if k := saved(t, s).keys[0]; k.HasIdle || !k.HasFreq || k.Freq != 200 {
			t.Errorf("%+v", k)
		}
	})
}

// Past 65,534 entries a listpack's header has no count.
func TestStreamNodeWithNoCount(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a server")
	}
	s := testserver.Start(t, "redis-7.2", "", "--stream-node-max-bytes", "0", "--stream-node-max-entries", "0")
	const fill = "for i = 1, 14000 do redis.call('XADD', 's', i .. '-1', 'f', string.rep(i, 20)) end return 1"
	check(t, s.Eval(t.Context(), fill, nil).Err())
	dump := saved(t, s)
	if b := dump.keys[0].Blocks[0]; b.Entries <= 0xFFFF || b.Bytes <= 1<<20 {
		t.Fatalf("the node is only %+v", b)
	}
	agreeAll(t, dump, ask(t, s))
}

// A server sizes this entry's back length in one of two ways, and the block is streamed.
func TestEntryOfTwoMebibytes(t *testing.T) {
	eachServer(t, func(t *testing.T, release string) {
		s := testserver.Start(t, release, "")
		check(t, s.Do(t.Context(), "XADD", "s", "1-1", "f", strings.Repeat("x", 1<<21-1-5), "g", "end").Err())
		agreeAll(t, saved(t, s), ask(t, s))
	})
}
