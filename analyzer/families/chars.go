package families

import "strings"

// chars is a set of kinds of byte.
type chars uint16

const (
	digit    chars = 1 << iota
	lowerHex       // a to f
	lowerRest
	upperHex
	upperRest
	nonASCII
	joiner  // punctuation within a segment, as in cache_page or 10.0.0.1
	divider // punctuation between segments, as in user:7 or views/items
	control

	lower    = lowerHex | lowerRest
	upper    = upperHex | upperRest
	hexDigit = digit | lowerHex | upperHex
	wordChar = digit | lower | upper | nonASCII
)

func (c chars) only(allowed chars) bool { return c&^allowed == 0 }
func (c chars) has(some chars) bool     { return c&some != 0 }

var charsOf = func() (table [256]chars) {
	for c := range table {
		table[c] = classifyByte(byte(c))
	}
	return table
}()

func classifyByte(c byte) chars {
	switch {
	case '0' <= c && c <= '9':
		return digit
	case 'a' <= c && c <= 'f':
		return lowerHex
	case 'g' <= c && c <= 'z':
		return lowerRest
	case 'A' <= c && c <= 'F':
		return upperHex
	case 'G' <= c && c <= 'Z':
		return upperRest
	case c >= 0x80:
		return nonASCII
	case c < ' ' || c == 0x7f:
		return control
	case strings.IndexByte(":/|{}#", c) >= 0:
		return divider
	}
	return joiner
}

// span returns the end of the run of allowed bytes at name[from:], and the kinds in it.
func span(name []byte, from int, allowed chars) (end int, seen chars) {
	for i, c := range name[from:] {
		kind := charsOf[c]
		if kind&allowed == 0 {
			return from + i, seen
		}
		seen |= kind
	}
	return len(name), seen
}
