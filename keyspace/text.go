package keyspace

import (
	"math"
	"math/bits"
)

// Text is a string without its bytes: all that a memory layout needs to know.
type Text struct {
	Len   int64 // of the text, also where it is an integer
	Int   int64
	IsInt bool // the text is the canonical decimal form of Int
}

// MaxIntLen is the length of the longest canonical integer.
const MaxIntLen = len("-9223372036854775808")

// TextOf describes b.
func TextOf(b []byte) Text {
	if len(b) == 0 || b[0] > '9' {
		return Text{Len: int64(len(b))}
	}
	n, isInt := ParseInt(b)
	return Text{Len: int64(len(b)), Int: n, IsInt: isInt}
}

// IntText describes the decimal form of n.
func IntText(n int64) Text {
	if n < 0 {
		return Text{Len: 1 + digits(-uint64(n)), Int: n, IsInt: true}
	}
	return Text{Len: digits(uint64(n)), Int: n, IsInt: true}
}

// ParseInt reads b as the server does when it decides whether to store an
// integer: no plus sign, no leading zero, no "-0" and no overflow.
func ParseInt(b []byte) (int64, bool) {
	negative := len(b) > 1 && b[0] == '-'
	if negative {
		b = b[1:]
	}
	if len(b) == 0 || len(b) >= MaxIntLen || b[0] == '0' && (negative || len(b) > 1) {
		return 0, false
	}
	var n uint64
	for _, c := range b {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	switch {
	case negative && n <= -math.MinInt64:
		return -int64(n), true
	case n <= math.MaxInt64:
		return int64(n), true
	}
	return 0, false
}

var powersOfTen = [20]uint64{
	0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

func digits(n uint64) int64 {
	// 1233/4096 is log10(2), so this is the count or one short of it.
	count := bits.Len64(n) * 1233 >> 12
	if n >= powersOfTen[count] {
		count++
	}
	return int64(count)
}
