package report

import (
	"io"
	"strings"
	"sync"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// Terminal renders documents as text.
type Terminal struct {
	// Width is the number of columns. At 0, tables keep every column.
	Width int
	Color bool

	writer func() *tableWriter
}

const (
	indent = "  "
	// proseWidth keeps paragraphs readable on a wide screen.
	proseWidth = 100
)

// Write renders doc to w.
func (t Terminal) Write(w io.Writer, doc Document) error {
	t.writer = sync.OnceValue(newTableWriter)
	var lines []string
	if doc.Title != "" {
		lines = append(lines, t.paint(Printable(doc.Title), Strong))
	}
	for _, section := range doc.Sections {
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		if section.Title != "" {
			lines = append(lines, t.ansi(Printable(section.Title), "1;36"))
		}
		for i, block := range section.Blocks {
			body := t.inset(len(indent)).block(block)
			if i > 0 && len(body) > 0 {
				lines = append(lines, "")
			}
			lines = append(lines, hang(indent, body)...)
		}
	}
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

// inset is the terminal that remains to the right of a margin.
func (t Terminal) inset(margin int) Terminal {
	const narrowest = 20
	if t.Width > 0 {
		t.Width = max(t.Width-margin, narrowest)
	}
	return t
}

func (t Terminal) block(block Block) (lines []string) {
	switch block := block.(type) {
	case Paragraph:
		return t.wrap(Line(block))
	case Facts:
		return t.facts(block)
	case List:
		return t.list(block)
	case Table:
		return t.table(block)
	case Code:
		for _, line := range block {
			lines = append(lines, indent+t.paint(Printable(line), Info))
		}
	}
	return lines
}

func (t Terminal) facts(facts Facts) (lines []string) {
	margin := 0
	for _, fact := range facts {
		margin = max(margin, twwidth.Width(Printable(fact.Label))+len(indent))
	}
	for _, fact := range facts {
		label := pad(t.paint(Printable(fact.Label), Muted), margin)
		lines = append(lines, hang(label, t.inset(margin).wrap(fact.Value))...)
	}
	return lines
}

func (t Terminal) list(list List) (lines []string) {
	margin := len("- ")
	for _, item := range list {
		margin = max(margin, twwidth.Width(item.Tag)+len(indent))
	}
	inner := t.inset(margin)
	for i, item := range list {
		if i > 0 && len(list[i-1].Detail) > 0 {
			lines = append(lines, "")
		}
		body := inner.wrap(item.Text)
		for _, detail := range item.Detail {
			body = append(body, inner.block(detail)...)
		}
		tag := item.Tag
		if tag == "" {
			tag = "•"
		}
		lines = append(lines, hang(pad(t.paint(tag, item.Tone), margin), body)...)
	}
	return lines
}

// wrap breaks a line at the spaces of its text, never inside a name or figure.
func (t Terminal) wrap(line Line) []string {
	width := proseWidth
	if t.Width > 0 {
		width = min(width, t.Width)
	}
	words := t.words(line)
	lines, used := words[:1:1], twwidth.Width(words[0])
	for _, word := range words[1:] {
		length := twwidth.Width(word)
		if used+1+length > width {
			lines, used = append(lines, word), length
		} else {
			lines[len(lines)-1] += " " + word
			used += 1 + length
		}
	}
	return lines
}

func (t Terminal) words(line Line) []string {
	words := []string{""}
	for _, cell := range line {
		pieces := []string{cell.shown()}
		if cell.Kind == TextKind {
			pieces = strings.Split(pieces[0], " ")
		} else if cell.Kind == NameKind && cell.Tone == Plain {
			cell.Tone = Strong
		}
		words[len(words)-1] += t.paint(pieces[0], cell.Tone)
		for _, piece := range pieces[1:] {
			words = append(words, t.paint(piece, cell.Tone))
		}
	}
	return words
}

var toneCodes = [...]string{Muted: "2", Strong: "1", Good: "32", Info: "36", Warning: "33", Critical: "1;31"}

func (t Terminal) paint(text string, tone Tone) string { return t.ansi(text, toneCodes[tone]) }

func (t Terminal) ansi(text, code string) string {
	if !t.Color || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-twwidth.Width(text), 0))
}

// hang puts head before the first line and as many spaces before the others.
func hang(head string, lines []string) []string {
	blank := pad("", twwidth.Width(head))
	for i, line := range lines {
		lines[i] = strings.TrimRight(head+line, " ")
		head = blank
	}
	return lines
}
