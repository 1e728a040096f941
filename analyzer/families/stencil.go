package families

import "encoding/binary"

// stencil stands for all names that differ from one name only in the digits of
// its ids. It tests eight bytes at a time.
type stencil struct {
	length int
	words  []stencilWord // all but the last
	last   stencilWord
}

// stencilWord tests each byte by adding to it, which sets its top bit from some
// value on. An xor with text comes first, and leaves:
//
//	0              of a byte that must stay as it is
//	0 to 9         of a digit
//	0x51 to 0x56   of a to f
type stencilWord struct{ text, pastDigits, atLetters, pastLetters uint64 }

const ones, topBits = 0x0101010101010101, 0x8080808080808080

// reach is what sets the top bit of any 7-bit byte that is at least c.
func reach(c byte) uint64 { return 0x80 - uint64(c) }

// misfits sets the top bit of at least one byte, unless the word fits.
func (w *stencilWord) misfits(word uint64) uint64 {
	word ^= w.text
	return word | (word+w.pastDigits)&^((word+w.atLetters)^(word+w.pastLetters))
}

func (s *stencil) fits(name []byte) bool {
	if len(name) != s.length {
		return false
	}
	misfits := s.last.misfits(lastWord(name))
	for i, words := 0, s.words; i < len(words); i++ {
		misfits |= words[i].misfits(binary.LittleEndian.Uint64(name[8*i : 8*i+8 : len(name)]))
	}
	return misfits&topBits == 0
}

// freedom is what a byte of a name may change to without changing its tokens.
type freedom uint8

const (
	unchanged freedom = iota
	anyDigit
	anyHexDigit
)

// stencil cuts one from the name that was split last, reusing words.
func (l *lexer) stencil(words []stencilWord) stencil {
	var buffer [longestMemo]freedom
	name, free := l.name, buffer[:len(l.name)]
	l.findFreedom(free)
	for at := 0; at+8 < len(name); at += 8 {
		words = append(words, stencilWordOf(name[at:at+8], free[at:]))
	}
	last := max(len(name)-8, 0)
	return stencil{len(name), words, stencilWordOf(name[last:], free[last:])}
}

func (l *lexer) findFreedom(free []freedom) {
	for _, t := range l.tokens {
		for i := t.start; t.variable && i < t.end; i++ {
			if charsOf[l.name[i]] == digit {
				free[i] = anyDigit
			}
		}
	}
	for _, id := range l.hexIDs {
		for i := id.start; i < id.end; i++ {
			if charsOf[l.name[i]].only(digit | lowerHex) {
				free[i] = anyHexDigit
			}
		}
	}
}

func stencilWordOf(text []byte, free []freedom) (w stencilWord) {
	for i, c := range text {
		test := stencilWord{text: uint64(c), pastDigits: reach(1)}
		switch free[i] {
		case anyDigit:
			test = stencilWord{text: '0', pastDigits: reach(10)}
		case anyHexDigit:
			test = stencilWord{'0', reach(10), reach('a' ^ '0'), reach('f' ^ '0' + 1)}
		}
		w.text |= test.text << (8 * i)
		w.pastDigits |= test.pastDigits << (8 * i)
		w.atLetters |= test.atLetters << (8 * i)
		w.pastLetters |= test.pastLetters << (8 * i)
	}
	return w
}

// lastWord is the last eight bytes, or all of a shorter text.
func lastWord(text []byte) (word uint64) {
	if len(text) >= 8 {
		return binary.LittleEndian.Uint64(text[len(text)-8:])
	}
	for i, c := range text {
		word |= uint64(c) << (8 * i)
	}
	return word
}
