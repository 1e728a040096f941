package analyzer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
)

// Prefix is a node of the prefix tree. Its children, if any, add up to it.
type Prefix struct {
	// Text continues the text of its ancestors. A bracketed row stands alone.
	Text      string `json:"text"`
	Bracketed bool   `json:"bracketed,omitempty"`
	Sum
	Children []Prefix `json:"children"`
}

// branch is a Prefix under construction.
type branch struct {
	Sum
	children map[string]*branch
}

// prefixTree nests families by the pieces of their patterns, keeping at most
// width children of each node, or all of them at 0.
func prefixTree(all []*FamilyTally, weight float64, width int) []Prefix {
	// A piece runs through its separator; an escape is never one.
	piece := regexp.MustCompile(`(?:\\x..|[^:/|#_. -])*.?`)
	root := &branch{}
	for _, family := range all {
		at := root
		for _, text := range append(piece.FindAllString(family.Pattern, -1), "") {
			if at.children == nil {
				at.children = map[string]*branch{}
			}
			if at.children[text] == nil {
				at.children[text] = &branch{}
			}
			at = at.children[text]
			at.Add(family.Scaled(weight))
		}
	}
	return root.prefixes(width)
}

func (b *branch) prefixes(width int) []Prefix {
	rows := []Prefix{}
	for text, child := range b.children {
		for len(child.children) == 1 {
			only := slices.Collect(maps.Keys(child.children))[0]
			text, child = text+only, child.children[only]
		}
		rows = append(rows, Prefix{Text: text, Sum: child.Sum, Children: child.prefixes(width)})
	}
	slices.SortFunc(rows, func(a, b Prefix) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Text, b.Text)) })
	shown, rest := cut(rows, width)
	if len(rest) > 0 {
		others := bracketedPrefix(OthersRow(len(rest)), Sum{})
		for _, row := range rest {
			others.Add(row.Sum)
		}
		shown = append(shown, others)
	}
	return shown
}

func bracketedPrefix(text string, sum Sum) Prefix {
	return Prefix{Text: text, Bracketed: true, Sum: sum, Children: []Prefix{}}
}
