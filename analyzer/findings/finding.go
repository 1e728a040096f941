package findings

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/rdbcost/rdbcost/internal/bytesize"
)

// Report is the part of a result that tells of findings.
type Report struct {
	// Findings has the most severe first, and those of one id together.
	Findings []Finding `json:"findings"`
	// FindingNotes say what could not be judged.
	FindingNotes []string `json:"finding_notes"`
	// Expiry is nil where the source has no time.
	Expiry []Horizon `json:"expiry,omitempty"`
}

// Finding is one thing that is wrong.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Message  Phrase   `json:"message"`
	Evidence Evidence `json:"evidence"`
	Remedy   Phrase   `json:"remedy"`
	// Estimated marks figures that are approximate or scaled up from a sample.
	Estimated bool `json:"estimated,omitempty"`
}

// Severity is how soon a finding needs attention.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Warning  Severity = "warning"
	Info     Severity = "info"
)

// Evidence is the figures behind a finding. What does not apply is left out.
type Evidence struct {
	Family string `json:"family,omitempty"`
	Source string `json:"source,omitempty"`
	// Key is the worst of the keys concerned, and DB its database.
	Key     string `json:"key,omitempty"`
	DB      int    `json:"db,omitempty"`
	Tag     string `json:"tag,omitempty"`
	Setting string `json:"setting,omitempty"`
	// Keys and Bytes are those concerned, and Waste the part that the trouble costs.
	Keys  int64 `json:"keys,omitempty"`
	Bytes int64 `json:"bytes,omitempty"`
	Waste int64 `json:"waste_bytes,omitempty"`
	// Measured is what was set against Limit, in the same unit.
	Measured int64 `json:"measured,omitempty"`
	Limit    int64 `json:"limit,omitempty"`
	// At is a Unix second.
	At int64 `json:"at,omitempty"`
}

// Phrase is a sentence or two. In JSON it is a string.
type Phrase []Span

// Span is a run of text.
type Span struct {
	Text string
	Kind SpanKind
}

// SpanKind says how a span is shown.
type SpanKind uint8

// The kinds of span.
const (
	Words   SpanKind = iota
	Literal          // an escaped name, a setting or a command
	Amount           // a figure, kept on one line with its unit
)

// String returns the bare text.
func (p Phrase) String() string {
	var text strings.Builder
	for _, span := range p {
		text.WriteString(span.Text)
	}
	return text.String()
}

// MarshalText implements encoding.TextMarshaler.
func (p Phrase) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Phrase) UnmarshalText(text []byte) error {
	*p = words(string(text))
	return nil
}

// say puts the next phrase in place of each {} in template, and makes a literal
// of what stands between single quotes there.
func say(template string, fillers ...Phrase) (p Phrase) {
	for i, part := range strings.Split(template, "{}") {
		if i > 0 {
			p = append(p, fillers[i-1]...)
		}
		for j, text := range strings.Split(part, "'") {
			p = append(p, Span{text, [...]SpanKind{Words, Literal}[j%2]})
		}
	}
	return p
}

func words(text string) Phrase   { return Phrase{{text, Words}} }
func literal(text string) Phrase { return Phrase{{text, Literal}} }
func amount(text string) Phrase  { return Phrase{{text, Amount}} }
func size(bytes int64) Phrase    { return amount(bytesize.Format(bytes)) }
func count(n int64) Phrase       { return amount(humanize.Comma(n)) }

func share(part, whole int64) Phrase {
	return amount(fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(whole, 1))))
}

// period rounds seconds to one unit: 90 seconds, 5 hours, 30 days.
func period(seconds int64) Phrase {
	length, name := int64(1), "second"
	for _, unit := range []struct {
		length int64
		name   string
	}{{minute, "minute"}, {hour, "hour"}, {day, "day"}, {365 * day, "year"}} {
		if seconds >= 2*unit.length || seconds == unit.length {
			length, name = unit.length, unit.name
		}
	}
	return amount(plural((seconds+length/2)/length, name))
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}
