package report

import (
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/analyzer/savings"
)

func (v scanView) addSavings(doc *Document) {
	doc.Add("servers", "On other servers", v.otherServers()...)
	if len(v.Savings) == 0 {
		doc.Add("savings", "Savings", Note("No change was found that would save a useful amount."))
		return
	}
	var changes, others List
	for _, s := range v.Savings[:v.SavingsShown] {
		if s.InTotal {
			changes = append(changes, savingItem(&s))
		} else {
			others = append(others, savingHeadline(&s))
		}
	}
	var blocks []Block
	if len(changes) > 0 {
		blocks = append(blocks, changes)
	}
	if len(others) > 0 {
		blocks = append(blocks, Note("Outside the total, as alternatives or questions:"), others)
	}
	if rest := len(v.Savings) - v.SavingsShown; rest > 0 {
		blocks = append(blocks, Note("{} lists {} more.", Name("--top 0"), Count(int64(rest))))
	}
	if total := v.SavingsTotal; total.Changes > 0 {
		blocks = append(blocks, Paragraph(Say("In all, {} to different keys would save {}, {} of the memory.",
			Text(Plural(int64(total.Changes), "change", "changes")),
			savedBytes(total.Bytes, total.Sampled || total.Estimated).In(Good), Percent(v.share(total.Bytes)))))
	}
	doc.Add("savings", "Savings", blocks...)
}

func savedBytes(bytes int64, about bool) Cell {
	if about {
		return Bytes(bytes).About()
	}
	return Bytes(bytes)
}

func savingHeadline(s *savings.Saving) Item {
	end := "."
	if s.Question {
		end = ""
	}
	return Item{
		Tag:  savedBytes(s.Bytes, s.Sampled || s.Estimated).Text,
		Text: slices.Concat(savingSubject(s), Say(" ({} less): {}", Percent(Share(s.Bytes, s.HeldBytes)), Text(s.Summary+end))),
	}
}

func savingItem(s *savings.Saving) Item {
	item := savingHeadline(s)
	item.Tone = Good
	if r := &s.Recipe; r.Field != "" {
		item.Text = append(item.Text, Say(" Use key {}, field {}.", Name(r.Key), Name(r.Field))...)
	} else if r.Key != "" {
		item.Text = append(item.Text, Say(" Use key {}.", Name(r.Key))...)
	}
	if r := &s.Recipe; r.Before != "" {
		item.Detail = append(item.Detail, Code{"before  " + r.Before, "after   " + r.After})
	} else if len(r.Commands) > 0 {
		item.Detail = append(item.Detail, Code(r.Commands))
	}
	item.Detail = append(item.Detail, Note("{}", Text(strings.Join(s.Costs, " "))))
	return item
}

// savingSubject names the families that change.
func savingSubject(s *savings.Saving) (line Line) {
	const mostNamed = 3
	if s.Kind == savings.OtherServer {
		return Say("All keys")
	}
	if len(s.Families) == 0 {
		return Line{Name(s.Family).In(Strong)}
	}
	for i, family := range s.Families[:min(len(s.Families), mostNamed)] {
		if i > 0 {
			line = append(line, Text(", "))
		}
		line = append(line, Name(family).In(Strong))
	}
	if len(s.Families) > mostNamed {
		line = append(line, Text(" and others"))
	}
	return line
}

func (v scanView) otherServers() []Block {
	if len(v.Servers) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{Title: "Server"}, {Title: "Memory"}, {Title: "Change"}, {Title: "Share"}, {Title: "Loads this dump"}}}
	for _, server := range v.Servers {
		var loads Cell
		if server.CanLoad != nil {
			loads = map[bool]Cell{true: Text("yes"), false: Text("no").In(Warning)}[*server.CanLoad]
		}
		table.Add(Text(server.Profile), v.size(server.Bytes, false), Bytes(server.Change).Signed(), Percent(v.share(server.Change)).Signed(), loads)
	}
	return []Block{table}
}
