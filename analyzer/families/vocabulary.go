package families

import (
	_ "embed"
	"strings"
)

// Words that programmers often put in key names. They are tracked apart from
// all other words, so that no flood of patternless names can crowd them out.
// A word that is missing here still forms families.
//
//go:embed vocabulary.txt
var vocabularyText string

const longestKnown = 16

var vocabulary = func() map[string]bool {
	words := strings.Fields(vocabularyText)
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}()

// IsKnown reports whether word is one that programmers often put in key names.
func IsKnown(word string) bool { return isKnown([]byte(word)) }

// isKnown ignores letter case and a plural s. The empty word, between two separators, is known.
func isKnown(word []byte) bool {
	if len(word) == 0 || len(word) > longestKnown {
		return len(word) == 0
	}
	var buffer [longestKnown]byte
	folded := buffer[:len(word)]
	for i, c := range word {
		folded[i] = c | 0x20
	}
	last := len(folded) - 1
	return vocabulary[string(folded)] || folded[last] == 's' && vocabulary[string(folded[:last])]
}
