package keyspace

import (
	"bytes"
	"encoding/binary"
)

// NumSlots is the number of cluster hash slots.
const NumSlots = 16384

// Slot returns the cluster slot of a key name.
func Slot(name []byte) int {
	slot, _ := SlotAndTag(name)
	return slot
}

// SlotAndTag also returns the hash tag: the text inside the first pair of
// braces, which then decides the slot alone. The tag is nil if there is none.
func SlotAndTag(name []byte) (slot int, tag []byte) {
	if open := bytes.IndexByte(name, '{'); open >= 0 {
		if length := bytes.IndexByte(name[open+1:], '}'); length > 0 {
			tag = name[open+1 : open+1+length]
			name = tag
		}
	}
	return int(crc16(name) % NumSlots), tag
}

// crc16Tables[n][b] is the CRC-16/XMODEM of byte b followed by n zero bytes.
var crc16Tables = func() (tables [8][256]uint16) {
	const polynomial = 0x1021
	for b := range 256 {
		crc := uint16(b) << 8
		for n := range tables {
			for range 8 {
				crc = crc<<1 ^ crc>>15*polynomial
			}
			tables[n][b] = crc
		}
	}
	return tables
}()

func crc16(b []byte) (crc uint16) {
	if len(b) < 8 {
		for _, c := range b {
			crc = crc<<8 ^ crc16Tables[0][c^byte(crc>>8)]
		}
		return crc
	}
	// Leading zeros change nothing, so the odd bytes make a word of their own.
	odd := len(b) % 8
	crc = crc16Word(binary.BigEndian.Uint64(b) >> 8 >> (56 - 8*odd))
	for b = b[odd:]; len(b) >= 8; b = b[8:] {
		crc = crc16Word(binary.BigEndian.Uint64(b) ^ uint64(crc)<<48)
	}
	return crc
}

func crc16Word(w uint64) uint16 {
	t := &crc16Tables
	return t[7][w>>56] ^ t[6][byte(w>>48)] ^ t[5][byte(w>>40)] ^ t[4][byte(w>>32)] ^
		t[3][byte(w>>24)] ^ t[2][byte(w>>16)] ^ t[1][byte(w>>8)] ^ t[0][byte(w)]
}
