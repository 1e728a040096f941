package workload

import (
	"fmt"
	"strconv"
)

// These each write one kind of data with random sizes. At scale 1 it takes
// 10 MB or more on every server.

// Strings are integers and texts of up to 400 bytes, a third with a TTL.
func Strings(w *Writer, scale float64) {
	for i := range scaled(90_000, scale) {
		name, value := padTo(fmt.Sprint("string:", i), w.logUniform(60)), w.text(400)
		if i%3 == 0 {
			w.do("SET", name, value, "EX", 1_000_000_000)
		} else {
			w.do("SET", name, value)
		}
	}
}

// text is an integer one time in five, and otherwise up to longest bytes.
func (w *Writer) text(longest int) string {
	if w.IntN(5) == 0 {
		return strconv.Itoa(w.logUniform(1 << 40))
	}
	return w.hex(w.logUniform(longest))
}

// SmallHashes have up to 40 short fields.
func SmallHashes(w *Writer, scale float64) {
	for i := range scaled(17_000, scale) {
		w.doEach(command{"HSET", fmt.Sprint("hash:", i)}, w.between(1, 40), func(i int) command { return command{padded(i, 12), w.text(64)} })
	}
}

// LargeHashes have up to 3,000 fields, and values too long to pack.
func LargeHashes(w *Writer, scale float64) {
	for i := range scaled(400, scale) {
		w.doEach(command{"HSET", fmt.Sprint("hash:", i)}, 4+w.logUniform(3000), func(i int) command { return command{padded(i, 12), w.text(300)} })
	}
}

// Sets hold integers or texts, up to 3,000 of them.
func Sets(w *Writer, scale float64) {
	for key := range scaled(900, scale) {
		w.doEach(command{"SADD", fmt.Sprint("set:", key)}, w.logUniform(3000), func(i int) command {
			if key%4 == 0 {
				return command{w.IntN(1 << 20)}
			}
			return command{padded(i, w.between(4, 50))}
		})
	}
}

// SortedSets have up to 3,000 members, with whole or fractional scores.
func SortedSets(w *Writer, scale float64) {
	for key := range scaled(450, scale) {
		w.doEach(command{"ZADD", fmt.Sprint("zset:", key)}, w.logUniform(3000), func(i int) command {
			return command{float64(w.IntN(1<<30)) / float64(1+key%2*99), padded(i, w.between(4, 50))}
		})
	}
}

// Lists have up to 3,000 items.
func Lists(w *Writer, scale float64) {
	for key := range scaled(450, scale) {
		w.doEach(command{"RPUSH", fmt.Sprint("list:", key)}, w.logUniform(3000), func(int) command { return command{w.text(600)} })
	}
}

// Streams have up to 5,000 entries, and up to three groups with entries pending.
func Streams(w *Writer, scale float64) {
	for key := range scaled(170, scale) {
		w.stream(fmt.Sprint("stream:", key), w.logUniform(5000), key%4, func(int) string { return w.text(600) })
	}
}

// FieldTTLs are hashes of up to 2,000 fields, of which all or some expire,
// together or apart. It needs Redis from 7.4 or Valkey from 9.0.
func FieldTTLs(w *Writer, scale float64) {
	for key := range scaled(5000, scale) {
		fields := w.logUniform(20)
		if key%25 == 0 {
			fields = w.logUniform(2000)
		}
		gap := int64(w.logUniform(100_000) - 1)
		w.expiringHash(fmt.Sprint("hash:", key), fields, w.between(1, 3), gap, w.between(4, 40), w.between(1, 250))
	}
}
