package report

import (
	"io"
	"strings"
)

// WriteMarkdown renders doc as GitHub-flavoured Markdown.
func WriteMarkdown(w io.Writer, doc Document) error {
	var blocks []string
	if doc.Title != "" {
		blocks = append(blocks, "# "+markdownText(doc.Title))
	}
	for _, section := range doc.Sections {
		if section.Title != "" {
			blocks = append(blocks, "## "+markdownText(section.Title))
		}
		for _, block := range section.Blocks {
			if lines := markdownBlock(block); len(lines) > 0 {
				blocks = append(blocks, strings.Join(lines, "\n"))
			}
		}
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}

func markdownBlock(block Block) (lines []string) {
	switch block := block.(type) {
	case Paragraph:
		return []string{markdownLine(Line(block))}
	case Facts:
		for _, fact := range block {
			lines = append(lines, "- "+markdownLead(fact.Label, ":")+markdownLine(fact.Value))
		}
	case List:
		for _, item := range block {
			body := []string{markdownLead(item.Tag, "") + markdownLine(item.Text)}
			for _, detail := range item.Detail {
				body = append(append(body, ""), markdownBlock(detail)...)
			}
			lines = append(lines, hang("- ", body)...)
		}
	case Code:
		for _, line := range block {
			lines = append(lines, Printable(line))
		}
		fence := fenceFor(strings.Join(lines, "\n"), "```")
		return append(append([]string{fence}, lines...), fence)
	case Table:
		return markdownTable(block)
	}
	return lines
}

func markdownLead(words, punctuation string) string {
	if words == "" {
		return ""
	}
	return "**" + markdownText(words) + punctuation + "** "
}

func markdownTable(table Table) []string {
	columns := measure(table)
	if len(columns) == 0 {
		return nil
	}
	line := func(cell func(column fitted) string) string {
		cells := make([]string, len(columns))
		for i, column := range columns {
			// A pipe ends a cell even inside a code span.
			cells[i] = strings.ReplaceAll(cell(column), "|", `\|`)
		}
		return "| " + strings.Join(cells, " | ") + " |"
	}
	lines := []string{
		line(func(column fitted) string { return markdownText(table.Columns[column.index].Title) }),
		line(func(column fitted) string {
			if column.figures {
				return "--:"
			}
			return "---"
		}),
	}
	for i, row := range table.allRows() {
		if i == len(table.Rows) {
			row = Row(Line(row).In(Strong))
		}
		lines = append(lines, line(func(column fitted) string { return markdownCell(row[column.index]) }))
	}
	return lines
}

func markdownLine(line Line) string {
	var text strings.Builder
	for _, cell := range line {
		text.WriteString(markdownCell(cell))
	}
	return text.String()
}

func markdownCell(cell Cell) string {
	if cell.Kind == NameKind {
		return codeSpan(cell.shown())
	}
	text := markdownText(cell.shown())
	if words := strings.TrimSpace(text); words != "" && (cell.Tone == Strong || cell.Tone == Critical) {
		return strings.Replace(text, words, "**"+words+"**", 1)
	}
	return text
}

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
	"<", `\<`, ">", `\>`, "&", `\&`, "~", `\~`, "#", `\#`, "$", `\$`,
	// These would become links and mentions.
	"://", `:&#8203;//`, "www.", `www&#8203;.`, "@", "@&#8203;",
)

func markdownText(text string) string { return markdownEscaper.Replace(Printable(text)) }

func codeSpan(text string) string {
	fence := fenceFor(text, "`")
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// fenceFor lengthens a run of backticks until it is longer than any in text.
func fenceFor(text, fence string) string {
	longest, run := 0, 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", max(len(fence), longest+1))
}
