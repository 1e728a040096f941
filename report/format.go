package report

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/rdbcost/rdbcost/keyspace"
)

// FormatCount prints 1234567 as 1,234,567.
func FormatCount(n int64) string { return humanize.Comma(n) }

// Plural prints "1 key" or "1,024 keys".
func Plural(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return FormatCount(n) + " " + many
}

// Share is part / whole, or 0 of nothing.
func Share(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// FormatPercent prints a fraction of one. It never rounds to nothing or to all.
func FormatPercent(fraction float64) string {
	switch percent := fraction * 100; {
	case 0 < percent && percent < 0.05:
		return "<0.1%"
	case 99.95 <= percent && percent < 100:
		return ">99.9%"
	case percent == 0 || math.Abs(percent) >= 100:
		return FormatCount(int64(math.Round(percent))) + "%"
	default:
		return fmt.Sprintf("%.1f%%", percent)
	}
}

// FormatDuration prints the two largest units: 45s, 12m 5s, 3d 4h, 2y 10d.
func FormatDuration(d time.Duration) string {
	if d < 0 {
		return "-" + FormatDuration(d.Abs())
	}
	const day = 24 * time.Hour
	lengths := [...]time.Duration{365 * day, day, time.Hour, time.Minute, time.Second}
	const symbols = "ydhms"
	for i, length := range lengths[:len(lengths)-1] {
		if d < length {
			continue
		}
		text := fmt.Sprintf("%d%c", d/length, symbols[i])
		if rest := d % length / lengths[i+1]; rest > 0 {
			text += fmt.Sprintf(" %d%c", rest, symbols[i+1])
		}
		return text
	}
	return fmt.Sprintf("%ds", d/time.Second)
}

// FormatTime prints a moment to the minute, in UTC.
func FormatTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Printable escapes what would act on a terminal or break a line. Text such as
// a path or a server's version comes from outside too, though it is no key name.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return text
	}
	parts := strings.Split(text, `\`)
	for i, part := range parts {
		parts[i] = keyspace.Escape([]byte(part))
	}
	return strings.Join(parts, `\`)
}

const barCells = 12

// barText draws a fraction to an eighth of a character.
func barText(fraction float64) string {
	eighths := int(math.Round(fraction * barCells * 8))
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// shown is a cell as text.
func (c Cell) shown() string {
	if c.Kind == BarKind {
		return barText(c.Value)
	}
	return Printable(c.Text)
}
