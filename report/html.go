package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strconv"
	"sync"
)

// MaxPageBytes is the size that no HTML report reaches.
const MaxPageBytes = 2_000_000

var (
	//go:embed page/*.tmpl
	pageTemplates embed.FS
	//go:embed page/style.css
	pageStyle string
	//go:embed page/script.js
	pageScript string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.tmpl").Funcs(template.FuncMap{
		"percent": func(fraction float64) string { return strconv.FormatFloat(fraction*100, 'f', 3, 64) + "%" },
		"number":  func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) },
	}).ParseFS(pageTemplates, "page/*.tmpl"))
})

// WriteHTML renders doc as one page that needs nothing else. Long tables,
// lists and trees are cut until the page is under MaxPageBytes.
func WriteHTML(w io.Writer, doc Document) error {
	var text bytes.Buffer
	for most := 1000; ; most /= 2 {
		text.Reset()
		if err := pageTemplate().Execute(&text, pageLayout{most}.page(doc)); err != nil {
			return err
		}
		if text.Len() < MaxPageBytes || most == 1 {
			_, err := text.WriteTo(w)
			return err
		}
	}
}

// page is a Document as the templates take it.
type page struct {
	Title    string
	Sections []pageSection
	Style    template.CSS
	Script   template.JS
	// ScriptHash lets the page's policy allow our script and no other.
	ScriptHash string
}

type pageSection struct {
	ID, Title string
	Blocks    []pageBlock
}

// pageBlock has one field set, as templates cannot switch on a type.
type pageBlock struct {
	Paragraph Line
	Facts     Facts
	List      []pageItem
	Code      []string
	Table     *pageTable
	Tiles     Tiles
	Split     []pageBar
	Histogram *pageHistogram
	Curves    *pageCurves
	Flame     *pageFrame
	// Omitted counts the rows or items that were cut.
	Omitted int
}

type pageItem struct {
	Item
	Blocks []pageBlock
}

type pageTable struct {
	Columns []pageColumn
	Rows    []Row
	Total   Row
}

type pageColumn struct {
	Title   string
	Figures bool
}

// pageLayout keeps at most so many rows, items or frames of each block.
type pageLayout struct{ most int }

func (l pageLayout) page(doc Document) page {
	hash := sha256.Sum256([]byte(pageScript))
	p := page{
		Title: Printable(doc.Title), Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	for _, section := range doc.Sections {
		p.Sections = append(p.Sections, pageSection{section.ID, section.Title, l.blocks(section.Blocks)})
	}
	return p
}

func (l pageLayout) blocks(blocks []Block) []pageBlock {
	laid := make([]pageBlock, len(blocks))
	for i, block := range blocks {
		laid[i] = l.block(block)
	}
	return laid
}

func (l pageLayout) block(block Block) (b pageBlock) {
	switch block := block.(type) {
	case Paragraph:
		b.Paragraph = Line(block)
	case Facts:
		b.Facts = block
	case List:
		b.Omitted = max(len(block)-l.most, 0)
		for _, item := range block[:len(block)-b.Omitted] {
			b.List = append(b.List, pageItem{item, l.blocks(item.Detail)})
		}
	case Code:
		for _, line := range block {
			b.Code = append(b.Code, clip(Printable(line), longestCommand))
		}
	case Table:
		b.Omitted = max(len(block.Rows)-l.most, 0)
		block.Rows = block.Rows[:len(block.Rows)-b.Omitted]
		b.Table = layTable(block)
	case Tiles:
		b.Tiles = block
	case Split:
		b.Split = laySplit(block)
	case Histogram:
		b.Histogram = layHistogram(block)
	case Curves:
		b.Curves = layCurves(block)
	case Flame:
		b.Flame = layFlame(block, l.most)
	}
	return b
}

// layTable leaves out the blank columns.
func layTable(table Table) *pageTable {
	var laid pageTable
	columns := measure(table)
	for _, column := range columns {
		laid.Columns = append(laid.Columns, pageColumn{table.Columns[column.index].Title, column.figures})
	}
	pick := func(row Row) (cells Row) {
		for _, column := range columns {
			cells = append(cells, row[column.index])
		}
		return cells
	}
	for _, row := range table.Rows {
		laid.Rows = append(laid.Rows, pick(row))
	}
	if table.Total != nil {
		laid.Total = pick(table.Total)
	}
	return &laid
}

const longestCommand = 4096

// clip shortens text that is far too long to read.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return shorten(text, most)
}

// PageText is the cell's text for a page.
func (c Cell) PageText() string {
	if c.Kind == NameKind {
		return clip(c.shown(), longestCell)
	}
	return clip(c.shown(), longestCommand)
}

// IsName reports whether the cell is a literal, such as a key's name.
func (c Cell) IsName() bool { return c.Kind == NameKind }

// IsBar reports whether the cell draws a fraction.
func (c Cell) IsBar() bool { return c.Kind == BarKind }

// String is the tone's class in a page, which is empty for Plain.
func (t Tone) String() string {
	return [...]string{"", "muted", "strong", "good", "info", "warning", "critical"}[t]
}
