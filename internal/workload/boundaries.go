package workload

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Boundaries puts keys on both sides of every threshold at which a server changes
// a header, a size class or an encoding, and adds random ones: 25 of each
// collection at scale 1. Any server from Redis 5.0 takes it. Its texts repeat
// one letter, so that the dump compresses to little.
func Boundaries(w *Writer, scale float64) {
	w.boundaryStrings()
	for _, c := range w.collections() {
		w.boundaryCollections(c)
		w.randomCollections(c, scaled(25, scale))
	}
	w.boundaryIntegers()
	w.boundaryScores()
	w.boundaryLists()
	w.boundaryStreams()
}

// padded is a text of at least length bytes that no other index gives, and that
// is no integer.
func padded(index, length int) string { return padTo("m"+strconv.FormatInt(int64(index), 36), length) }

func padTo(text string, length int) string {
	return text + strings.Repeat("_", max(length-len(text), 0))
}

// headerLengths are where an sds, a listpack entry or a ziplist entry takes a longer header.
var headerLengths = []int{31, 32, 63, 64, 65, 125, 126, 250, 251, 252, 253, 254, 255, 256, 4095, 4096, 16377, 16378, 16383, 16384}

// widthIntegers are where an integer takes more bytes in some encoding.
var widthIntegers = []int64{
	0, 12, 13, -1, 127, 128, -128, -129, 4095, 4096, -4096, -4097, 9999, 10000, 32767, 32768, -32768, -32769,
	1<<23 - 1, 1 << 23, -1 << 23, -1<<23 - 1, math.MaxInt32, 1 << 31, math.MinInt32, -1<<31 - 1, math.MaxInt64, math.MinInt64,
}

func (w *Writer) boundaryStrings() {
	var n int
	set := func(nameLen int, value string) {
		for _, ttl := range []bool{false, true} {
			n++
			name := padTo(strconv.FormatInt(int64(n), 36), nameLen)
			if w.do("SET", name, value); ttl {
				w.do("EXPIREAT", name, farFuture)
			}
		}
	}
	for _, nameLen := range []int{3, 12, 22, 31, 32, 41, 108, 127, 128, 253, 256} {
		for length := range 120 {
			if length < 48 || nameLen <= 32 {
				set(nameLen, padTo("", length))
			}
		}
		set(nameLen, "5")
		set(nameLen, "50000")
	}
	for _, length := range append([]int{314, 316, 317, 65526, 65530, 65531, 65535, 65536}, headerLengths...) {
		set(8, padTo("", length))
	}
	for _, integer := range widthIntegers {
		set(8, strconv.FormatInt(integer, 10))
	}
	for _, nearlyInteger := range []string{"007", "+1", "-0", " 1", "1.0", "9223372036854775808"} {
		set(8, nearlyInteger)
	}
	w.do("SET", "", "the empty name")
}

// collection is a type that is filled by one command.
type collection struct {
	name, command string
	// element returns the arguments that add one text.
	element func(text string) command
}

func (w *Writer) collections() []collection {
	var fields int
	return []collection{
		{"list", "RPUSH", func(text string) command { return command{text} }},
		{"set", "SADD", func(text string) command { return command{text} }},
		{"zset", "ZADD", func(text string) command { return command{len(text), text} }},
		{"fields", "HSET", func(text string) command { return command{text, "v"} }},
		{"values", "HSET", func(text string) command { fields++; return command{padded(fields%1000, 0), text} }},
	}
}

func (w *Writer) fill(c collection, name string, count int, text func(i int) string) {
	w.doEach(command{c.command, c.name + ":" + name}, count, func(i int) command { return c.element(text(i)) })
}

func (w *Writer) boundaryCollections(c collection) {
	for _, count := range []int{1, 4, 5, 7, 8, 9, 13, 17, 33, 64, 65, 128, 129, 257, 512, 513} {
		w.fill(c, fmt.Sprint("count:", count), count, func(i int) string { return padded(i, 4) })
		w.fill(c, fmt.Sprint("long:", count), min(count, 130), func(i int) string { return padded(i, 70) })
		w.fill(c, fmt.Sprint("one-long:", count), min(count, 130), func(i int) string { return padded(i, 70*(1-min(i, 1))) })
	}
	for _, length := range append([]int{116, 117, 118, 119, 120, 121, 122}, headerLengths...) {
		w.fill(c, fmt.Sprint("length:", length), 3, func(i int) string { return padded(i, length) })
	}
	w.fill(c, "empty-text", 1, func(int) string { return "" })
	w.fill(c, "empty-and-long", 2, func(i int) string { return padTo("", i*70) })
	w.fill(c, padTo("long-name", 130), 2, func(i int) string { return padded(i, 4) })
	w.fill(c, "ttl", 2, func(i int) string { return padded(i, 4) })
	w.do("EXPIREAT", c.name+":ttl", farFuture)
}

func (w *Writer) randomCollections(c collection, keys int) {
	for key := range keys {
		longest, integers := w.logUniform(150), w.IntN(3)
		w.fill(c, fmt.Sprint("random:", key), w.logUniform(200), func(i int) string {
			if w.IntN(2) < integers {
				return strconv.Itoa(i * i * i)
			}
			return padded(i, w.between(0, longest))
		})
	}
}

// logUniform returns a number from 1 to most, each order of magnitude as often.
func (w *Writer) logUniform(most int) int { return int(math.Pow(float64(most+1), w.Float64())) }

func (w *Writer) boundaryIntegers() {
	for _, c := range w.collections() {
		for _, integer := range widthIntegers {
			w.fill(c, fmt.Sprint("integer:", integer), 8, func(i int) string {
				return strconv.FormatInt(integer-int64(i)*max(min(integer, 1), -1), 10)
			})
		}
	}
	for _, count := range []int{3, 20, 128, 129, 512, 513} {
		for _, name := range []string{"integers", "integers-and-text", "integers-once-text"} {
			w.doEach(command{"SADD", fmt.Sprint("set:", name, ":", count)}, count, func(i int) command { return command{i * 100} })
		}
		w.do("SADD", fmt.Sprint("set:integers-and-text:", count), "text")
		w.do("SADD", fmt.Sprint("set:integers-once-text:", count), padTo("", 70))
		w.do("SREM", fmt.Sprint("set:integers-once-text:", count), padTo("", 70))
	}
	// These stay large on the server that writes them, and shrink on loading.
	w.doEach(command{"HSET", "values:shrunk"}, 20, func(i int) command { return command{i, padTo("", 70*(1-min(i, 1)))} })
	w.do("HDEL", "values:shrunk", 0)
}

// boundaryScores writes each score into a packed sorted set, and into a skiplist
// that loading will pack.
func (w *Writer) boundaryScores() {
	scores := []float64{
		0, 0.1, -0.5, 1.5e-9, 1e-4, 1e-5, 1e-7, 123456.789, 1e15, 1 << 52, 1 << 53, 1e17, 1e18, 1 << 62, 1 << 63, 1e19, 1e21, 1e22,
		1e30, math.MaxFloat64, math.Inf(1), math.Inf(-1),
	}
	for range 20 {
		scores = append(scores, w.NormFloat64()*math.Pow10(w.between(-12, 22)))
	}
	for i, score := range scores {
		packed, shrunk := fmt.Sprint("zset:score:", i), fmt.Sprint("zset:shrunk:", i)
		w.do("ZADD", shrunk, 0, padTo("", 70))
		for _, name := range []string{packed, shrunk} {
			w.doEach(command{"ZADD", name}, 16, func(i int) command { return command{strconv.FormatFloat(score, 'g', -1, 64), padded(i, 0)} })
		}
		w.do("ZREM", shrunk, padTo("", 70))
	}
}

func (w *Writer) boundaryLists() {
	list := w.collections()[0]
	for _, length := range []int{8170, 8178, 8179, 8185, 8192, 8193} {
		w.fill(list, fmt.Sprint("one:", length), 1, func(int) string { return padded(0, length) })
	}
	for _, count := range []int{80, 81, 160, 161, 500} {
		w.fill(list, fmt.Sprint("nodes:", count), count, func(i int) string { return padded(i, 99) })
	}
	w.fill(list, "mixed", 40, func(i int) string { return padded(i, 9000*(i%7/6)) })
	w.fill(list, "trimmed", 500, func(i int) string { return padded(i, 99) })
	w.do("LTRIM", "list:trimmed", 70, 90)
}

func (w *Writer) boundaryStreams() {
	w.do("XGROUP", "CREATE", "stream:empty", "group", "$", "MKSTREAM")
	for _, entries := range []int{1, 2, 100, 101, 400} {
		for groups := range 4 {
			w.stream(fmt.Sprint("stream:", entries, ":", groups), entries, groups, func(i int) string { return padded(i%9, entries%7*40) })
		}
	}
	w.stream("stream:trimmed", 250, 1, func(int) string { return "v" })
	w.do("XTRIM", "stream:trimmed", "MAXLEN", 120)
	w.stream("stream:emptied", 3, 1, func(int) string { return "v" })
	w.do("XTRIM", "stream:emptied", "MAXLEN", 0)
}

// stream writes entries that come in bursts, and groups whose consumers leave
// most of them pending.
func (w *Writer) stream(name string, entries, groups int, value func(i int) string) {
	millis, seq := int64(1_700_000_000_000), 0
	for i := range entries {
		if seq++; w.IntN(3) > 0 {
			millis, seq = millis+int64(w.logUniform(1000)), 0
		}
		w.do("XADD", name, fmt.Sprint(millis, "-", seq), "field", value(i))
	}
	for group := range groups {
		groupName := []string{"mail", "mailer", "audit"}[group]
		w.do("XGROUP", "CREATE", name, groupName, 0)
		batch := entries/10 + 1
		for read := range min(8-2*group, entries/batch) {
			w.do("XREADGROUP", "GROUP", groupName, padded(read%3, read%3*20), "COUNT", batch, "STREAMS", name, ">")
		}
	}
}

// FieldTTLBoundaries is Boundaries for hashes whose fields expire, on Redis from
// 7.4 and Valkey from 9.0.
func FieldTTLBoundaries(w *Writer, _ float64) {
	for _, count := range []int{1, 2, 7, 16, 17, 127, 128, 129, 513} {
		for _, gap := range []int64{0, 1, 100, 60_000} {
			w.expiringHash(fmt.Sprint("expiring:", count, ":", gap), count, 1, gap, 4, 4)
		}
		w.expiringHash(fmt.Sprint("long:", count), min(count, 130), 1, 10, 4, 70)
		w.expiringHash(fmt.Sprint("some-expiring:", count), count, 3, 1000, 4, 4)
		w.expiringHash(fmt.Sprint("one-long:", count), count, 2, 1000, 4, 4)
		w.do("HSET", fmt.Sprint("one-long:", count), "long", padTo("", 70))
	}
	for _, fieldLen := range []int{3, 12, 13, 31, 32, 45, 46, 60, 237, 238, 255, 256, 299, 300} {
		for valueLen := 84; valueLen <= 120; valueLen += 3 {
			w.expiringHash(fmt.Sprint("expiring-lengths:", fieldLen, ":", valueLen), 2, 2, 0, fieldLen, valueLen)
		}
	}
	w.expiringHash("persisted", 3, 3, 0, 4, 4)
	w.do("HPERSIST", "persisted", "FIELDS", 1, padded(0, 4))
}

// expiringHash gives every nth field a TTL, each gap milliseconds after the last.
func (w *Writer) expiringHash(name string, fields, nth int, gap int64, fieldLen, valueLen int) {
	w.doEach(command{"HSET", name}, fields, func(i int) command { return command{padded(i, fieldLen), padTo("v", valueLen)} })
	start := w.farExpiry(1_000_000) * 1000
	for i := 0; i < fields; i += nth {
		w.do("HPEXPIREAT", name, start+int64(i)*gap, "FIELDS", 1, padded(i, fieldLen))
	}
}

// ProducerBoundaries is Boundaries for streams with idempotent producers, on Redis from 8.6.
func ProducerBoundaries(w *Writer, _ float64) {
	for producers := 1; producers <= 3; producers++ {
		for _, ids := range []int{1, 4, 5, 30, 100} {
			name := fmt.Sprint("produced:", producers, ":", ids)
			w.do("XGROUP", "CREATE", name, "group", "$", "MKSTREAM")
			w.do("XCFGSET", name, "IDMP-DURATION", 86400)
			for i := range producers * ids {
				w.do("XADD", name, "IDMP", padded(i%producers, 9), padded(i, producers*12), "*", "field", "v")
			}
		}
	}
}

// ArrayBoundaries is Boundaries for arrays, on Redis from 8.8.
func ArrayBoundaries(w *Writer, _ float64) {
	for _, count := range []int{1, 4, 5, 8, 9, 10, 11, 16, 17, 100} {
		for _, stride := range []int64{1, 3, 50, 400, 5000, 3_000_000, 1 << 40} {
			for _, first := range []int64{0, 4000} {
				name := fmt.Sprint("array:", count, ":", stride, ":", first)
				w.doEach(command{"ARMSET", name}, count, func(i int) command { return command{first + int64(i)*stride, 1} })
			}
		}
	}
	w.doEach(command{"ARSET", "array:full", 0}, 9000, func(int) command { return command{"v"} })
	values := []string{"", "0.0", "1.5", "3.14159265358979", "1e300", "2305843009213693951", "2305843009213693952", "9223372036854775807"}
	for _, length := range []int{7, 8, 14, 15, 126, 127, 32766, 32767, 32768} {
		values = append(values, padTo("", length))
	}
	for i, value := range values {
		w.do("ARSET", fmt.Sprint("array:value:", i), 0, value, value)
	}
}
