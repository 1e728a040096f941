package report

import (
	"slices"
	"strconv"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/findings"
)

func (v scanView) addFragmentation(doc *Document) {
	f := &v.Fragmentation
	var facts Facts
	if len(f.Processes) == 1 && len(v.Sources) == 1 {
		p := f.Processes[0]
		facts.Add("Ratio", "{}: RSS is {} for {} in use ({}). {}", ratioCell(p.Ratio).In(Strong), Bytes(p.RSS), Bytes(p.Used),
			Bytes(p.Excess).Signed(), Text(verdicts[p.Verdict].meaning).In(verdicts[p.Verdict].tone))
		if p.Peak > 0 {
			facts.Add("Peak", "{} in use", Bytes(p.Peak))
		}
	}
	if f.Rounding > 0 {
		facts.Add("Rounding", "{} is lost to size classes, {} of memory", v.size(f.Rounding, false), Percent(v.share(f.Rounding)))
		v.addRounding(&facts, "By class", f.SizeClasses)
		v.addRounding(&facts, "By family", f.Families)
	}
	if f.Gap != nil && len(f.Walk) == 0 {
		if *f.Gap >= 0 {
			facts.Add("Not keys", "{} of what the server used: its own needs, buffers and slack", v.size(*f.Gap, false))
		} else {
			facts.Add("Gap", "the keys are priced {} above what the server used", v.size(-*f.Gap, false))
		}
	}
	switch {
	case len(f.Processes) > 0:
	case slices.ContainsFunc(v.Sources, func(s analyzer.SourceRow) bool { return s.Live }) || len(f.Walk) > 0:
		facts.Add("Ratio", "{}", Text("unknown: INFO does not give the server's RSS").In(Muted))
	default:
		facts = append(facts, Fact{"Ratio", Say("unknown: a dump holds no RSS. Add {}, or scan the server", Name("--info FILE")).In(Muted)})
	}
	var blocks []Block
	if len(facts) > 0 {
		blocks = append(blocks, facts)
	}
	doc.Add("fragmentation", "Fragmentation", slices.Concat(blocks, v.processes(), v.walk())...)
}

var verdicts = map[findings.Verdict]struct {
	tone    Tone
	meaning string
}{
	findings.Healthy:    {Good, "That is healthy."},
	findings.Small:      {Plain, "On so small a server the ratio says nothing: the program itself takes a few MiB."},
	findings.Fragmented: {Warning, "This is real fragmentation: see the findings."},
	findings.OldPeak:    {Info, "RSS still reflects an earlier peak: see the findings."},
	findings.Unmanaged:  {Info, "This is not fragmentation: look to Lua, modules or transparent huge pages."},
	findings.Swapping:   {Critical, "Below 1, the server may be swapping: see the findings."},
}

func ratioCell(ratio float64) Cell { return Figure(strconv.FormatFloat(ratio, 'f', 2, 64), ratio) }

// addRounding names the few rows that lose most.
func (v scanView) addRounding(facts *Facts, label string, rows []analyzer.RoundingRow) {
	const mostNamed = 3
	var line Line
	for i, row := range rows {
		if i > 0 {
			line = append(line, Text(", "))
		}
		if i == mostNamed || row.Bracketed {
			line = append(line, Text("…"))
			break
		}
		if row.Size > 0 {
			line = append(line, Say("{} in blocks of {}", v.size(row.Lost, false), Bytes(row.Size))...)
		} else {
			line = append(line, Say("{} in {}", v.size(row.Lost, false), Name(row.Pattern))...)
		}
	}
	if len(line) > 0 {
		*facts = append(*facts, Fact{label, line})
	}
}

// processes sets the servers of a fleet side by side.
func (v scanView) processes() []Block {
	if len(v.Fragmentation.Processes) == 0 || len(v.Sources) == 1 {
		return nil
	}
	table := Table{Columns: []Column{{"Source", 0}, {"In use", 1}, {"RSS", 1}, {"Ratio", 0}, {"Excess", 0}, {"Peak", 2}, {"Verdict", 0}}}
	for _, p := range v.Fragmentation.Processes {
		table.Add(Name(p.Source), Bytes(p.Used), Bytes(p.RSS), ratioCell(p.Ratio), Bytes(p.Excess).Signed(), Bytes(p.Peak),
			Text(string(p.Verdict)).In(verdicts[p.Verdict].tone))
	}
	return []Block{table}
}

// stepLabels are a title for each step of the walk, and whether it comes from the keys.
var stepLabels = map[analyzer.StepName]struct {
	title  string
	priced bool
}{
	analyzer.StepData:        {"Names and values", true},
	analyzer.StepStructures:  {"Structures and tables", true},
	analyzer.StepRounding:    {"Rounding", true},
	analyzer.StepSlack:       {"Slack", true},
	analyzer.StepKeys:        {"Keys and tables", true},
	analyzer.StepStartup:     {"An empty server", false},
	analyzer.StepClients:     {"Client buffers", false},
	analyzer.StepReplication: {"Replication buffers", false},
	analyzer.StepAOF:         {"AOF buffer", false},
	analyzer.StepScripts:     {"Scripts and functions", false},
	analyzer.StepOther:       {"[unexplained]", true},
	analyzer.StepCaches:      {"Allocator's caches", false},
	analyzer.StepHoles:       {"Holes in pages", false},
	analyzer.StepRetained:    {"Free pages, metadata", false},
	analyzer.StepProcess:     {"Rest of the process", false},
}

func (v scanView) walk() []Block {
	steps := v.Fragmentation.Walk
	if len(steps) == 0 {
		return nil
	}
	var highest int64
	for _, step := range steps {
		highest = max(highest, step.Total)
	}
	table := Table{Columns: []Column{{"Step", 0}, {"Adds", 0}, {"", 2}, {"Total", 0}, {"In INFO", 1}}}
	chart := Histogram{Title: "From the data to the process: the total after each step"}
	for _, step := range steps {
		label, adds := stepLabels[step.Name], Bytes(step.Bytes)
		if label.priced {
			adds = v.size(step.Bytes, false)
		}
		table.Add(Text(label.title), adds, Bar(Share(step.Bytes, highest)), Bytes(step.Total), Text(step.Reaches).In(Muted))
		chart.Bars = append(chart.Bars, Point{string(step.Name), Bytes(step.Total)})
	}
	return []Block{table, chart}
}
