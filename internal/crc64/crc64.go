// Package crc64 computes the CRC-64/Jones that ends an RDB dump: reflected,
// starting from zero, with no final xor.
//
// A checksum is a polynomial over GF(2) whose bit 63 is the coefficient of x^0.
package crc64

import (
	"encoding/binary"
	"sync"
)

const (
	polynomial = 0x95AC9329AC4BC9B5
	one        = 1 << 63
)

// Checksum returns the CRC of data.
func Checksum(data []byte) uint64 { return checksum(data) }

// tables()[n][b] is the CRC of byte b followed by n zero bytes.
var tables = sync.OnceValue(func() *[8][256]uint64 {
	t := new([8][256]uint64)
	for b := range 256 {
		crc := uint64(b)
		for n := range t {
			for range 8 {
				crc = timesX(crc)
			}
			t[n][b] = crc
		}
	}
	return t
})

func updatePortable(crc uint64, data []byte) uint64 {
	t := tables()
	for ; len(data) >= 8; data = data[8:] {
		crc ^= binary.LittleEndian.Uint64(data)
		crc = t[7][byte(crc)] ^ t[6][byte(crc>>8)] ^ t[5][byte(crc>>16)] ^ t[4][byte(crc>>24)] ^
			t[3][byte(crc>>32)] ^ t[2][byte(crc>>40)] ^ t[1][byte(crc>>48)] ^ t[0][crc>>56]
	}
	for _, b := range data {
		crc = t[0][byte(crc)^b] ^ crc>>8
	}
	return crc
}

func timesX(a uint64) uint64 { return a>>1 ^ -(a&1)&polynomial }

func multiply(a, b uint64) (product uint64) {
	for ; a != 0; a, b = a<<1, timesX(b) {
		product ^= -(a >> 63) & b
	}
	return product
}

// powers[n] is x^(2^n).
var powers = func() (powers [63]uint64) {
	for n, power := 0, timesX(one); n < len(powers); n, power = n+1, multiply(power, power) {
		powers[n] = power
	}
	return powers
}()

// shift returns a times x^bits: what a CRC becomes after that many zero bits.
func shift(a uint64, bits int64) uint64 {
	for n := 0; bits > 0; n, bits = n+1, bits>>1 {
		if bits&1 != 0 {
			a = multiply(a, powers[n])
		}
	}
	return a
}

// Sum is the CRC of a stream whose pieces arrive in any order, from any goroutine.
type Sum struct {
	mu  sync.Mutex
	crc uint64 // of the first end bytes, with zeros for the pieces still missing
	end int64
}

// Add takes in the piece that starts at offset.
func (s *Sum) Add(piece []byte, offset int64) {
	crc, end := Checksum(piece), offset+int64(len(piece))
	s.mu.Lock()
	defer s.mu.Unlock()
	last := max(s.end, end)
	s.crc, s.end = shift(s.crc, 8*(last-s.end))^shift(crc, 8*(last-end)), last
}

// Value returns the CRC of the stream, once each piece has been added.
func (s *Sum) Value() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.crc
}
