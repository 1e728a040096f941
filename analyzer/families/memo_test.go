package families

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Every name that fits a stencil must have the tokens of the name that it was cut from.
func TestAStencilFitsOnlyNamesThatLexAlike(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	pieces := []func() string{
		func() string { return text(r, "0123456789", 1+r.IntN(9)) },
		func() string { return text(r, hex, 1+r.IntN(12)) },
		func() string { return text(r, base62, 1+r.IntN(9)) },
		func() string { return uuid(r) },
		func() string {
			words := []string{"user", "feed", "v1", "02T15", "30", "Z", "ad", "x.io", "é", "\xff", "\x01", strings.Repeat("a", 50)}
			return words[r.IntN(len(words))]
		},
	}
	fitted := 0
	for range 60_000 {
		var name []byte
		for range 1 + r.IntN(6) {
			name = append(name, pieces[r.IntN(len(pieces))]()+text(r, "::::--_./@", r.IntN(5)%3)...)
		}
		fitted += checkStencil(t, r, name)
	}
	if fitted < 60_000 {
		t.Errorf("only %d changed names fitted a stencil", fitted)
	}
}

var testMemo memo[count]

func checkStencil(t *testing.T, r *rand.Rand, name []byte) (fitted int) {
	var original, other lexer
	original.split(name)
	hash := blindHash(name)
	testMemo.remember(&original, hash)
	cut := testMemo.remember(&original, hash)
	changed := slices.Clone(name)
	for range 30 {
		at := r.IntN(len(changed))
		was := changed[at]
		changed[at] = text(r, hex+hex+"abcdefabcdefg:A\xb1", 1)[0]
		if cut == nil || !cut.fits(changed) {
			changed[at] = was
			continue
		}
		fitted++
		sameWords := func(a, b token) bool {
			return a == b && (a.variable || string(original.word(&a)) == string(other.word(&b)))
		}
		if !slices.EqualFunc(original.tokens, other.split(changed), sameWords) {
			t.Fatalf("%q fits the stencil of %q, but has other tokens", changed, name)
		}
	}
	return fitted
}

func TestNoKnownWordCouldBeAnID(t *testing.T) {
	for word := range vocabulary {
		if _, seen := span([]byte(word), 0, wordChar); seen.has(digit) || len(word) >= shortestHexWord && seen.only(hexDigit) {
			t.Errorf("%s is in the vocabulary, and the memo takes it for an id", word)
		}
	}
}
