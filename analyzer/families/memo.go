package families

import (
	"encoding/binary"
	"math/bits"
)

// Most names differ from an earlier one only in the digits of their ids, to
// which the lexer is blind. The memo recognises such a name by a stencil, and
// repeats what the lexer and the trie said about the earlier one.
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
	// recent holds the last two entries that fitted each length. Most names need
	// no other, and so no hash.
	recent [longestMemo + 1][2]*entry[T]
}

type memoSet[T any] struct {
	ways [memoWays]entry[T]
	// missed is the last hash that was not found. Only one that comes again
	// earns a stencil, so that names with no pattern cost little.
	missed uint64
}

// entry is what holds for every name that fits its stencil.
type entry[T any] struct {
	stencil
	hash uint64
	id   ID
	leaf *Tracked[T] // nil until the trie has been asked
}

// find returns the entry that fits the name, or else the hash to remember it by.
func (m *memo[T]) find(name []byte) (_ *entry[T], hash uint64) {
	if len(name) > longestMemo {
		return nil, 0
	}
	recent := &m.recent[len(name)]
	for _, s := range recent {
		if s != nil && s.fits(name) {
			return s, 0
		}
	}
	hash = blindHash(name)
	set := &m.sets[hash%memoSets]
	for i := range set.ways {
		if s := &set.ways[i]; s.hash == hash && s.fits(name) {
			recent[0], recent[1] = s, recent[0]
			return s, 0
		}
	}
	return nil, hash
}

// remember cuts a stencil from the name that the lexer split last, or returns nil.
func (m *memo[T]) remember(l *lexer, hash uint64) *entry[T] {
	set := &m.sets[hash%memoSets]
	if set.missed != hash || len(l.name) > longestMemo {
		set.missed = hash
		return nil
	}
	oldest := set.ways[memoWays-1]
	copy(set.ways[1:], set.ways[:])
	set.ways[0], set.missed = entry[T]{stencil: l.stencil(oldest.words[:0]), hash: hash, id: idOf(l.tokens)}, 0
	return &set.ways[0]
}

func (m *memo[T]) forgetLeaves() {
	for i := range m.sets {
		for way := range m.sets[i].ways {
			m.sets[i].ways[way].leaf = nil
		}
	}
}

// blindHash is the same for names that differ only in lower-case hex digits.
func blindHash(name []byte) uint64 {
	hash := mixBlind(uint64(len(name))<<56, lastWord(name))
	for ; len(name) > 8; name = name[8:] {
		hash = mixBlind(hash, binary.LittleEndian.Uint64(name))
	}
	return hash
}

func mixBlind(hash, word uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	low := word &^ topBits
	digits := (low + reach('0')*ones) ^ (low + reach('9'+1)*ones)
	letters := (low + reach('a')*ones) ^ (low + reach('f'+1)*ones)
	hex := (digits | letters) &^ word & topBits >> 7
	high, product := bits.Mul64(hash^(word&^(hex*0xff)|hex*'0'), golden)
	return high ^ product
}
