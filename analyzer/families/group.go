package families

import (
	"strings"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Weighted is a tracked pattern with what it holds.
type Weighted struct {
	Pattern
	Keys, Bytes int64
}

// Group returns the family of each pattern, as a glob that is safe to print.
// The patterns may come from several scans, whose families then line up.
func Group(patterns []Weighted) []string {
	names := make([]string, len(patterns))
	var drafts []*draft
	for i, p := range patterns {
		if names[i] = p.Rule; p.Rule == "" {
			drafts = append(drafts, &draft{index: i, parts: partsOf(p.Pattern), keys: p.Keys, bytes: p.Bytes})
		}
	}
	foldFrom(drafts, 0, byWord)
	for _, d := range drafts {
		d.parts = segmentsOf(d.parts)
	}
	foldFrom(drafts, 0, bySegment)
	for _, d := range drafts {
		names[d.index] = render(d.parts)
	}
	return names
}

// draft is a pattern on its way to being a family.
type draft struct {
	index       int
	parts       []part
	keys, bytes int64
}

// part is a word or a whole segment of a draft, as glob text.
type part struct {
	text string
	sep  Separator
	// known is set if the text holds a word of the vocabulary.
	known bool
	// crowded is set if a wildcard in the text stands for words that were too many.
	crowded bool
}

const wildcard = "*"

func partsOf(p Pattern) []part {
	parts := make([]part, 0, len(p.Path)+1)
	for _, step := range p.Path {
		if step.Kind == Variable || step.Loss != Intact {
			parts = append(parts, part{text: wildcard, sep: step.Sep, crowded: step.Loss != Intact})
		} else {
			parts = append(parts, wordPart(step.Word, step.Sep))
		}
	}
	if last := len(parts) - 1; p.Path[last].Loss >= LostClass && p.Tail != "" {
		parts[last].sep = Separator(p.Tail[0])
		parts = append(parts, wordPart(p.Tail[1:], End))
	}
	return parts
}

func wordPart(word string, sep Separator) part {
	return part{text: keyspace.Escape([]byte(word)), sep: sep, known: word != "" && IsKnown(word)}
}

// segmentsOf joins the words between dividers, and any wildcards that meet there.
func segmentsOf(words []part) (segments []part) {
	var segment part
	for i, word := range words {
		segment.known = segment.known || word.known
		segment.crowded = segment.crowded || word.crowded
		if word.text == wildcard && !word.sep.divides() && words[i+1].text == wildcard {
			continue
		}
		segment.text += word.text
		if segment.sep = word.sep; word.sep.divides() {
			segments, segment = append(segments, segment), part{}
		} else {
			segment.text += word.sep.glob()
		}
	}
	return segments
}

func render(parts []part) string {
	var glob strings.Builder
	for _, p := range parts {
		glob.WriteString(p.text)
		glob.WriteString(p.sep.glob())
	}
	return glob.String()
}

// glob returns the separator as it is written in a pattern.
func (s Separator) glob() string {
	switch s {
	case End, Glue:
		return ""
	case '*', '?', '[', '\\':
		return string(keyspace.AppendEscapedByte(nil, byte(s)))
	}
	return string(rune(s))
}
