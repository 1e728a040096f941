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
