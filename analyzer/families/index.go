// Package families sorts key names into families such as user:*:profile.
//
// It works in two stages. While keys pass, an Index tracks a bounded number of
// fine patterns, each with a tally. Afterwards, Group decides which of those
// patterns a person would call one family. Both depend only on the set of
// names: not on their order, nor on how they were shared out among indexes.
package families

import (
	"errors"
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Tally is a pointer to sums that merge in any order.
type Tally[T any] interface {
	*T
	Merge(other *T)
}

// Pattern identifies the keys that share a tally: by a user's rule, or else by a path.
type Pattern struct {
	Rule string `json:"rule,omitempty"`
	Path Path   `json:"path,omitempty"`
	// Tail is the last word of every name, if they share one, with the
	// separator before it. It outlives the loss of the path's later steps.
	Tail string `json:"tail,omitempty"`
}

// Validate checks a pattern that was read from a file.
func (p *Pattern) Validate() error {
	if (p.Rule != "") == p.Path.valid() {
		return errors.New("a tracked pattern has neither a rule nor a whole path")
	}
	return nil
}

// Tracked is a pattern with its tally.
type Tracked[T any] struct {
	Pattern
	Tally T `json:"tally"`
}

// ID is where a name varies: from the start of its first variable to the end of
// its last. End is 0 if it has none.
type ID struct{ Start, End int }

// Index finds the tally for each name. It is not safe for concurrent use.
type Index[T any, P Tally[T]] struct {
	rules   []*keyspace.Glob
	ruled   []*Tracked[T] // parallel to rules; nil until a name matches
	tracked []*Tracked[T]
	root    *node[T]
	lexer   lexer
	memo    memo[T]
	once    entry[T] // for a name that the memo does not keep
}

// NewIndex returns an empty index. A name belongs to the first rule that it
// matches, if any, ahead of inference.
func NewIndex[T any, P Tally[T]](rules []*keyspace.Glob) *Index[T, P] {
	return &Index[T, P]{rules: rules, ruled: make([]*Tracked[T], len(rules)), root: &node[T]{}}
}

// Find returns the tally that the name counts toward. It is valid until the next call.
func (x *Index[T, P]) Find(name []byte) (*T, ID) {
	known, hash := x.memo.find(name)
	lexed := known == nil
	if lexed {
		known = x.lex(name, hash)
	}
	for i, rule := range x.rules {
		if rule.Match(name) {
			if x.ruled[i] == nil {
				x.ruled[i] = &Tracked[T]{Pattern: Pattern{Rule: rule.String()}}
			}
			return &x.ruled[i].Tally, known.id
		}
	}
	if known.leaf == nil {
		if !lexed {
			x.lexer.split(name)
		}
		known.leaf = x.leafFor(name, x.lexer.tokens)
	}
	return &known.leaf.Tally, known.id
}

func (x *Index[T, P]) lex(name []byte, hash uint64) *entry[T] {
	x.lexer.split(name)
	if known := x.memo.remember(&x.lexer, hash); known != nil {
		return known
	}
	x.once.id, x.once.leaf = idOf(x.lexer.tokens), nil
	return &x.once
}

func (x *Index[T, P]) leafFor(name []byte, tokens []token) *Tracked[T] {
	if len(x.tracked) >= MaxTracked+MaxTracked/4 {
		x.refit()
	}
	tail := tailOf(name, tokens)
	leaf := x.root.find(name, tokens)
	if leaf == nil {
		leaf = &Tracked[T]{Pattern: Pattern{Path: x.root.pathFor(name, tokens), Tail: string(tail)}}
		x.root.insert(leaf)
		x.tracked = append(x.tracked, leaf)
	} else if leaf.Tail != "" && leaf.Tail != string(tail) {
		leaf.Tail = ""
	}
	return leaf
}

// Tracked returns the patterns so far, for Merge to put in their final form.
func (x *Index[T, P]) Tracked() []*Tracked[T] {
	matched := slices.DeleteFunc(slices.Clone(x.ruled), func(t *Tracked[T]) bool { return t == nil })
	return append(matched, x.tracked...)
}

func (x *Index[T, P]) refit() {
	x.tracked, x.root = Merge[T, P](x.tracked), &node[T]{}
	for _, leaf := range x.tracked {
		x.root.insert(leaf)
	}
	x.memo.forgetLeaves()
}

func idOf(tokens []token) (id ID) {
	for i := range tokens {
		if t := &tokens[i]; t.variable {
			if id.End == 0 {
				id.Start = t.start
			}
			id.End = t.end
		}
	}
	return id
}

func tailOf(name []byte, tokens []token) []byte {
	last := len(tokens) - 1
	if last == 0 || tokens[last].variable || tokens[last-1].sep == Glue {
		return nil
	}
	return name[tokens[last-1].end:]
}

// Locator returns a function that finds which of the patterns a name was
// counted toward, or -1. It is not safe for concurrent use.
func Locator(patterns []Weighted, rules []string) func(name []byte) int {
	root, ruled := &node[int]{}, map[string]int{}
	for i, p := range patterns {
		if p.Rule != "" {
			ruled[p.Rule] = i
		} else {
			root.insert(&Tracked[int]{p.Pattern, i})
		}
	}
	var l lexer
	return func(name []byte) int {
		for _, rule := range rules {
			if i, used := ruled[rule]; used && keyspace.CompileGlob(rule).Match(name) {
				return i
			}
		}
		if leaf := root.find(name, l.split(name)); leaf != nil {
			return leaf.Tally
		}
		return -1
	}
}
