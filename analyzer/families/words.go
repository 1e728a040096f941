package families

import "unicode/utf8"

// form is what a word looks like on its own.
type form uint8

const (
	literal  form = iota
	number        // decimal or hex
	random        // a token of mixed letters and digits
	numbered      // a word with an id glued to it, such as user123
	rawBytes
)

const (
	longestWord     = 48
	longestCodeName = 5 // i18n, k8s, 2fa, IPv4
	shortestGluedID = 3 // v1 and oauth2 are words; user100 is not
	shortestHexID   = 6
	shortestHexWord = 8 // "decade" and "facade" are words
)

func formOf(word []byte, seen chars) form {
	switch {
	case seen == digit, len(word) >= shortestHexWord && seen.only(hexDigit):
		return number
	case seen.has(nonASCII):
		return formOfScript(word, seen)
	case len(word) > longestWord:
		return random
	case seen.has(digit):
		return formOfMixed(word, seen)
	case seen.has(lower) && seen.has(upper) && hasRandomCase(word):
		return random
	}
	return literal
}

// formOfScript judges a word outside ASCII, where any digits are an id.
func formOfScript(word []byte, seen chars) form {
	switch {
	case !utf8.Valid(word):
		return rawBytes
	case seen.has(digit):
		return numbered
	case len(word) > 3*longestWord:
		return random
	}
	return literal
}

// formOfMixed judges a word of ASCII letters and digits.
func formOfMixed(word []byte, seen chars) form {
	if len(word) >= shortestHexID && seen.only(hexDigit) {
		return number
	}
	stemEnd, stemChars := span(word, 0, lower|upper)
	idEnd, _ := span(word, stemEnd, digit)
	tailEnd, _ := span(word, idEnd, lower|upper)
	stem, glued := word[:stemEnd], idEnd-stemEnd >= shortestGluedID
	switch {
	case idEnd == len(word) && (isOneCase(stem, stemChars) || isKnown(stem)):
		if glued {
			return numbered
		}
		return literal
	case tailEnd == len(word) && glued && len(stem) > 2 && isKnown(stem):
		return numbered
	case len(word) <= longestCodeName && !glued && tailEnd == len(word):
		return literal
	}
	return random
}

// isOneCase accepts word, WORD and Word.
func isOneCase(word []byte, seen chars) bool {
	if seen.only(lower) || seen.only(upper) {
		return true
	}
	end, _ := span(word, 1, lower)
	return end == len(word)
}

// hasRandomCase tells xQvTbRka from camelCase.
func hasRandomCase(word []byte) bool {
	capitals, humps := 0, 0
	for i, c := range word {
		if charsOf[c].has(upper) {
			capitals++
			if i > 0 && charsOf[word[i-1]].has(lower) {
				humps++
			}
		}
	}
	return humps >= 2 && 5*capitals >= 2*len(word)
}

// isPlain reports whether a word is likelier typed by a person than cut from a random token.
func isPlain(word []byte) bool {
	_, seen := span(word, 0, wordChar)
	return len(word) >= 3 && seen.only(lower|nonASCII) || len(word) > 0 && isKnown(word)
}
