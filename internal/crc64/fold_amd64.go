//go:build !purego

package crc64

import (
	"sync"

	"golang.org/x/sys/cpu"
)

// stride is the number of bytes that one round of fold takes: eight lanes of 16.
const stride = 128

// multipliers move the two halves of a lane one stride on. Each exponent is
// one short because a carry-less product of reflected values gains a factor x.
var multipliers = sync.OnceValue(func() *[2]uint64 {
	return &[2]uint64{shift(one, 8*stride+63), shift(one, 8*stride-1)}
})

// fold reduces data, a positive multiple of stride long, to one stride with the same CRC.
//
//go:noescape
func fold(folded *[stride]byte, data []byte, multipliers *[2]uint64)

func checksum(data []byte) uint64 {
	if len(data) < 2*stride || !cpu.X86.HasPCLMULQDQ {
		return updatePortable(0, data)
	}
	var folded [stride]byte
	whole := len(data) &^ (stride - 1)
	fold(&folded, data[:whole], multipliers())
	return updatePortable(updatePortable(0, folded[:]), data[whole:])
}
