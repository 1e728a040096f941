package keyspace

import "bytes"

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
	t := &crc16Tables
	for ; len(b) >= 8; b = b[8:] {
		crc = t[7][b[0]^byte(crc>>8)] ^ t[6][b[1]^byte(crc)] ^
			(t[5][b[2]] ^ t[4][b[3]] ^ t[3][b[4]] ^ t[2][b[5]] ^ t[1][b[6]] ^ t[0][b[7]])
	}
	for _, c := range b {
		crc = crc<<8 ^ t[0][c^byte(crc>>8)]
	}
	return crc
}
