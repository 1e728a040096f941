package workload

import (
	"fmt"
	"math"
	"strconv"
)

// farFuture is an expiry, in Unix seconds, that no benchmark outlives.
const farFuture int64 = 4_000_000_000

func (w *Writer) farExpiry(spread int64) int64 { return farFuture + w.Int64N(spread) }

// Tiny is 5 M small strings, a third with a TTL: the cost of a key dominates.
func Tiny(w *Writer, scale float64) {
	for i := range scaled(5_000_000, scale) {
		set := command{"SET", "", w.IntN(100_000)}
		switch i % 5 {
		case 3:
			set[1] = "rate:" + w.uuid()
		case 4:
			set[1] = fmt.Sprintf("img:%d:owner", i)
		default:
			set[1] = fmt.Sprintf("user:%d:event:%d", i/20, w.Uint64()>>24)
		}
		if i%2 == 0 {
			set[2] = "v" + w.hex(8)
		}
		if i%3 == 0 {
			set = append(set, "EXAT", w.farExpiry(86400))
		}
		w.do(set...)
	}
}

// Mixed is 1 M keys of every type and encoding, mostly text that compresses.
func Mixed(w *Writer, scale float64) {
	for i := range scaled(1_000_000, scale) {
		switch permille := w.IntN(1000); {
		case permille < 350:
			page := fmt.Sprintf(`{"id": %d, "title": %q, "tags": [%q, %q, %q, %q, %q], "body": %q}`,
				i, w.words(6), w.word(), w.word(), w.word(), w.word(), w.word(), w.words(w.between(5, 149)))
			w.do("SET", fmt.Sprintf("cache:product:%d:%s", i, w.oneOf("en", "de", "fr")), page, "EXAT", w.farExpiry(3600))
		case permille < 600:
			key := "session:" + w.uuid()
			w.doEach(command{"HSET", key, "user", i, "agent", w.words(w.between(2, 9)), "token", w.hex(32)}, w.IntN(12),
				func(n int) command { return command{"attr" + strconv.Itoa(n), w.word()} })
			w.do("EXPIREAT", key, w.farExpiry(86400))
		case permille < 800:
			w.do("SET", fmt.Sprintf("counter:%s:%d", w.word(), i), w.Int64N(int64(math.Pow10(w.between(1, 11)))))
		case permille < 870:
			prefix := [...]string{"u", ""}[i%2]
			w.doEach(command{"SADD", fmt.Sprint("followers:", i)}, w.longTail(4),
				func(int) command { return command{prefix + strconv.Itoa(w.IntN(1e7))} })
		case permille < 940:
			w.doEach(command{"ZADD", fmt.Sprintf("feed:{%d}:rank", i)}, w.longTail(5),
				func(int) command { return command{w.IntN(1e9), fmt.Sprint("post:", w.IntN(1e8))} })
		case permille < 998:
			w.doEach(command{"RPUSH", fmt.Sprintf("queue:%s:%d", w.word(), i)}, w.longTail(4),
				func(int) command { return command{w.words(4)} })
		default:
			for n := range int64(w.between(1, 299)) {
				w.do("XADD", fmt.Sprint("audit:", i), fmt.Sprintf("%d-0", 1_700_000_000_000+n*37), "action", w.word(), "actor", w.IntN(1e6))
			}
		}
	}
}

// longTail draws a collection's length from a Pareto distribution, below 3,001.
func (w *Writer) longTail(least float64) int {
	return int(math.Mod(least*math.Exp(w.ExpFloat64()/1.1), 3000)) + 1
}

// Big is a few hundred large collections and blobs: the cost of an element dominates.
func Big(w *Writer, scale float64) {
	const batch = 1000
	for i := range scaled(40, scale) {
		for round := range w.between(10, 99) {
			first := round * batch
			w.doEach(command{"HSET", fmt.Sprint("cart:", i)}, batch,
				func(n int) command { return command{fmt.Sprint("sku:", first+n), w.words(w.between(1, 7))} })
			w.doEach(command{"ZADD", fmt.Sprint("board:", i)}, batch,
				func(n int) command { return command{w.Float64() * 1e6, fmt.Sprint("player:", first+n)} })
			w.doEach(command{"SADD", fmt.Sprint("seen:", i)}, batch, func(int) command { return command{w.hex(16)} })
			w.doEach(command{"RPUSH", fmt.Sprint("log:", i)}, batch, func(int) command { return command{w.words(8)} })
		}
		w.do("SET", fmt.Sprint("blob:", i), w.bytes(w.IntN(2<<20)))
		w.do("SET", fmt.Sprint("page:", i), w.words(w.IntN(400_000)))
	}
}

// Patternless is 3 M names of random bytes, which form no family.
func Patternless(w *Writer, scale float64) {
	for i := range scaled(3_000_000, scale) {
		w.do("SET", w.bytes(w.between(8, 40)), i)
	}
}

// HugeHash is one hash of 3 M fields.
func HugeHash(w *Writer, scale float64) {
	for i := range scaled(3_000_000, scale) {
		w.do("HSET", "hash", fmt.Sprint("field:", i), w.words(3))
	}
}

// HugeString is one string of 400 MB, or less. A server takes no more than 512 MiB.
func HugeString(w *Writer, scale float64) {
	const piece = 1_000_000
	for range scaled(400, min(scale, 1)) {
		w.do("APPEND", "string", w.words(piece / 5)[:piece])
		w.flush()
	}
}
