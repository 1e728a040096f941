package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
)

func pageOf(t *testing.T, title string, blocks ...Block) string {
	t.Helper()
	doc := Document{Title: title}
	doc.Add("section", title, blocks...)
	var page strings.Builder
	if err := WriteHTML(&page, doc); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestNamesStayTextInEveryBlockOfAPage(t *testing.T) {
	const name = `"><img src=x>`
	points := []Point{{name, Bytes(1)}, {name, Bytes(2)}}
	for _, block := range []Block{
		Paragraph{Name(name)}, Facts{{name, Line{Text(name)}}}, List{{Tag: name, Detail: []Block{Code{name}}}},
		Table{Columns: []Column{{name, 0}}, Rows: []Row{{Name(name)}}}, Tiles{{name, Text(name), nil}}, Split(points),
		Histogram{name, points}, Curves{name, []Series{{name, points}}, points[0]},
		Flame{{Text: name, Sum: analyzer.Sum{Keys: 1, Bytes: 1}}},
	} {
		if page := pageOf(t, "", block); strings.Contains(page, "<img") || !strings.Contains(page, "&lt;img") {
			t.Errorf("%T does not show a name as text", block)
		}
	}
}

func TestAPageStaysUnderItsLimit(t *testing.T) {
	table, list, flame := Table{Columns: []Column{{"Key", 0}, {"Memory", 0}}}, List{}, Flame{}
	for i := range 1500 {
		name := fmt.Sprint(i, strings.Repeat(`"<`, 200))
		table.Add(Name(name), Bytes(int64(i)))
		list = append(list, Item{Text: Line{Name(name)}})
		flame = append(flame, analyzer.Prefix{Text: name, Sum: analyzer.Sum{Keys: 1, Bytes: int64(i + 1)}})
	}
	page := pageOf(t, "Large", table, list, flame)
	if len(page) >= MaxPageBytes || !strings.Contains(page, "more do not fit") || strings.Count(page, "<tr>") < 100 {
		t.Errorf("the page has %d bytes and %d rows", len(page), strings.Count(page, "<tr>"))
	}
}
