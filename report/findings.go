package report

import (
	"slices"

	"github.com/rdbcost/rdbcost/analyzer/findings"
)

// mostOfOneID is how many findings of one id a document spells out.
const mostOfOneID = 3

func (v scanView) addFindings(doc *Document) {
	doc.Add("expiry", "Expiry", v.expiry()...)

	var list List
	for rest := v.Findings; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(f findings.Finding) bool { return f.ID != rest[0].ID })
		if end < 0 {
			end = len(rest)
		}
		list, rest = append(list, findingItems(rest[:end])...), rest[end:]
	}
	blocks := []Block{list}
	if len(list) == 0 {
		blocks[0] = Paragraph(Say("Nothing found.").In(Good))
	}
	for _, note := range v.FindingNotes {
		blocks = append(blocks, Note("{}", Text(note)))
	}
	doc.Add("findings", "Findings", blocks...)
}

// findingItems lays out the findings of one id, with a remedy that they share given once.
func findingItems(all []findings.Finding) (list List) {
	tones := map[findings.Severity]Tone{findings.Critical: Critical, findings.Warning: Warning, findings.Info: Info}
	shown := all[:min(len(all), mostOfOneID)]
	for i, f := range shown {
		item := Item{Tone: tones[f.Severity], Tag: string(f.Severity), Text: phraseLine(f.Message)}
		last := i == len(shown)-1
		if more := int64(len(all) - len(shown)); last && more > 0 {
			item.Detail = []Block{Paragraph(Say("And {} more like it: {} lists all.", Count(more), Name("--format json")))}
		}
		if last || !slices.Equal(f.Remedy, shown[i+1].Remedy) {
			item.Detail = append(item.Detail, Paragraph(append(phraseLine(f.Remedy), Text(" ["+f.ID+"]")).In(Muted)))
		}
		list = append(list, item)
	}
	return list
}

func phraseLine(phrase findings.Phrase) (line Line) {
	for _, span := range phrase {
		switch {
		case span.Kind == findings.Literal:
			line = append(line, Name(span.Text))
		case span.Kind == findings.Amount:
			line = append(line, Figure(span.Text, 0))
		case span.Text != "":
			line = append(line, Text(span.Text))
		}
	}
	return line
}
