// Package report turns results into output. It computes nothing.
//
// Each command builds its human output once, as a Document, and a renderer
// writes that as terminal text, Markdown or HTML.
package report

// Document is one command's output for people.
type Document struct {
	Title    string
	Sections []Section
}

// Add appends a section, unless it has no blocks.
func (d *Document) Add(id, title string, blocks ...Block) {
	if len(blocks) > 0 {
		d.Sections = append(d.Sections, Section{ID: id, Title: title, Blocks: blocks})
	}
}

// Section is one topic. Its title may be empty.
type Section struct {
	ID     string // lower case with hyphens, such as "big-keys"
	Title  string
	Blocks []Block
}

// Block is a Paragraph, Facts, List, Code or Table.
type Block interface{ block() }

func (Paragraph) block() {}
func (Facts) block()     {}
func (List) block()      {}
func (Code) block()      {}
func (Table) block()     {}

// Tone is how much attention something deserves.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Muted
	Strong
	Good
	Info
	Warning
	Critical
)

// Paragraph is running text.
type Paragraph Line

// Note is a paragraph in small print. See Say for the template.
func Note(template string, cells ...Cell) Paragraph {
	return Paragraph(Say(template, cells...).In(Muted))
}

// Facts are labelled values, one a line.
type Facts []Fact

// Fact is one line of Facts.
type Fact struct {
	Label string
	Value Line
}

// Add appends a fact. See Say for the template.
func (f *Facts) Add(label, template string, cells ...Cell) {
	*f = append(*f, Fact{Label: label, Value: Say(template, cells...)})
}

// List is a series of points, such as findings.
type List []Item

// Item is one point of a List.
type Item struct {
	Tone Tone
	// Tag is a word or figure ahead of the text, such as "warning" or "FAIL".
	// It carries the tone where there is no colour. Without one, a bullet shows.
	Tag    string
	Text   Line
	Detail []Block
}

// Code is lines to be copied, which are never wrapped.
type Code []string

// Table is rows of typed cells. Each row has one cell for each column.
type Table struct {
	Columns []Column
	Rows    []Row
	Total   Row // optional
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Row is one line of a Table.
type Row []Cell

// Column heads a Table's column. Columns of figures align to the right.
type Column struct {
	Title string
	// Priority 0 is always shown. Where room is short the highest priority
	// number goes first, and among equals the rightmost.
	Priority int
}

// HoldsFigures reports whether any of a column's cells is a figure.
func (t Table) HoldsFigures(column int) bool {
	for _, row := range t.Rows {
		if row[column].IsFigure() {
			return true
		}
	}
	return false
}
