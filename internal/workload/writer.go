// Package workload fills real servers with seeded data: the shapes of the
// benchmark, and the shop of the demo dumps.
package workload

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/internal/testserver"
)

// Workload writes one kind of data set. Scale 1 is its usual size.
type Workload func(w *Writer, scale float64)

// Save runs a workload on a fresh server, started with args, and saves its dump at path.
func (load Workload) Save(serverBinary, path string, scale float64, seed uint64, args ...string) error {
	server, err := testserver.Launch(serverBinary, "", args...)
	if err != nil {
		return err
	}
	defer server.Stop()
	now, err := server.Time(context.Background()).Result()
	if err != nil {
		return err
	}
	w := &Writer{pipeline: server.Pipeline(), now: now.Unix(), seed: seed}
	w.reseed(0)
	load(w, scale)
	if w.flush(); w.err != nil {
		return w.err
	}
	return server.SaveAs(path)
}

// Writer pipelines commands and makes up their contents. Its first error sticks.
type Writer struct {
	*rand.Rand
	pipeline redis.Pipeliner
	queued   int
	err      error
	seed     uint64
	now      int64 // on the server's clock, in Unix seconds
}

// reseed starts a stream of numbers that does not depend on what was drawn before.
func (w *Writer) reseed(stream uint64) { w.Rand = rand.New(rand.NewPCG(w.seed, stream)) }

// command is a command's name and arguments, as go-redis takes them.
type command []any

func (w *Writer) do(args ...any) {
	const batchArgs = 20_000
	w.pipeline.Do(context.Background(), args...)
	if w.queued += len(args); w.queued >= batchArgs {
		w.flush()
	}
}

// doEach sends a command that is extended by the arguments of n elements.
func (w *Writer) doEach(start command, n int, element func(i int) command) {
	for i := range n {
		start = append(start, element(i)...)
	}
	w.do(start...)
}

func (w *Writer) flush() {
	if w.err == nil {
		_, w.err = w.pipeline.Exec(context.Background())
	}
	w.pipeline.Discard()
	w.queued = 0
}

func scaled(n int, scale float64) int { return max(int(float64(n)*scale), 1) }

// between returns a number from low to high, both included.
func (w *Writer) between(low, high int) int { return low + w.IntN(high-low+1) }

func (w *Writer) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

var vocabulary = strings.Fields(`linen teapot walnut lantern cotton saucer blanket ceramic garden velvet copper napkin
	candle pillow bamboo kettle mirror stoneware hamper doormat planter tumbler handwoven enamel`)

func (w *Writer) word() string { return w.oneOf(vocabulary...) }

func (w *Writer) words(n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = w.word()
	}
	return strings.Join(words, " ")
}

func (w *Writer) bytes(n int) []byte {
	b := make([]byte, 0, n+8)
	for len(b) < n {
		b = binary.LittleEndian.AppendUint64(b, w.Uint64())
	}
	return b[:n]
}

func (w *Writer) hex(digits int) string { return hex.EncodeToString(w.bytes(digits/2 + 1))[:digits] }

func (w *Writer) uuid() string {
	h := w.hex(30)
	return h[:8] + "-" + h[8:12] + "-4" + h[12:15] + "-a" + h[15:18] + "-" + h[18:]
}
