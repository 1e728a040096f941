package crc64

import (
	"math/rand/v2"
	"testing"
)

func bitwise(data []byte) (crc uint64) {
	for _, b := range data {
		crc ^= uint64(b)
		for range 8 {
			if crc&1 == 1 {
				crc = crc>>1 ^ polynomial
			} else {
				crc >>= 1
			}
		}
	}
	return crc
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // never fails
	return data
}

func TestCheckValue(t *testing.T) {
	if got := Checksum([]byte("123456789")); got != 0xe9c6d914c4b8d9ca {
		t.Errorf("got %x", got)
	}
}

func TestEveryPathAgreesAtEverySizeAndAlignment(t *testing.T) {
	data := noise(100_000)
	pieces := [][]byte{data}
	for size := range 1100 {
		pieces = append(pieces, data[size%17:][:size])
	}
	for _, piece := range pieces {
		if fast, portable, want := Checksum(piece), updatePortable(0, piece), bitwise(piece); fast != want || portable != want {
			t.Fatalf("%d bytes give %x, and %x portably, want %x", len(piece), fast, portable, want)
		}
	}
}

func TestSumTakesPiecesInAnyOrder(t *testing.T) {
	const pieceBytes = 777
	data, random := noise(100_000), rand.New(rand.NewPCG(1, 2))
	for range 10 {
		var sum Sum
		for _, n := range random.Perm(len(data)/pieceBytes + 1) {
			start := n * pieceBytes
			sum.Add(data[start:min(start+pieceBytes, len(data))], int64(start))
			sum.Add(nil, int64(start))
		}
		if got, want := sum.Value(), Checksum(data); got != want {
			t.Fatalf("got %x, want %x", got, want)
		}
	}
}
