package report

import (
	"slices"
	"strings"
	"time"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Scan lays out the result of a scan, the answer first.
func Scan(r *analyzer.Result) Document {
	v := scanView{r}
	doc := Document{Title: "Memory in " + v.subject()}
	doc.Add("summary", "", v.summary()...)
	if r.Total.Keys == 0 {
		return doc
	}
	v.addFleet(&doc)
	doc.Add("families", "Key families", v.families())
	doc.Add("tree", "Prefix tree", v.tree()...)
	doc.Add("big-keys", "Big keys", v.bigKeys(r.BigKeys)...)
	doc.Add("most-elements", "Keys with the most elements", v.bigKeys(r.MostElements)...)
	doc.Add("ledger", "Data and overhead", v.ledger())
	doc.Add("types", "Types and encodings", v.types())
	doc.Add("databases", "Databases", v.databases()...)
	v.addFragmentation(&doc)
	v.addFindings(&doc)
	v.addSavings(&doc)
	return doc
}

type scanView struct{ *analyzer.Result }

func (v scanView) subject() string {
	if len(v.Sources) == 1 {
		return v.Sources[0].Label
	}
	return Plural(int64(len(v.Sources)), "shard", "shards")
}

// size is a figure that is marked where it is extrapolated or estimated.
func (v scanView) size(bytes int64, estimated bool) Cell {
	if estimated || v.Sample != nil {
		return Bytes(bytes).About()
	}
	return Bytes(bytes)
}

func (v scanView) count(n int64) Cell {
	if v.Sample != nil {
		return Count(n).About()
	}
	return Count(n)
}

func (v scanView) share(bytes int64) float64 { return Share(bytes, v.Unfiltered.Bytes) }

func (v scanView) summary() []Block {
	var facts Facts
	facts.Add("Server", "{}", Text(v.server()))
	facts.Add("Priced as", "{}", Text(v.Pricing.String()))
	total := v.size(v.Unfiltered.Bytes, false).In(Strong)
	if used := v.UsedMemory; used != nil {
		facts.Add("Memory", "{} in {} keys, {} of the server's {}",
			total, v.count(v.Unfiltered.Keys), Percent(Share(v.Unfiltered.Bytes, used.Bytes)), Bytes(used.Bytes))
	} else {
		facts.Add("Memory", "{} in {} keys", total, v.count(v.Unfiltered.Keys))
	}
	if v.Total != v.Unfiltered {
		facts.Add("Selected", "{} in {} keys, {} of that",
			v.size(v.Total.Bytes, false).In(Strong), v.count(v.Total.Keys), Percent(v.share(v.Total.Bytes)))
	}
	if v.Total.Keys > 0 {
		facts.Add("Overhead", "{}: {} of names and values costs {}",
			Percent(Share(v.Total.Bytes-v.Data, v.Total.Bytes)), v.size(v.Data, false), v.size(v.Total.Bytes, false))
	}
	if caveats := v.caveats(); len(caveats) > 0 {
		return []Block{facts, caveats}
	}
	return []Block{facts}
}

func (v scanView) server() string {
	var servers []string
	for _, source := range v.Sources {
		name := ServerName(source.Product, source.Version)
		if !slices.Contains(servers, name) {
			servers = append(servers, name)
		}
	}
	text := strings.Join(servers, ", ")
	if v.Time != 0 {
		text += ", as of " + FormatTime(time.Unix(v.Time, 0))
	}
	return text
}

// ServerName is a product and version as people write them.
func ServerName(product keyspace.Product, version string) string {
	if version == "" {
		return "unknown version"
	}
	names := map[keyspace.Product]string{
		keyspace.Redis: "Redis", keyspace.Valkey: "Valkey", keyspace.KeyDB: "KeyDB", keyspace.Dragonfly: "Dragonfly",
	}
	return strings.TrimSpace(names[product] + " " + version)
}

// caveats mark what is partial, sampled, estimated or assumed.
func (v scanView) caveats() (list List) {
	add := func(tone Tone, tag, template string, cells ...Cell) {
		list = append(list, Item{Tone: tone, Tag: tag, Text: Say(template, cells...)})
	}
	for _, source := range v.Sources {
		if source.Damage != "" {
			add(Critical, "PARTIAL", "The dump is damaged, so keys may be missing or wrong: {}", Text(source.Damage))
		}
	}
	if s := v.Sample; s != nil {
		add(Warning, "sampled", "Extrapolated from {} of {} keys. The total is within {} at 95% confidence, unless the sample missed a big key.",
			Count(s.Keys), Count(s.Population), Bytes(s.Margin))
	}
	if v.Total.Keys == 0 && v.Unfiltered.Keys > 0 {
		add(Warning, "empty", "No key passes the filter.")
	}
	if v.Estimated.Keys > 0 {
		add(Info, "estimate", "The sizes of {}, {} in all, are estimates, marked ~.",
			Text(Plural(v.Estimated.Keys, "key", "keys")), Bytes(v.Estimated.Bytes))
	}
	if v.Redacted {
		add(Info, "redacted", "Key names are shown as family#hash, and rare words as ~hash.")
	}
	if v.Dropped > 0 {
		add(Info, "note", "{} had expired and would not be loaded.", Text(Plural(v.Dropped, "key", "keys")))
	}
	if used := v.UsedMemory; used != nil && used.Q16Total > 0 {
		add(Info, "note", "A dump does not name its allocator. On Debian's and Ubuntu's builds the total is {}, nearer to the server's own figure: {}.",
			Bytes(used.Q16Total), Name("--allocator "+costmodel.JemallocQ16))
	}
	for _, note := range v.Pricing.Notes {
		add(Info, "note", "{}", Text(note))
	}
	return list
}
