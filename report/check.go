package report

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/analyzer/budget"
)

var statusCells = map[budget.Status]Cell{
	budget.Pass:    Text("pass").In(Good),
	budget.Skipped: Text("skipped").In(Muted),
	budget.Warn:    Text("WARN").In(Warning),
	budget.Fail:    Text("FAIL").In(Critical),
}

// Check shows a verdict: first what is broken, then every limit.
func Check(verdict *budget.Verdict) Document {
	doc := Document{Title: CheckSummary(verdict)}
	var facts Facts
	facts.Add("Source", "{}", Text(someOf(verdict.Sources)))
	facts.Add("Priced for", "{}", Text(strings.Join(verdict.PricedFor, "; ")))
	facts.Add("Total", "{} in {}", Bytes(verdict.Total.Bytes), Text(Plural(verdict.Total.Keys, "key", "keys")))
	doc.Add("summary", "", facts)
	var list List
	for rule, check := range brokenLimits(verdict) {
		list = append(list, breach(rule, check))
	}
	if len(list) > 0 {
		doc.Add("breaches", "Broken limits", list)
	}
	blocks := []Block{limitTable(verdict)}
	if countLimits(verdict)[budget.Skipped] > 0 {
		blocks = append(blocks, Note(skippedGrowth))
	}
	for _, note := range verdict.Notes {
		blocks = append(blocks, Note(note))
	}
	doc.Add("limits", "All limits", blocks...)
	return doc
}

const skippedGrowth = "Growth is not judged on a run that writes a baseline and reads none."

// CheckSummary is a verdict in one line.
func CheckSummary(verdict *budget.Verdict) string {
	counts := countLimits(verdict)
	judged := Plural(counts[budget.Pass]+counts[budget.Warn]+counts[budget.Fail], "limit", "limits")
	summary := fmt.Sprintf("Within budget: %d of %s passed", counts[budget.Pass], judged)
	if verdict.Status == budget.Fail {
		summary = fmt.Sprintf("Over budget: %d of %s failed", counts[budget.Fail], judged)
	}
	if n := counts[budget.Warn]; n > 0 {
		summary += ", " + Plural(n, "warning", "warnings")
	}
	if n := counts[budget.Skipped]; n > 0 {
		summary += fmt.Sprintf(", %d skipped", n)
	}
	return summary
}

// CheckLog is the summary and one line for each broken limit, for a job's log.
func CheckLog(verdict *budget.Verdict) string {
	lines := []string{CheckSummary(verdict)}
	for rule, check := range brokenLimits(verdict) {
		item := breach(rule, check)
		lines = append(lines, Printable(strings.TrimSpace(item.Tag+" "+item.Text.String()+" "+rule.Message)))
	}
	return strings.Join(lines, "\n")
}

func countLimits(verdict *budget.Verdict) map[budget.Status]int64 {
	counts := map[budget.Status]int64{}
	for _, rule := range verdict.Rules {
		for _, check := range rule.Checks {
			counts[check.Status]++
		}
	}
	return counts
}

func someOf(labels []string) string {
	const shown = 3
	if len(labels) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(labels[:shown], ", "), len(labels)-shown)
	}
	return strings.Join(labels, ", ")
}

// brokenLimits yields the failures, and then the warnings.
func brokenLimits(verdict *budget.Verdict) iter.Seq2[budget.RuleVerdict, budget.Check] {
	return func(yield func(budget.RuleVerdict, budget.Check) bool) {
		for _, status := range []budget.Status{budget.Fail, budget.Warn} {
			for _, rule := range verdict.Rules {
				for _, check := range rule.Checks {
					if check.Status == status && !yield(rule, check) {
						return
					}
				}
			}
		}
	}
}

func breach(rule budget.RuleVerdict, check budget.Check) Item {
	status := statusCells[check.Status]
	item := Item{Tone: status.Tone, Tag: status.Text, Text: append(Say("{}: ", Name(rule.Name)), describeBreach(rule, check)...)}
	if len(check.Offenders) > 0 {
		item.Detail = append(item.Detail, offenderTable(check))
	}
	if rule.Message != "" {
		item.Detail = append(item.Detail, Paragraph(Say(rule.Message).In(Strong)))
	}
	return item
}

func describeBreach(rule budget.RuleVerdict, check budget.Check) Line {
	actual, allowed, _ := limitFigures(check)
	over := limitAmount(check.Limit, -check.Headroom)
	keys := func(one, many string) Cell { return Text(Plural(check.KeysOver, "key "+one, "keys "+many)) }
	switch check.Limit {
	case budget.MaxKeyBytes:
		return Say("{} larger than {}. The largest is {}, over by {}.", keys("is", "are"), allowed, actual, over)
	case budget.MaxElements:
		return Say("{} more than {} elements. The most is {}, over by {}.", keys("has", "have"), allowed, actual, over)
	case budget.MaxNameLength:
		return Say("{} a name longer than {} bytes. The longest is {}, over by {}.", keys("has", "have"), allowed, actual, over)
	case budget.MaxTotalBytes:
		return Say("the total is {}, over the limit of {} by {}.", actual, allowed, over)
	case budget.MaxKeys:
		return Say("the number of keys is {}, over the limit of {} by {}.", actual, allowed, over)
	case budget.MaxGrowth:
		return Say("grew by {}, over the limit of {} by {}. It went from {} in {} to {} in {}.", actual, allowed, over,
			Bytes(check.Baseline.Bytes), Text(Plural(check.Baseline.Keys, "key", "keys")),
			Bytes(rule.Bytes), Text(Plural(rule.Keys, "key", "keys")))
	case budget.RequireTTL:
		return Say("{} no TTL, out of {}.", keys("has", "have"), Count(rule.Keys))
	case budget.Encodings:
		return Say("{} not encoded as {}, out of {}.", keys("is", "are"), Text(encodingWords(check)), Count(rule.Keys))
	}
	return Say("no key matches {}. Check the source and the rule; if this is expected, set {} (or {}).",
		Name(rule.Scope), Name("allow_empty: true"), Name("--allow-empty"))
}

func encodingWords(check budget.Check) string {
	var words []string
	for _, encoding := range check.Encodings {
		words = append(words, encoding.String())
	}
	return strings.Join(words, " or ")
}

func offenderTable(check budget.Check) Table {
	heading, measure, cell := "Key", "Size", Bytes
	switch check.Limit {
	case budget.MaxElements:
		measure, cell = "Elements", Count
	case budget.MaxNameLength:
		measure, cell = "Name length", Count
	case budget.MaxTotalBytes, budget.MaxKeys, budget.MaxGrowth:
		heading = "Largest keys"
	}
	table := Table{Columns: []Column{{Title: heading}, {Title: "DB"}, {Title: "Type", Priority: 2}, {Title: "Encoding", Priority: 1}, {Title: measure}}}
	severalDBs := slices.ContainsFunc(check.Offenders, func(key budget.Offender) bool { return key.DB != 0 })
	for _, key := range check.Offenders {
		table.Add(Name(key.Key), cellIf(severalDBs, Count(int64(key.DB))), Text(key.Type.String()), Text(key.Encoding.String()), cell(key.Value))
	}
	if others := check.KeysOver - int64(len(check.Offenders)); others > 0 {
		table.Add(Text("["+Plural(others, "other", "others")+"]").In(Muted), Cell{}, Cell{}, Cell{}, Cell{})
	}
	return table
}

// cellIf is blank unless shown. A column of blanks is left out.
func cellIf(shown bool, cell Cell) Cell {
	if !shown {
		return Cell{}
	}
	return cell
}

func limitTable(verdict *budget.Verdict) Table {
	table := Table{Columns: []Column{
		{Title: "Status"}, {Title: "Rule"}, {Title: "Keys", Priority: 2}, {Title: "Limit"},
		{Title: "Actual"}, {Title: "Allowed"}, {Title: "Headroom", Priority: 1},
	}}
	for _, rule := range verdict.Rules {
		for _, check := range rule.Checks {
			actual, allowed, headroom := limitFigures(check)
			table.Add(statusCells[check.Status], Name(rule.Name), Count(rule.Keys), Text(limitTitle(check)), actual, allowed, headroom)
		}
	}
	return table
}

func limitTitle(check budget.Check) string {
	if check.Limit == budget.NotEmpty {
		return "matches a key"
	}
	return string(check.Limit)
}

func limitFigures(check budget.Check) (actual, allowed, headroom Cell) {
	if check.Status == budget.Skipped || check.Limit == budget.NotEmpty {
		return Cell{}, Cell{}, Cell{}
	}
	actual, allowed = limitAmount(check.Limit, check.Actual), limitAmount(check.Limit, check.Allowed)
	if actual.Text == allowed.Text && check.Headroom != 0 { // rounding would hide the gap
		actual.Text, allowed.Text = FormatCount(check.Actual)+" B", FormatCount(check.Allowed)+" B"
	}
	if slices.Contains([]budget.Limit{budget.RequireTTL, budget.Encodings}, check.Limit) {
		actual.Text = Plural(check.Actual, "key", "keys")
	}
	if before := check.Baseline; before != nil && before.Bytes > 0 {
		actual, allowed = withShare(actual.Signed(), before.Bytes), withShare(allowed.Signed(), before.Bytes)
	}
	headroom = limitAmount(check.Limit, check.Headroom)
	if check.Broken() {
		headroom.Tone = statusCells[check.Status].Tone
	}
	return actual, allowed, headroom
}

func withShare(size Cell, whole int64) Cell {
	size.Text += " (" + FormatPercent(size.Value/float64(whole)) + ")"
	return size
}

func limitAmount(limit budget.Limit, n int64) Cell {
	if limit.InBytes() {
		return Bytes(n)
	}
	return Count(n)
}
