package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/families"
)

// mostBytes is where a forecast stops growing, so that no sum overflows.
const mostBytes = 1 << 50

// amount is some keys: their number and bytes, and the same of those with a TTL.
type amount struct{ keys, bytes, expires, expiringBytes float64 }

func amountOf(t *analyzer.Tally, weight float64) amount {
	return amount{float64(t.Keys) * weight, float64(t.Bytes) * weight, float64(t.Expiring.Keys) * weight, float64(t.Expiring.Bytes) * weight}
}

func (a *amount) fields() [4]*float64 {
	return [...]*float64{&a.keys, &a.bytes, &a.expires, &a.expiringBytes}
}

// curve starts at today's value, and either compounds or adds a slope each day.
type curve struct{ today, rate, slope float64 }

func (c curve) on(day Days) float64 {
	if c.rate == 0 {
		return max(c.today+c.slope*float64(day), 0)
	}
	return min(c.today*math.Exp(c.rate*float64(day)), mostBytes)
}

func (c curve) times(factor float64) curve { return curve{c.today * factor, c.rate, c.slope * factor} }

// trend is how one family grows, with a curve for each field of an amount.
type trend struct {
	family string
	// patterns index the family's tracked patterns in today's state.
	patterns []int
	curves   [4]curve
}

func (t *trend) on(day Days) (a amount) {
	for i, field := range a.fields() {
		*field = t.curves[i].on(day)
	}
	return a
}

// forecast is how all keys grow.
type forecast struct {
	trends []trend
	// measured is what the nodes hold today, to which the factors refer.
	measured amount
	// adjust, if set, changes each day's total.
	adjust func(amount) amount
	memo   map[Days]amount
}

func (p *planner) forecast(history []*analyzer.State) *forecast {
	states := append(slices.Clone(history), p.state)
	var weights []families.Weighted
	for _, s := range states {
		weights = append(weights, s.Weights()...)
	}
	names := families.Group(weights)

	days, past := make([]Days, len(states)), make([]map[string]amount, len(states))
	for i, s := range states[:len(history)] {
		days[i], past[i] = p.dayOf(s), map[string]amount{}
		for _, family := range s.FamiliesNamed(names[:len(s.Patterns)]) {
			past[i][family.Pattern] = amountOf(&family.Tally, s.Weight())
		}
		names = names[len(s.Patterns):]
	}
	patterns := map[string][]int{}
	for i, name := range names {
		patterns[name] = append(patterns[name], i)
	}

	f, uniform := &forecast{memo: map[Days]amount{}}, p.uniformGrowth()
	for _, family := range p.state.FamiliesNamed(names) {
		t, today := trend{family: family.Pattern, patterns: patterns[family.Pattern]}, amountOf(&family.Tally, p.state.Weight())
		for field, value := range today.fields() {
			if t.curves[field] = uniform.times(*value); len(history) > 0 {
				values := make([]float64, 0, len(states))
				for _, snapshot := range past[:len(history)] {
					then := snapshot[family.Pattern]
					values = append(values, *then.fields()[field])
				}
				t.curves[field] = fit(p.Fit, days, append(values, *value))
			}
		}
		f.trends = append(f.trends, t)
	}
	f.measured = f.on(0)
	return f
}

// uniformGrowth is the curve of a family whose size is 1.
func (p *planner) uniformGrowth() curve {
	g := p.Growth
	if g.Per == 0 {
		return curve{today: 1}
	}
	return curve{1, math.Log1p(g.Fraction) / float64(g.Per), float64(g.Bytes) / float64(g.Per) / float64(p.state.Total().Bytes)}
}

// fit draws a curve from the last value, which is today's, with the least-squares
// slope of them all. What was once empty has no rate, and grows in a line.
func fit(shape Fit, days []Days, values []float64) curve {
	c := curve{today: values[len(values)-1]}
	if shape == Compound && slices.Min(values) > 0 {
		logs := make([]float64, len(values))
		for i, value := range values {
			logs[i] = math.Log(value)
		}
		c.rate = slope(days, logs)
	} else {
		c.slope = slope(days, values)
	}
	return c
}

func slope(days []Days, values []float64) float64 {
	var meanDay, covariance, variance float64
	for _, day := range days {
		meanDay += float64(day) / float64(len(days))
	}
	for i, day := range days {
		offset := float64(day) - meanDay
		covariance += offset * (values[i] - values[0])
		variance += offset * offset
	}
	return covariance / variance
}

// with returns a forecast for the same nodes.
func (f *forecast) with(trends []trend, adjust func(amount) amount) *forecast {
	return &forecast{trends: trends, measured: f.measured, adjust: adjust, memo: map[Days]amount{}}
}

func (f *forecast) on(day Days) amount {
	total, known := f.memo[day]
	if known {
		return total
	}
	for field, sum := range total.fields() {
		for i := range f.trends {
			*sum += f.trends[i].curves[field].on(day)
		}
		*sum = min(*sum, mostBytes)
	}
	total.expires, total.expiringBytes = min(total.expires, total.keys), min(total.expiringBytes, total.bytes)
	if f.adjust != nil {
		total = f.adjust(total)
	}
	f.memo[day] = total
	return total
}

// unchanged are the factors of what was measured.
var unchanged = amount{1, 1, 1, 1}

// factors are a day's amounts as multiples of those measured.
func (f *forecast) factors(day Days) amount {
	a := f.on(day)
	for i, field := range a.fields() {
		if measured := *f.measured.fields()[i]; measured > 0 {
			*field /= measured
		}
	}
	return a
}

// FamilyGrowth is one family's bytes today and on a later day, or a bracketed row.
type FamilyGrowth struct {
	Pattern   string `json:"pattern"`
	Bracketed bool   `json:"bracketed,omitempty"`
	Today     int64  `json:"today_bytes"`
	Later     int64  `json:"later_bytes"`
	// Share is its part of all that the growing families add.
	Share float64 `json:"share_of_growth"`
}

// growth ranks the families by what they add up to a day, and then by their size.
func (f *forecast) growth(day Days) []FamilyGrowth {
	rows, added := make([]FamilyGrowth, len(f.trends)), 0.0
	for i, t := range f.trends {
		rows[i] = FamilyGrowth{Pattern: t.family, Today: whole(t.on(0).bytes), Later: whole(t.on(day).bytes)}
		added += float64(max(rows[i].Later-rows[i].Today, 0))
	}
	for i, row := range rows {
		if row.Later > row.Today {
			rows[i].Share = float64(row.Later-row.Today) / added
		}
	}
	slices.SortStableFunc(rows, func(a, b FamilyGrowth) int { return cmp.Compare(b.Share, a.Share) })
	return rows
}

// families are the rows of growth, made to add up to the given totals.
func (f *forecast) families(day Days, top int, today, later int64) []FamilyGrowth {
	rows := f.growth(day)
	if top > 0 && len(rows) > top {
		others := FamilyGrowth{Pattern: analyzer.OthersRow(len(rows) - top), Bracketed: true}
		for _, row := range rows[top:] {
			others.Today, others.Later, others.Share = others.Today+row.Today, others.Later+row.Later, others.Share+row.Share
		}
		rows = append(rows[:top], others)
	}
	for _, row := range rows {
		today, later = today-row.Today, later-row.Later
	}
	return append(rows, FamilyGrowth{Pattern: analyzer.TablesRow, Bracketed: true, Today: today, Later: later})
}
