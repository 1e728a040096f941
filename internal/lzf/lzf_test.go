package lzf

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

// bytewise is LZF at its plainest. It returns what comes before any damage.
func bytewise(src []byte) (out []byte, sound bool) {
	for len(src) > 0 {
		kind, low := int(src[0]>>5), int(src[0]&31)
		size := map[int]int{0: low + 2, 7: 3}[kind]
		if size = max(size, 2); len(src) < size {
			return out, false
		}
		token := src[:size]
		src = src[size:]
		if kind == 0 {
			out = append(out, token[1:]...)
			continue
		}
		count, distance := kind+2, low<<8+int(token[size-1])+1
		if kind == 7 {
			count += int(token[1])
		}
		if distance > len(out) {
			return out, false
		}
		for range count {
			out = append(out, out[len(out)-distance])
		}
	}
	return out, true
}

func agreesWithBytewise(t *testing.T, src []byte) {
	want, sound := bytewise(src)
	var d Decoder
	if got, err := d.Expand(src, len(want)); (err == nil) != sound || sound && !bytes.Equal(got, want) {
		t.Fatalf("Expand gives %d bytes and %v, want %d bytes", len(got), err, len(want))
	}
	for _, size := range []int{len(want) - 1, len(want) + 1} {
		if _, err := d.Expand(src, max(size, 0)); size >= 0 && !errors.Is(err, ErrCorrupt) {
			t.Fatalf("Expand takes %d bytes for %d", len(want), size)
		}
	}
	for _, n := range []int{0, min(1, len(want)), len(want) / 3, len(want)} {
		if got, err := d.Prefix(src[:min(len(src), InputFor(n))], n); err != nil || !bytes.Equal(got, want[:n]) {
			t.Fatalf("Prefix of %d bytes is wrong: %v", n, err)
		}
	}
	if _, err := d.Prefix(src, len(want)+1); err == nil {
		t.Fatal("Prefix reads past the end")
	}
	r := new(Reader)
	for _, input := range []io.Reader{bytes.NewReader(src), iotest.HalfReader(bytes.NewReader(src))} {
		r.Reset(input)
		if got, err := io.ReadAll(r); (err == nil) != sound || !bytes.Equal(got, want) {
			t.Fatalf("Reader gives %d bytes and %v, want %d bytes", len(got), err, len(want))
		}
	}
	if len(want) > MaxRatio*len(src) {
		t.Fatalf("%d bytes hold %d", len(src), len(want))
	}
}

func TestRandomTokens(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 60 {
		var src []byte
		for size, goal := 0, 1<<(round%20); size < goal; {
			count, distance := 3+random.IntN(1<<random.IntN(9)+6), random.IntN(max(1, min(size, 1<<random.IntN(14))))
			switch {
			case size == 0 || random.IntN(2) == 0:
				count = 1 + random.IntN(maxLiteral)
				src = append(src, byte(count-1))
				for range count {
					src = append(src, byte(random.Uint32()))
				}
			case count < 9:
				src = append(src, byte((count-2)<<5|distance>>8), byte(distance))
			default:
				src = append(src, byte(7<<5|distance>>8), byte(count-9), byte(distance))
			}
			size += count
		}
		if _, sound := bytewise(src); !sound {
			t.Fatal("the generator wrote damage")
		}
		agreesWithBytewise(t, src)
		agreesWithBytewise(t, src[:len(src)-1])
	}
}

func FuzzLZF(f *testing.F) {
	for _, seed := range []string{"", "\x00a\x40\x00", "\x01ab\xe0\xff\x01", "\x00a\x20\x01", "\x1fshort", "\x00a\xe0\x00", "\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(agreesWithBytewise)
}
