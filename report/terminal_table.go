package report

import (
	"reflect"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twcache"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const (
	gutter = "  "
	// longestCell keeps one enormous name from padding every row.
	longestCell = 256
	// shortestCell is as far as text is shortened on the narrowest screen.
	shortestCell = 12
)

// fitted is a column that is shown, with the room that it gets.
type fitted struct {
	index, priority int
	natural, width  int
	figures         bool
}

// fit chooses a table's columns and their widths. Text may be shortened to
// two fifths of the screen to keep a column; after that, columns are dropped.
func (t Terminal) fit(table Table) []fitted {
	columns := measure(table)
	if t.Width == 0 {
		return columns
	}
	for i, column := range columns {
		if !column.figures {
			columns[i].width = min(column.natural, max(t.Width*2/5, shortestCell))
		}
	}
	for tableWidth(columns) > t.Width {
		last := leastImportant(columns)
		if columns[last].priority == 0 {
			break
		}
		columns = slices.Delete(columns, last, last+1)
	}
	for i := range columns {
		spare := max(t.Width-tableWidth(columns), 0)
		columns[i].width = min(columns[i].natural, columns[i].width+spare)
	}
	for tableWidth(columns) > t.Width && narrowWidestText(columns) {
		continue
	}
	return columns
}

// measure gives each column its natural width, and leaves out the blank ones.
func measure(table Table) (columns []fitted) {
	rows := table.allRows()
	for i, column := range table.Columns {
		natural := 0
		for _, row := range rows {
			natural = max(natural, twwidth.Width(row[i].shown()))
		}
		if natural > 0 {
			natural = min(max(natural, twwidth.Width(column.Title)), longestCell)
			columns = append(columns, fitted{i, column.Priority, natural, natural, table.HoldsFigures(i)})
		}
	}
	return columns
}

func (t Table) allRows() []Row {
	if t.Total == nil {
		return t.Rows
	}
	return append(slices.Clip(t.Rows), t.Total)
}

func tableWidth(columns []fitted) int {
	width := len(gutter) * (len(columns) - 1)
	for _, column := range columns {
		width += column.width
	}
	return width
}

func leastImportant(columns []fitted) (last int) {
	for i, column := range columns {
		if column.priority >= columns[last].priority {
			last = i
		}
	}
	return last
}

func narrowWidestText(columns []fitted) bool {
	widest := &fitted{width: shortestCell}
	for i, column := range columns {
		if !column.figures && column.width > widest.width {
			widest = &columns[i]
		}
	}
	widest.width--
	return widest.width >= shortestCell
}

// shorten cuts the middle out of text, since names differ at their ends.
func shorten(text string, width int) string {
	if twwidth.Width(text) <= width {
		return text
	}
	const ellipsis = "…"
	runes := []rune(text)
	head, tail, room := 0, len(runes), width-twwidth.Width(ellipsis)
	take := func(i int) bool {
		room -= twwidth.Width(string(runes[i]))
		return room >= 0 && head < tail
	}
	for take(head) {
		if head++; !take(tail - 1) {
			break
		}
		tail--
	}
	return string(runes[:head]) + ellipsis + string(runes[tail:])
}

func (t Terminal) table(table Table) []string {
	columns := t.fit(table)
	if len(columns) == 0 {
		return nil
	}
	header := make(Row, len(table.Columns))
	for i, column := range table.Columns {
		header[i] = Text(column.Title).In(Muted)
	}
	rows := append([]Row{header}, table.Rows...)
	if table.Total != nil {
		rows = append(rows, Row(Line(table.Total).In(Strong)))
	}
	lines := t.align(rows, columns)
	rule := t.paint(strings.Repeat("─", tableWidth(columns)), Muted)
	if table.Total != nil {
		lines = slices.Insert(lines, len(lines)-1, rule)
	}
	return slices.Insert(lines, 1, rule)
}

// tableWriter serves all tables of a document, since making one takes half a megabyte.
type tableWriter struct {
	*tablewriter.Table
	text strings.Builder
}

func newTableWriter() *tableWriter {
	w := new(tableWriter)
	w.Table = tablewriter.NewTable(&w.text,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Symbols:  tw.NewSymbolCustom("gutter").WithColumn(gutter),
			Settings: tw.Settings{Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.PaddingNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
		tablewriter.WithStringerCacheCustom(twcache.NewLRU[reflect.Type, reflect.Value](1)), // or each reset makes a large one
	)
	return w
}

// align lays rows out in columns, one line each.
func (t Terminal) align(rows []Row, columns []fitted) []string {
	var alignment tw.CellAlignment
	for _, column := range columns {
		side := tw.AlignLeft
		if column.figures {
			side = tw.AlignRight
		}
		alignment.PerColumn = append(alignment.PerColumn, side)
	}
	writer := t.writer()
	writer.Reset()
	writer.text.Reset()
	writer.Options(tablewriter.WithRowAlignmentConfig(alignment))
	for _, row := range rows {
		cells := make([]string, len(columns))
		for i, column := range columns {
			cell := row[column.index]
			if cell.Kind == BarKind && cell.Tone == Plain {
				cell.Tone = Info
			}
			cells[i] = t.paint(shorten(cell.shown(), column.width), cell.Tone)
		}
		_ = writer.Append(cells) // strings into a strings.Builder cannot fail
	}
	_ = writer.Render()
	return strings.Split(strings.TrimSuffix(writer.text.String(), "\n"), "\n")
}
