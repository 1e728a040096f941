package report

import (
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
)

// ScanPage is Scan for HTML. A terminal is read from the bottom, where Scan
// puts its advice, and a page from the top.
func ScanPage(r *analyzer.Result) Document {
	v, doc := scanView{r}, Scan(r)
	if r.Total.Keys == 0 {
		return doc
	}
	summary := doc.take("summary")
	summary.Blocks = append([]Block{v.tiles(), v.dataAgainstOverhead()}, summary.Blocks...)
	front := Document{Title: doc.Title, Sections: []Section{summary}}
	front.Add("top-savings", "Best savings", v.bestSavings()...)
	findings := doc.take("findings")
	front.Add(findings.ID, findings.Title, findings.Blocks...)
	tree := doc.take("tree")
	front.Add(tree.ID, tree.Title, Flame(r.Tree))
	if at := slices.IndexFunc(doc.Sections, func(s Section) bool { return s.ID == "big-keys" }); at >= 0 {
		doc.Sections[at].Blocks = append(doc.Sections[at].Blocks, v.keySizes())
	}
	front.Sections = append(front.Sections, doc.Sections...)
	return front
}

// take removes a section, which is empty if the document lacks it.
func (d *Document) take(id string) (section Section) {
	if at := slices.IndexFunc(d.Sections, func(s Section) bool { return s.ID == id }); at >= 0 {
		section = d.Sections[at]
		d.Sections = slices.Delete(d.Sections, at, at+1)
	}
	return section
}

func (v scanView) tiles() Tiles {
	overhead, saved := v.Total.Bytes-v.Data, v.SavingsTotal
	tiles := Tiles{
		{"Memory", v.size(v.Total.Bytes, false), Say("in {} keys", v.count(v.Total.Keys))},
		{"Data", v.size(v.Data, false), Say("of names and values")},
		{"Overhead", v.size(overhead, false), Say("{} of the memory", Percent(Share(overhead, v.Total.Bytes)))},
	}
	if saved.Bytes > 0 {
		tiles = append(tiles, Tile{"You could save", v.size(saved.Bytes, saved.Sampled).In(Good),
			Say("{}, with {}", Percent(v.share(saved.Bytes)), Text(Plural(int64(saved.Changes), "change", "changes")))})
	}
	return tiles
}

func (v scanView) dataAgainstOverhead() Split {
	var rounding int64
	for _, row := range v.Ledger {
		if row.Part == costmodel.Rounding.String() {
			rounding = row.Bytes
		}
	}
	return Split{
		{"Names and values", v.size(v.Data, false)},
		{"The server's structures", v.size(v.Total.Bytes-v.Data-rounding, false)},
		{"Allocator rounding", v.size(rounding, false)},
	}
}

func (v scanView) bestSavings() []Block {
	const best = 3
	var list List
	for _, saving := range v.Savings {
		if saving.InTotal && len(list) < best {
			list = append(list, Item{
				Tone: Good, Tag: v.size(saving.Bytes, saving.Sampled).Text, Text: Say("{} {}", Name(saving.Family), Text(saving.Summary)),
			})
		}
	}
	if len(list) == 0 {
		return nil
	}
	return []Block{list}
}

func (v scanView) keySizes() Histogram {
	histogram := Histogram{Title: "Keys by size"}
	for _, row := range v.KeySizes {
		histogram.Bars = append(histogram.Bars, Point{"< " + Bytes(row.Below).Text, v.count(row.Keys)})
	}
	return histogram
}
