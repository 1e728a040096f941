package cmd

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/rdbcost/rdbcost/analyzer/plan"
	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/report"
)

// decimal is a number that no sum or product of a plan overflows with.
const decimal = `(\d{1,9}(?:\.\d+)?|\.\d+)`

// submatches matches a whole flag value, in any letter case.
func submatches(syntax, text string) []string {
	return regexp.MustCompile(`^` + syntax + `$`).FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
}

// parseDecimal reads what has matched decimal.
func parseDecimal(text string) float64 {
	number, _ := strconv.ParseFloat(text, 64)
	return number
}

// percentFlag holds a fraction. It wants the sign, as 1 could be 1% or all.
type percentFlag float64

func (p *percentFlag) Set(text string) error {
	parts := submatches(`(?:0|`+decimal+`\s*%)`, text)
	if parts == nil {
		return errors.New("write a percentage, such as 20%")
	}
	*p = percentFlag(parseDecimal(parts[1]) / 100)
	return nil
}

func (p percentFlag) String() string { return report.FormatGivenPercent(float64(p)) }
func (percentFlag) Type() string     { return "percent" }

// daysFlag holds a length of time. A unit alone is one of it.
type daysFlag plan.Days

func (d *daysFlag) Set(text string) error {
	units := map[string]plan.Days{
		"d": plan.Day, "day": plan.Day, "w": plan.Week, "wk": plan.Week, "week": plan.Week,
		"m": plan.Month, "mo": plan.Month, "month": plan.Month, "q": 3 * plan.Month, "quarter": 3 * plan.Month,
		"y": plan.Year, "yr": plan.Year, "year": plan.Year,
	}
	if parts := submatches(decimal+`?\s*([a-z]+?)s?`, text); parts != nil {
		if *d = daysFlag(parseDecimal(cmp.Or(parts[1], "1"))) * daysFlag(units[parts[2]]); *d > 0 {
			return nil
		}
	}
	return errors.New("write a time in days, weeks, months or years, such as 18months")
}

func (d daysFlag) String() string { return report.FormatDays(plan.Days(d)) }
func (daysFlag) Type() string     { return "time" }

// growthFlag holds a percentage or a size for each length of time.
type growthFlag plan.Growth

func (g *growthFlag) Set(text string) error {
	wrong := errors.New("write a percentage or a size, and a period: 10%/month, 40%/year or 2gb/week")
	parts := submatches(`([+-]?)(.+?)\s*(?:/|\sper\s|\sa\s)(.+)`, text)
	if *g = (growthFlag{}); parts == nil || (*daysFlag)(&g.Per).Set(parts[3]) != nil || g.Per < plan.Day {
		return wrong
	}
	// A bare number would be bytes, which no one means.
	if (*percentFlag)(&g.Fraction).Set(parts[2]) != nil && (submatches(decimal, parts[2]) != nil || (*bytesize.Size)(&g.Bytes).Set(parts[2]) != nil) {
		return wrong
	}
	if parts[1] == "-" {
		g.Fraction, g.Bytes = -g.Fraction, -g.Bytes
	}
	return nil
}

func (g growthFlag) String() string {
	if g.Per == 0 {
		return ""
	}
	return report.FormatGrowth(plan.Growth(g))
}

func (growthFlag) Type() string { return "rate" }

// priceFlag holds an amount of money, and passes over a currency sign.
type priceFlag float64

func (p *priceFlag) Set(text string) error {
	parts := submatches(`\p{Sc}?\s*`+decimal+`\s*\p{Sc}?`, text)
	if parts == nil {
		return errors.New("write a number, such as 9.50")
	}
	*p = priceFlag(parseDecimal(parts[1]))
	return nil
}

func (p priceFlag) String() string { return strconv.FormatFloat(float64(p), 'f', -1, 64) }
func (priceFlag) Type() string     { return "price" }
