//go:build !purego

package keyspace

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"
)

// foldFactors are x^64 and x^128 modulo the polynomial P, and then, without
// their top terms, x^80 / P and P.
var foldFactors = [4]uint64{0xb861, 0xaefc, 0x11303471a041b343, polynomial}

// foldCRC16 reads head and then one or more whole words, by carry-less
// multiplication: each word moves the sum so far on by 64 bits.
//
//go:noescape
func foldCRC16(head uint64, words []byte, factors *[4]uint64) uint16

func crc16(b []byte) uint16 {
	if len(b) < 8 || !cpu.X86.HasPCLMULQDQ {
		return tableCRC16(b)
	}
	// Leading zeros change nothing, so the odd bytes make a word of their own.
	odd := uint(len(b)) % 8
	return foldCRC16(binary.BigEndian.Uint64(b)>>8>>((56-8*odd)%64), b[odd:], &foldFactors)
}
