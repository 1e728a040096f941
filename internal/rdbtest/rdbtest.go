// Package rdbtest builds dumps byte by byte, for tests of what no server at
// hand writes: old and new layouts, damage and extremes. Every part is a
// string, so that parts join with +.
package rdbtest

import (
	"encoding/binary"
	"strings"

	"github.com/rdbcost/rdbcost/internal/crc64"
	"github.com/rdbcost/rdbcost/keyspace"
)

// End closes a dump the way a server with rdbchecksum off does.
const End = "\xff\x00\x00\x00\x00\x00\x00\x00\x00"

// Dump puts a magic before the parts, and the end and a checksum after them.
func Dump(magic string, parts ...string) []byte {
	return summed(magic + strings.Join(parts, "") + "\xff")
}

// Payload is what DUMP replies for a type byte and value.
func Payload(version int, typeAndValue string) []byte {
	return summed(typeAndValue + Little(int64(version), 2))
}

func summed(text string) []byte {
	data := []byte(text)
	return binary.LittleEndian.AppendUint64(data, crc64.Checksum(data))
}

// Key is a type byte, a name and the parts of a value.
func Key(typeByte byte, name string, value ...string) string {
	return string([]byte{typeByte}) + Strings(name) + strings.Join(value, "")
}

// Aux is a named field about the server.
func Aux(name, value string) string { return "\xfa" + Strings(name, value) }

// Little is n in width bytes, little-endian.
func Little(n int64, width int) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(n))[:width])
}

func big(n uint64, width int) string {
	return string(binary.BigEndian.AppendUint64(nil, n)[8-width:])
}

// ID is a raw stream id.
func ID(millis, seq uint64) string { return big(millis, 8) + big(seq, 8) }

// Lengths writes each number in its shortest form.
func Lengths(numbers ...uint64) (out string) {
	for _, n := range numbers {
		switch {
		case n < 1<<6:
			out += big(n, 1)
		case n < 1<<14:
			out += big(0x4000|n, 2)
		case n < 1<<32:
			out += "\x80" + big(n, 4)
		default:
			out += "\x81" + big(n, 8)
		}
	}
	return out
}

// Strings writes each text after its length.
func Strings(texts ...string) (out string) {
	for _, text := range texts {
		out += Lengths(uint64(len(text))) + text
	}
	return out
}

// Compressed writes a text as a string under LZF. It finds only runs of one byte.
func Compressed(text string) string {
	const longestLiteral, shortestRun, longestRun = 32, 9, 264
	var out []byte
	runAt := func(at int) (n int) {
		for at > 0 && at+n < len(text) && n < longestRun && text[at+n] == text[at-1] {
			n++
		}
		return n
	}
	for at := 0; at < len(text); {
		n := runAt(at)
		if n >= shortestRun {
			out = append(out, 0xE0, byte(n-shortestRun), 0)
		} else {
			for n = 1; n < longestLiteral && at+n < len(text) && runAt(at+n) < shortestRun; {
				n++
			}
			out = append(append(out, byte(n-1)), text[at:at+n]...)
		}
		at += n
	}
	return "\xc3" + Lengths(uint64(len(out)), uint64(len(text))) + string(out)
}

// Listpack packs the entries, each integer in its narrowest form.
func Listpack(entries ...string) string {
	var body []byte
	for _, text := range entries {
		entry := listpackEntry(text)
		back := []byte{byte(len(entry) & 127)}
		for rest := len(entry) >> 7; rest > 0; rest >>= 7 {
			back[0] |= 128
			back = append([]byte{byte(rest & 127)}, back...)
		}
		body = append(append(body, entry...), back...)
	}
	return Little(int64(len(body)+7), 4) + entryCount(entries) + string(body) + "\xff"
}

func entryCount(entries []string) string { return Little(int64(min(len(entries), 0xFFFF)), 2) }

func listpackEntry(text string) string {
	n, isInt := keyspace.ParseInt([]byte(text))
	switch size := uint64(len(text)); {
	case !isInt && size < 1<<6:
		return big(0x80|size, 1) + text
	case !isInt && size < 1<<12:
		return big(0xE000|size, 2) + text
	case !isInt:
		return "\xf0" + Little(int64(size), 4) + text
	case uint64(n) < 1<<7:
		return Little(n, 1)
	case fits(n, 13):
		return big(0xC000|uint64(n)&0x1FFF, 2)
	}
	width := widthOf(n)
	return map[int]string{2: "\xf1", 3: "\xf2", 4: "\xf3", 8: "\xf4"}[width] + Little(n, width)
}

// Ziplist packs the entries, each integer in its narrowest form.
func Ziplist(entries ...string) string {
	var body []byte
	previous := 0
	for _, text := range entries {
		entry := Little(int64(previous), 1)
		if previous >= 254 {
			entry = "\xfe" + Little(int64(previous), 4)
		}
		switch n, isInt := keyspace.ParseInt([]byte(text)); {
		case !isInt:
			entry += Strings(text)
		case uint64(n) <= 12:
			entry += Little(0xF1+n, 1)
		default:
			width := widthOf(n)
			entry += map[int]string{1: "\xfe", 2: "\xc0", 3: "\xf0", 4: "\xd0", 8: "\xe0"}[width] + Little(n, width)
		}
		body, previous = append(body, entry...), len(entry)
	}
	return Little(int64(len(body)+11), 4) + Little(int64(len(body)+10-previous), 4) + entryCount(entries) + string(body) + "\xff"
}

// Intset packs the numbers in width bytes each.
func Intset(width int, numbers ...int64) string {
	out := Little(int64(width), 4) + Little(int64(len(numbers)), 4)
	for _, n := range numbers {
		out += Little(n, width)
	}
	return out
}

func fits(n int64, bits int) bool { return n == n<<(64-bits)>>(64-bits) }

func widthOf(n int64) int {
	for width := 1; width <= 4; width++ {
		if fits(n, 8*width) {
			return width
		}
	}
	return 8
}
