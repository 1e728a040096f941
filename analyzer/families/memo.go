package families

import (
	"encoding/binary"
	"math/bits"
)

// Most names differ from an earlier one only in the digits of their ids, to
// which the lexer is blind. The memo recognises such a name eight bytes at a
// time, and repeats what the lexer and the trie said about the earlier one.
//
//	name     rate:17:9f3c21ab
//	hashed   r0t0:00:00000000    every hex digit as 0
//	stencil  rate:##:????????    # takes any digit, ? any hex digit

const (
	memoSets    = 512
	memoWays    = 2
	longestMemo = 128
)

type memo[T any] struct {
	sets [memoSets]memoSet[T]
}

type memoSet[T any] struct {
	ways [memoWays]stencil[T]
	// missed is the last hash that was not found. Only one that comes again
	// earns a stencil, so that names with no pattern cost little.
	missed uint64
}

// stencil stands for all names that have its hash and agree with its words.
type stencil[T any] struct {
	hash  uint64
	words []stencilWord
	id    ID
	leaf  *Tracked[T] // nil until the trie has been asked
}

// stencilWord is eight bytes of a name, and those of their bits that count.
type stencilWord struct{ text, fixed uint64 }

// find returns the stencil that fits the name, or nil.
func (m *memo[T]) find(name []byte, hash uint64) *stencil[T] {
	set := &m.sets[hash%memoSets]
	for i := range set.ways {
		if s := &set.ways[i]; s.hash == hash && s.fits(name) {
			return s
		}
	}
	return nil
}

func (s *stencil[T]) fits(name []byte) bool {
	if len(s.words) != len(name)/8+1 {
		return false
	}
	last := len(s.words) - 1
	differing := (lastWord(name) ^ s.words[last].text) & s.words[last].fixed
	for i, w := range s.words[:last] {
		differing |= (binary.LittleEndian.Uint64(name[8*i:]) ^ w.text) & w.fixed
	}
	return differing == 0
}

// remember cuts a stencil from the name that the lexer split last, or returns nil.
func (m *memo[T]) remember(l *lexer, hash uint64) *stencil[T] {
	set := &m.sets[hash%memoSets]
	if set.missed != hash || len(l.name) > longestMemo {
		set.missed = hash
		return nil
	}
	words := set.ways[memoWays-1].words[:0]
	copy(set.ways[1:], set.ways[:])

	var buffer [longestMemo]byte
	name, fixed := l.name, buffer[:len(l.name)]
	l.fixedBits(fixed)
	for ; len(name) >= 8; name, fixed = name[8:], fixed[8:] {
		words = append(words, stencilWord{binary.LittleEndian.Uint64(name), binary.LittleEndian.Uint64(fixed)})
	}
	words = append(words, stencilWord{lastWord(name), lastWord(fixed)})
	set.ways[0], set.missed = stencil[T]{hash: hash, words: words, id: idOf(l.tokens)}, 0
	return &set.ways[0]
}

func (m *memo[T]) forgetLeaves() {
	for i := range m.sets {
		for way := range m.sets[i].ways {
			m.sets[i].ways[way].leaf = nil
		}
	}
}

// fixedBits gives, for each byte of the name, the bits that its tokens rest on
// beyond its being a hex digit or not.
func (l *lexer) fixedBits(fixed []byte) {
	const letterBit = 0x40
	for i := range fixed {
		fixed[i] = 0xff
	}
	for _, t := range l.tokens {
		for i := t.start; t.variable && i < t.end; i++ {
			if charsOf[l.name[i]] == digit {
				fixed[i] = letterBit
			}
		}
	}
	for _, id := range l.hexIDs {
		for i := id.start; i < id.end; i++ {
			if charsOf[l.name[i]].only(digit | lowerHex) {
				fixed[i] = 0
			}
		}
	}
}

// blindHash is the same for names that differ only in lower-case hex digits.
func blindHash(name []byte) uint64 {
	hash := mixBlind(uint64(len(name))<<56, lastWord(name))
	for ; len(name) >= 8; name = name[8:] {
		hash = mixBlind(hash, binary.LittleEndian.Uint64(name))
	}
	return hash
}

func mixBlind(hash, word uint64) uint64 {
	const ones, golden = 0x0101010101010101, 0x9e3779b97f4a7c15
	// Adding 0x80-c to a 7-bit byte sets its top bit if the byte is at least c.
	low := word & (0x7f * ones)
	digits := (low + (0x80-'0')*ones) ^ (low + (0x7f-'9')*ones)
	letters := (low + (0x80-'a')*ones) ^ (low + (0x7f-'f')*ones)
	hex := (digits | letters) &^ word & (0x80 * ones) >> 7
	high, product := bits.Mul64(hash^(word&^(hex*0xff)|hex*'0'), golden)
	return high ^ product
}

// lastWord is the bytes after the last whole eight, padded with zeros.
func lastWord(text []byte) (word uint64) {
	if len(text) >= 8 {
		return binary.LittleEndian.Uint64(text[len(text)-8:]) >> 8 >> (56 - len(text)%8*8)
	}
	for i, c := range text {
		word |= uint64(c) << (8 * i)
	}
	return word
}
