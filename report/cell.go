package report

import (
	"slices"
	"strings"
	"time"

	"github.com/rdbcost/rdbcost/internal/bytesize"
)

// Kind is what a Cell holds.
type Kind uint8

// The kinds of cell.
const (
	TextKind Kind = iota
	NameKind
	BarKind
	BytesKind
	CountKind
	PercentKind
	FigureKind
)

// Cell is a typed piece of a table or a sentence. The zero Cell is blank.
type Cell struct {
	Kind  Kind
	Tone  Tone
	Text  string  // as shown; empty for a bar
	Value float64 // behind a figure or a bar, for sorting and drawing
}

// Text is words of our own.
func Text(text string) Cell { return Cell{Text: text} }

// Name is a key name or pattern that has been through keyspace.Escape, or any
// other literal, such as a path or a setting. It stays text in every format.
func Name(escaped string) Cell {
	if escaped == "" {
		return Text("[empty name]").In(Muted)
	}
	// Spaces at either end would not be seen.
	if rest, found := strings.CutPrefix(escaped, " "); found {
		escaped = `\x20` + rest
	}
	if rest, found := strings.CutSuffix(escaped, " "); found {
		escaped = rest + `\x20`
	}
	return Cell{Kind: NameKind, Text: escaped}
}

// Bytes is a size: 12.3 MiB.
func Bytes(bytes int64) Cell {
	return Cell{Kind: BytesKind, Text: bytesize.Format(bytes), Value: float64(bytes)}
}

// Count is a whole number: 12,345.
func Count(n int64) Cell { return Cell{Kind: CountKind, Text: FormatCount(n), Value: float64(n)} }

// Percent is a fraction of one: 12.3%.
func Percent(fraction float64) Cell {
	return Cell{Kind: PercentKind, Text: FormatPercent(fraction), Value: fraction}
}

// Bar draws a fraction between 0 and 1.
func Bar(fraction float64) Cell { return Cell{Kind: BarKind, Value: min(max(fraction, 0), 1)} }

// Duration is a length of time: 3d 4h.
func Duration(d time.Duration) Cell { return Figure(FormatDuration(d), d.Seconds()) }

// Figure is any other number, already formatted.
func Figure(text string, value float64) Cell {
	return Cell{Kind: FigureKind, Text: text, Value: value}
}

// IsFigure reports whether the cell shows a number.
func (c Cell) IsFigure() bool { return c.Kind >= BytesKind }

// In returns the cell in a tone.
func (c Cell) In(tone Tone) Cell {
	c.Tone = tone
	return c
}

// Signed shows a figure as a change: +12.3 MiB.
func (c Cell) Signed() Cell {
	if c.Value > 0 {
		c.Text = "+" + c.Text
	}
	return c
}

// About marks a figure as an estimate: ~12.3 MiB.
func (c Cell) About() Cell {
	c.Text = "~" + c.Text
	return c
}

// Line is a sentence made of cells.
type Line []Cell

// Say builds a Line, putting the next cell in place of each {} in template:
//
//	Say("{} holds {}.", Name(pattern), Bytes(size))
//
// Without cells, the template is taken as it is.
func Say(template string, cells ...Cell) Line {
	var line Line
	for i, words := range strings.SplitN(template, "{}", len(cells)+1) {
		if i > 0 {
			line = append(line, cells[i-1])
		}
		if words != "" {
			line = append(line, Text(words))
		}
	}
	return line
}

// In returns the line with a tone on each cell that has none.
func (l Line) In(tone Tone) Line {
	l = slices.Clone(l)
	for i := range l {
		if l[i].Tone == Plain {
			l[i].Tone = tone
		}
	}
	return l
}

// String returns the line's bare text.
func (l Line) String() string {
	var text strings.Builder
	for _, cell := range l {
		text.WriteString(cell.Text)
	}
	return text.String()
}
