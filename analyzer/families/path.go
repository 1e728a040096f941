package families

import (
	"cmp"
	"fmt"
	"slices"
)

// Separator is the punctuation byte that ends a step, End or Glue.
type Separator byte

// Separators that stand for no byte of the name.
const (
	End  Separator = 0 // the name ends
	Glue Separator = 1 // the next step follows directly, as in user123
)

// divides reports whether the separator ends a segment.
func (s Separator) divides() bool { return s == End || charsOf[s] == divider }

// MarshalText implements encoding.TextMarshaler.
func (s Separator) MarshalText() ([]byte, error) {
	if s == Glue {
		return []byte("glue"), nil
	}
	return []byte{byte(s)}, nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Separator) UnmarshalText(text []byte) error {
	switch {
	case string(text) == "glue":
		*s = Glue
	case len(text) == 1 && charsOf[text[0]].has(joiner|divider):
		*s = Separator(text[0])
	default:
		return fmt.Errorf("%q is not a separator", text)
	}
	return nil
}

// Kind says what stands at a step. Its values are stored in saved reports.
type Kind uint8

// The kinds of step.
const (
	Known    Kind = iota // a word of the vocabulary
	Other                // any other word
	Variable             // a number, hash, date or other id
)

// Loss says how much of a step was given up to stay within memory. Its values
// are stored in saved reports.
type Loss uint8

// The losses, in the order in which a step's facets are told apart.
const (
	Intact    Loss = iota
	LostWord       // too many words of one class stood here
	LostClass      // too many classes: this and all later steps are gone, but for its kind
	LostKind       // this and all later steps are gone
)

// Step is one token of a tracked pattern. Sep, Ahead and Length make up its
// class: words crowd out only words of their own kind and class.
type Step struct {
	Word string    `json:"word,omitempty"`
	Kind Kind      `json:"kind,omitempty"`
	Sep  Separator `json:"sep,omitempty"`
	// Ahead is the distance to the next variable step, or 0 if there is none.
	Ahead uint8 `json:"ahead,omitempty"`
	// Length sorts words of kind Other into short, middling and long.
	Length uint8 `json:"length,omitempty"`
	Loss   Loss  `json:"loss,omitempty"`
}

// stepOf describes a token, leaving out its word.
func stepOf(t *token, word []byte) Step {
	step := Step{Sep: t.sep, Ahead: t.ahead}
	switch {
	case t.variable:
		step.Kind = Variable
	case !isKnown(word):
		step.Kind, step.Length = Other, uint8(min((len(word)-1)/5, 2))
	}
	return step
}

// losing returns what remains of the step after a loss.
func (s Step) losing(loss Loss) Step {
	switch loss {
	case LostKind:
		return Step{Loss: loss}
	case LostClass:
		return Step{Kind: s.Kind, Loss: loss}
	}
	s.Word, s.Loss = "", loss
	return s
}

// class packs the facets of a step that lie between its kind and its word.
func (s *Step) class() uint32 {
	return uint32(s.Sep) | uint32(s.Ahead)<<8 | uint32(s.Length)<<16
}

// Path is a tracked pattern. Its last step, and no other, has the separator End.
type Path []Step

func (p Path) valid() bool {
	return len(p) > 0 && len(p) <= 2*maxTokens &&
		slices.IndexFunc(p, func(s Step) bool { return s.Sep == End }) == len(p)-1 &&
		!slices.ContainsFunc(p, func(s Step) bool { return s.Kind > Variable || s.Loss > LostKind })
}

func comparePaths(a, b Path) int {
	for i := range min(len(a), len(b)) {
		x, y := &a[i], &b[i]
		if *x != *y {
			return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.class(), y.class()),
				cmp.Compare(x.Word, y.Word), cmp.Compare(x.Loss, y.Loss))
		}
	}
	return cmp.Compare(len(a), len(b))
}
