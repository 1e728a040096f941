package report

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
)

// label is a pattern, or the muted text of a bracketed row.
func label(text string, bracketed bool) Cell {
	if bracketed {
		return Text(text).In(Muted)
	}
	return Name(text)
}

// keys is blank for a row that holds none.
func (v scanView) keys(n int64) Cell {
	if n == 0 {
		return Cell{}
	}
	return v.count(n)
}

// totalRow fills the label, and the keys, memory and share that start at a column.
func (v scanView) totalRow(table Table, keysColumn int) Row {
	row := make(Row, len(table.Columns))
	row[0] = Text("Total")
	copy(row[keysColumn:], Row{v.count(v.Total.Keys), v.size(v.Total.Bytes, false), Percent(v.share(v.Total.Bytes))})
	return row
}

func (v scanView) families() Table {
	table := Table{Columns: []Column{
		{"Family", 0}, {"Keys", 0}, {"Memory", 0}, {"Share", 0}, {"", 6}, {"95% margin", 1}, {"A key", 1}, {"Overhead", 2},
		{"Median", 7}, {"p99", 7}, {"Largest", 8}, {"No TTL", 3}, {"LFU", 4}, {"Idle", 4}, {"Encodings", 5},
	}}
	for _, f := range v.Families {
		row := make(Row, len(table.Columns))
		copy(row, Row{label(f.Pattern, f.Bracketed), v.keys(f.Keys), v.size(f.Bytes, f.Estimated), Percent(v.share(f.Bytes)), Bar(v.share(f.Bytes))})
		if f.Keys > 0 {
			copy(row[5:], Row{
				marginCell(f.Margin), Bytes(f.Sizes.Mean), Percent(Share(f.Overhead, f.Bytes)),
				Bytes(f.Sizes.P50), Bytes(f.Sizes.P99), Bytes(f.Sizes.Max), v.size(f.WithoutTTL.Bytes, false),
				frequencyCell(f.Frequency), idleCell(f.Idle), Text(encodings(f)),
			})
		}
		table.Add(row...)
	}
	table.Total = v.totalRow(table, 1)
	return table
}

func marginCell(bytes int64) Cell {
	if bytes == 0 {
		return Cell{}
	}
	return Figure("±"+Bytes(bytes).Text, float64(bytes))
}

func frequencyCell(mean *float64) Cell {
	if mean == nil {
		return Cell{}
	}
	return Figure(strconv.FormatFloat(*mean, 'f', 1, 64), *mean)
}

func idleCell(seconds *float64) Cell {
	if seconds == nil {
		return Cell{}
	}
	return Duration(time.Duration(*seconds) * time.Second)
}

// encodings names a family's types and encodings, the largest first: "hash listpack, hashtable".
func encodings(f analyzer.Family) string {
	const mostNamed = 3
	if f.Bracketed {
		return ""
	}
	var names []string
	for i, row := range f.Encodings {
		switch {
		case i == mostNamed:
			return strings.Join(names, ", ") + ", …"
		case i > 0 && row.Type == f.Encodings[i-1].Type, row.Type == row.Encoding:
			names = append(names, row.Encoding)
		default:
			names = append(names, row.Type+" "+row.Encoding)
		}
	}
	return strings.Join(names, ", ")
}

func (v scanView) tree() []Block {
	if len(v.Tree) == 0 {
		return nil
	}
	table := Table{Columns: []Column{{"Prefix", 0}, {"Keys", 0}, {"Memory", 0}, {"Share", 0}, {"", 1}}}
	var add func(prefixes []analyzer.Prefix, parent, indent string)
	add = func(prefixes []analyzer.Prefix, parent, indent string) {
		for i, p := range prefixes {
			text, twig, stem := p.Text, "├ ", "│ "
			if !p.Bracketed {
				text = parent + text
			}
			if i == len(prefixes)-1 {
				twig, stem = "└ ", "  "
			}
			table.Add(label(indent+twig+text, p.Bracketed), v.keys(p.Keys), v.size(p.Bytes, false), Percent(v.share(p.Bytes)), Bar(v.share(p.Bytes)))
			add(p.Children, text, indent+stem)
		}
	}
	add(v.Tree, "", "")
	table.Total = v.totalRow(table, 1)
	return []Block{table}
}

func (v scanView) bigKeys(keys []analyzer.BigKey) []Block {
	if len(keys) == 0 {
		return nil
	}
	table := Table{Columns: []Column{
		{"Key", 0}, {"DB", 0}, {"Type", 1}, {"Encoding", 4}, {"Memory", 0}, {"Share", 3}, {"Elements", 0}, {"Largest", 2},
		{"Expires in", 5}, {"Source", 3},
	}}
	severalDBs := slices.ContainsFunc(keys, func(k analyzer.BigKey) bool { return k.DB != 0 })
	for _, k := range keys {
		var db, largest, left, source Cell
		memory := Bytes(k.Bytes)
		if k.Estimated {
			memory = memory.About()
		}
		if severalDBs {
			db = Count(int64(k.DB))
		}
		if k.LargestElement > 0 {
			largest = Bytes(k.LargestElement)
		}
		if k.ExpiresAt != nil && v.Time != 0 {
			left = timeLeft(*k.ExpiresAt/1000 - v.Time)
		}
		if len(v.Sources) > 1 {
			source = Name(k.Source)
		}
		table.Add(Name(k.Key.String()), db, Text(k.Type), Text(k.Encoding.String()), memory, Percent(v.share(k.Bytes)),
			Count(k.Elements), largest, left, source)
	}
	return []Block{table}
}

func timeLeft(seconds int64) Cell {
	const century = 100 * 365 * 86400 // a time.Duration ends at 292 years
	switch {
	case seconds < 0:
		return Figure("expired", float64(seconds))
	case seconds > century:
		return Figure(FormatCount(seconds/(century/100))+"y", float64(seconds))
	}
	return Duration(time.Duration(seconds) * time.Second)
}

// ledgerLabels are a title and an explanation for each row of the ledger.
var ledgerLabels = map[string][2]string{
	costmodel.Name.String():      {"Key names", "data"},
	costmodel.Payload.String():   {"Values", "data, as the server holds it"},
	costmodel.Entry.String():     {"Key entries", "dictEntry"},
	costmodel.Object.String():    {"Objects", "redisObject"},
	costmodel.Headers.String():   {"String headers", "SDS lengths and terminators"},
	costmodel.Expiry.String():    {"Expiry", "TTLs of keys and fields"},
	costmodel.Structure.String(): {"Structures", "inside collections"},
	costmodel.Rounding.String():  {"Rounding", "up to size classes"},
	costmodel.Slack.String():     {"Slack", "held beyond the visible data"},
	analyzer.TablesRow:           {analyzer.TablesRow, "buckets that no one key owns"},
}

func (v scanView) ledger() Table {
	table := Table{Columns: []Column{{"Part", 0}, {"Memory", 0}, {"Share", 0}, {"", 1}, {"What it is", 2}}}
	for _, row := range v.Ledger {
		if row.Bytes > 0 {
			labels := ledgerLabels[row.Part]
			table.Add(Text(labels[0]), v.size(row.Bytes, false), Percent(v.share(row.Bytes)), Bar(v.share(row.Bytes)), Text(labels[1]).In(Muted))
		}
	}
	table.Total = Row{Text("Total"), v.size(v.Total.Bytes, false), Percent(v.share(v.Total.Bytes)), {}, {}}
	return table
}

func (v scanView) types() Table {
	table := Table{Columns: []Column{{"Type", 0}, {"Encoding", 0}, {"Keys", 0}, {"Memory", 0}, {"Share", 0}, {"", 2}, {"Elements", 1}}}
	for _, row := range v.Types {
		table.Add(Text(row.Type), Text(row.Encoding), v.keys(row.Keys), v.size(row.Bytes, false),
			Percent(v.share(row.Bytes)), Bar(v.share(row.Bytes)), v.keys(row.Elements))
	}
	table.Total = v.totalRow(table, 2)
	return table
}

// databases is left out where all keys are in database 0.
func (v scanView) databases() []Block {
	if !slices.ContainsFunc(v.Databases, func(row analyzer.DatabaseRow) bool { return row.DB != nil && *row.DB != 0 }) {
		return nil
	}
	table := Table{Columns: []Column{{"Database", 0}, {"Keys", 0}, {"Memory", 0}, {"Share", 0}, {"", 2}, {"With a TTL", 1}}}
	for _, row := range v.Databases {
		name := row.Label
		if row.DB != nil {
			name = "db" + strconv.Itoa(*row.DB)
		}
		table.Add(Text(name), v.keys(row.Keys), v.size(row.Bytes, false), Percent(v.share(row.Bytes)), Bar(v.share(row.Bytes)), v.keys(row.Expiring.Keys))
	}
	table.Total = v.totalRow(table, 1)
	return []Block{table}
}
