package families

import (
	"regexp"
	"slices"
)

// commonWord is the number of keys from which a word is no longer rare.
const commonWord = 100

// Outline is the family of a name judged alone: its known words, with a
// wildcard for all else. It gives nothing away that is particular to the name.
func Outline(name []byte) []byte {
	var l lexer
	var outline []byte
	for _, t := range l.split(name) {
		if word := l.word(&t); !t.variable && isKnown(word) {
			outline = append(outline, word...)
		} else if !slices.Equal(outline[max(len(outline)-1, 0):], []byte(wildcard)) {
			outline = append(outline, wildcard...)
		}
		if t.sep != End && t.sep != Glue {
			outline = append(outline, byte(t.sep))
		}
	}
	return outline
}

// Censor hides the words of patterns that may be data rather than structure.
type Censor struct {
	hide  func(word string) string
	shown map[string]bool
	words *regexp.Regexp
}

// NewCensor decides from the patterns which words stay. Those are the known
// words, and any other that its families spell out for many keys, unless it
// takes turns with another as a person's name would: inbox:ann:* and inbox:bob:*.
func NewCensor(patterns []Weighted, hide func(word string) string) *Censor {
	c := &Censor{hide: hide, shown: map[string]bool{}, words: regexp.MustCompile(`\\x..|[0-9A-Za-z\x{80}-\x{10ffff}]+`)}
	familyKeys := map[string]int64{}
	for i, family := range Group(patterns) {
		familyKeys[family] += patterns[i].Keys
	}
	type blank struct{ before, after string }
	wordKeys, fillers := map[string]int64{}, map[blank][]string{}
	for family, keys := range familyKeys {
		for i, at := range c.words.FindAllStringIndex(family, -1) {
			word, place := family[at[0]:at[1]], blank{family[:at[0]], family[at[1]:]}
			wordKeys[word] += keys
			if i > 0 && !isCode(word) {
				fillers[place] = append(fillers[place], word)
			}
		}
	}
	for word, keys := range wordKeys {
		c.shown[word] = keys >= commonWord
	}
	for _, words := range fillers {
		for _, word := range words {
			c.shown[word] = c.shown[word] && len(words) == 1
		}
	}
	return c
}

// Suspect hides the words of a text, however common they are.
func (c *Censor) Suspect(text string) {
	for _, word := range c.words.FindAllString(text, -1) {
		delete(c.shown, word)
	}
}

// isCode reports whether a word is known, or as short as v1 or en.
func isCode(word string) bool { return len(word) <= 2 || IsKnown(word) }

func (c *Censor) word(word string) string {
	if c.shown[word] || IsKnown(word) {
		return word
	}
	return c.hide(word)
}

// Glob censors a pattern that is given as text.
func (c *Censor) Glob(glob string) string {
	return c.words.ReplaceAllStringFunc(glob, c.word)
}

// Pattern returns a censored copy of a tracked pattern.
func (c *Censor) Pattern(p Pattern) Pattern {
	p.Rule, p.Path = c.Glob(p.Rule), slices.Clone(p.Path)
	for i := range p.Path {
		p.Path[i].Word = c.word(p.Path[i].Word)
	}
	if p.Tail != "" {
		p.Tail = p.Tail[:1] + c.word(p.Tail[1:])
	}
	return p
}
