package report

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

func sampleDocument() Document {
	table := Table{Columns: []Column{{"Family", 0}, {"Keys", 1}, {"Bytes", 0}, {"Share", 1}, {"", 3}, {"Encodings", 2}, {"Blank", 0}}}
	add := func(name string, keys, bytes int64) {
		share := Share(bytes, 5<<20)
		table.Add(Name(name), Count(keys), Bytes(bytes), Percent(share), Bar(share), Text("listpack, hashtable"), Cell{})
	}
	add("user:*:profile", 12000, 4<<20)
	add("商品:*:在庫:"+strings.Repeat("東京", 12)+":end", 3, 1<<20)
	add("a|b`c", 1, 56)
	table.Total = Row{Text("Total"), Count(12004), Bytes(5 << 20), {}, {}, {}, {}}

	var facts Facts
	facts.Add("Server", "Redis {}", Text("7.2\x1b[31m"))
	doc := Document{Title: "Sample"}
	doc.Add("summary", "", facts)
	doc.Add("families", "Families", table)
	doc.Add("empty", "Left out")
	doc.Add("findings", "Findings", List{{
		Tone: Warning, Tag: "warning",
		Text:   Say("{} "+strings.Repeat("grows and ", 9)+"holds {}.", Name("<b>x</b>"), Bytes(2048)),
		Detail: []Block{Code{"UNLINK x"}},
	}})
	return doc
}

func render(t *testing.T, write func(io.Writer, Document) error) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text, sampleDocument()); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestTerminalAt80Columns(t *testing.T) {
	const want = `
Sample

  Server  Redis 7.2\x1b[31m

Families
  Family                             Keys     Bytes  Share  Encodings
  ──────────────────────────────────────────────────────────────────────────────
  user:*:profile                   12,000  4.00 MiB  80.0%  listpack, hashtable
  商品:*:在庫:東京…京東京東京:end       3  1.00 MiB  20.0%  listpack, hashtable
  a|b'c                                 1      56 B  <0.1%  listpack, hashtable
  ──────────────────────────────────────────────────────────────────────────────
  Total                            12,004  5.00 MiB

Findings
  warning  <b>x</b> grows and grows and grows and grows and grows and grows and
           grows and grows and grows and holds 2.00 KiB.
             UNLINK x
`
	if got := render(t, Terminal{Width: 80}.Write); got != strings.ReplaceAll(want[1:], "'", "`") {
		t.Errorf("got:\n%s", got)
	}
}

func TestTerminalFitsEveryWidth(t *testing.T) {
	for width := 40; width <= 160; width++ {
		plain := render(t, Terminal{Width: width}.Write)
		for line := range strings.Lines(plain) {
			if twwidth.Width(line) > width {
				t.Fatalf("wider than %d: %s", width, line)
			}
		}
		coloured := render(t, Terminal{Width: width, Color: true}.Write)
		if coloured == plain || twwidth.Filter().ReplaceAllString(coloured, "") != plain {
			t.Fatalf("colour changes the layout at %d:\n%s", width, coloured)
		}
	}
}

func TestTerminalWithoutWidthKeepsEverything(t *testing.T) {
	if got := render(t, Terminal{}.Write); strings.Contains(got, "…") || !strings.Contains(got, "█") {
		t.Errorf("got:\n%s", got)
	}
}

func TestMarkdownKeepsNamesText(t *testing.T) {
	got := render(t, WriteMarkdown)
	for _, want := range []string{
		"| `user:*:profile` | 12,000 | 4.00 MiB | 80.0% |",
		"| `` a\\|b`c `` | 1 | 56 B | \\<0.1% |",
		"| **Total** | **12,004** |",
		"- **warning** `<b>x</b>` grows",
		"\n  ```\n  UNLINK x\n  ```\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{FormatPercent(0), "0%"},
		{FormatPercent(0.9999), ">99.9%"},
		{FormatPercent(12.5), "1,250%"},
		{FormatDuration(59 * time.Second), "59s"},
		{FormatDuration(time.Hour + time.Second), "1h"},
		{FormatDuration(-76 * time.Hour), "-3d 4h"},
		{Plural(1024, "key", "keys"), "1,024 keys"},
		{Bytes(1536).Signed().About().Text, "~+1.50 KiB"},
		{Name(" a ").Text, `\x20a\x20`},
		{Say("{} in {tag}{}", Count(1)).String(), "1 in {tag}{}"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func BenchmarkTerminalTable(b *testing.B) {
	table := Table{Columns: make([]Column, 6)}
	for i := range int64(5000) {
		table.Add(Name(fmt.Sprint("family:", i, ":*")), Count(i), Bytes(i*999), Percent(Share(i, 5000)), Bar(Share(i, 5000)), Text("listpack"))
	}
	for b.Loop() {
		Terminal{Width: 120, writer: newTableWriter}.table(table)
	}
}
