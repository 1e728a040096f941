package keyspace

import (
	"bytes"
	"math/bits"
)

// Glob is a pattern of SCAN MATCH. It matches raw bytes:
//
//	?       any one byte
//	[a-f_]  one byte of a set; [^a-f_] is one byte outside it
//	*       any bytes, or none
//	\*      the next byte itself
//	\xHH    the byte HH, which servers lack: it makes an escaped name a pattern
//
// Stars cut a pattern into runs of fixed length. The first and the last are
// tied to the ends of the name, and each one between takes the earliest place
// that fits, so matching never backtracks. A Glob is safe for concurrent use.
type Glob struct {
	pattern    string
	head, tail run
	middle     []run
	hasStar    bool
	minLen     int
}

// CompileGlob prepares a pattern. As on a server, every string is one.
func CompileGlob(pattern string) *Glob {
	g := &Glob{pattern: pattern}
	var runs []run
	for rest, more := pattern, true; more; {
		var r run
		r, rest, more = parseRun(rest)
		runs = append(runs, r)
		g.minLen += len(r.text)
	}
	g.head, g.hasStar = runs[0], len(runs) > 1
	if !g.hasStar {
		return g
	}
	g.tail = runs[len(runs)-1]
	for _, r := range runs[1 : len(runs)-1] {
		if len(r.text) > 0 {
			g.middle = append(g.middle, r)
		}
	}
	if pattern != "*" {
		g.minLen = max(g.minLen, 1) // a server does not match the empty name with **
	}
	return g
}

// String returns the pattern as it was given.
func (g *Glob) String() string { return g.pattern }

// Match reports whether the whole name fits the pattern.
func (g *Glob) Match(name []byte) bool {
	if len(name) < g.minLen || !g.head.starts(name) {
		return false
	}
	if !g.hasStar {
		return len(name) == g.minLen
	}
	tailAt := len(name) - len(g.tail.text)
	if !g.tail.starts(name[tailAt:]) {
		return false
	}
	name = name[len(g.head.text):tailAt]
	for i := range g.middle {
		at := g.middle[i].index(name)
		if at < 0 {
			return false
		}
		name = name[at+len(g.middle[i].text):]
	}
	return true
}

// run is a stretch of a pattern with no star in it.
type run struct {
	text []byte    // one byte for each position
	sets []byteSet // what each position admits; nil if that is just text
}

// starts reports whether name, which is long enough, starts with the run.
func (r *run) starts(name []byte) bool {
	if r.sets == nil {
		return len(r.text) == 0 || bytes.Equal(name[:len(r.text)], r.text)
	}
	for i := range r.sets {
		if !r.sets[i].has(name[i]) {
			return false
		}
	}
	return true
}

func (r *run) index(name []byte) int {
	if r.sets == nil {
		return bytes.Index(name, r.text)
	}
	for at := 0; at+len(r.sets) <= len(name); at++ {
		if r.starts(name[at:]) {
			return at
		}
	}
	return -1
}

// parseRun reads up to the first star, and returns what follows it.
func parseRun(pattern string) (r run, rest string, starred bool) {
	literal := true
	for pattern != "" && pattern[0] != '*' {
		var set byteSet
		set, pattern = parsePosition(pattern)
		c, isOnly := set.only()
		r.text, r.sets, literal = append(r.text, c), append(r.sets, set), literal && isOnly
	}
	if literal {
		r.sets = nil
	}
	if pattern == "" {
		return r, "", false
	}
	return r, pattern[1:], true
}

func parsePosition(pattern string) (set byteSet, rest string) {
	switch pattern[0] {
	case '?':
		return set.inverse(), pattern[1:]
	case '[':
		if len(pattern) > 1 && pattern[1] == '^' {
			set, rest = parseClass(pattern[2:])
			return set.inverse(), rest
		}
		return parseClass(pattern[1:])
	}
	c, rest := cutByte(pattern)
	if quoted(pattern) {
		c, rest = pattern[1], pattern[2:]
	}
	set.add(c)
	return set, rest
}

// parseClass keeps the server's quirks: the closing bracket is optional, a
// quoted byte starts no range, and any byte ends one, even a bracket.
func parseClass(pattern string) (set byteSet, rest string) {
	for pattern != "" {
		switch from, after := cutByte(pattern); {
		case pattern[0] == ']':
			return set, after
		case quoted(pattern):
			set.add(pattern[1])
			pattern = pattern[2:]
		case len(after) > 1 && after[0] == '-':
			var to byte
			to, pattern = cutByte(after[1:])
			set.addRange(from, to)
		default:
			set.add(from)
			pattern = after
		}
	}
	return set, ""
}

// quoted reports whether pattern starts with a backslash that quotes a byte.
func quoted(pattern string) bool {
	_, isHex := escapedByte(pattern)
	return len(pattern) > 1 && pattern[0] == '\\' && !isHex
}

func cutByte(pattern string) (byte, string) {
	if c, isHex := escapedByte(pattern); isHex {
		return c, pattern[escapeLen:]
	}
	return pattern[0], pattern[1:]
}

type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c>>6]>>(c&63)&1 != 0 }

func (s *byteSet) add(c byte) { s[c>>6] |= 1 << (c & 63) }

// addRange orders bytes as signed, as servers do on x86-64.
func (s *byteSet) addRange(from, to byte) {
	a, b := int(int8(from)), int(int8(to))
	for c := min(a, b); c <= max(a, b); c++ {
		s.add(byte(c))
	}
}

func (s *byteSet) inverse() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

// only returns the set's member, if it has exactly one.
func (s *byteSet) only() (member byte, isOnly bool) {
	count := 0
	for i, word := range s {
		if word != 0 {
			member, count = byte(i<<6+bits.TrailingZeros64(word)), count+bits.OnesCount64(word)
		}
	}
	return member, count == 1
}
