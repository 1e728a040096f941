package keyspace

import (
	"math/rand/v2"
	"testing"
)

func TestBothWaysGiveTheSameCRC16(t *testing.T) {
	random, text := rand.NewChaCha8([32]byte{}), make([]byte, 300)
	for range 20 {
		_, _ = random.Read(text)
		for length := range text {
			if got, want := crc16(text[:length]), tableCRC16(text[:length]); got != want {
				t.Fatalf("%x gives %#x, want %#x", text[:length], got, want)
			}
		}
	}
}
