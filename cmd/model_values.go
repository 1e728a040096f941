package cmd

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// quantity is a flag that takes a count such as 1,500,000, 1.5M or 1.5e6.
type quantity int64

func (q *quantity) Set(text string) error {
	syntax := regexp.MustCompile(`^(\d{1,3}(?:[,_ ]\d{3})+|\d+(?:\.\d+)?(?:e\d+)?) ?([kmb]?)$`)
	parts := syntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	// 1.000 is one, or a thousand.
	if parts == nil || parts[2] == "" && strings.Contains(parts[1], ".") && !strings.Contains(parts[1], "e") {
		return errors.New("write a whole number like 8000, 8,000, 8k, 1.5M or 2B")
	}
	n, _ := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "", " ", "").Replace(parts[1]), 64)
	if n *= map[string]float64{"": 1, "k": 1e3, "m": 1e6, "b": 1e9}[parts[2]]; n > 1e18 {
		return errors.New("it is too large")
	}
	*q = quantity(math.Round(n))
	return nil
}

func (q quantity) String() string { return strconv.FormatInt(int64(q), 10) }
func (quantity) Type() string     { return "number" }

// percentage is a flag that takes 0% to 100%, and holds a fraction of one.
type percentage float64

func (p *percentage) Set(text string) error {
	number, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if inRange := 0 <= percent && percent <= 100; !hasSign || err != nil || !inRange {
		return errors.New("write a percentage from 0% to 100%, with its sign")
	}
	*p = percentage(percent / 100)
	return nil
}

func (p percentage) String() string { return strconv.FormatFloat(float64(p)*100, 'g', -1, 64) }
func (percentage) Type() string     { return "percentage" }

// percentages is a repeatable flag that takes percentages with commas between them.
type percentages []float64

func (list *percentages) Set(text string) error {
	for item := range strings.SplitSeq(text, ",") {
		var p percentage
		if err := p.Set(item); err != nil {
			return err
		}
		*list = append(*list, float64(p))
	}
	return nil
}

func (percentages) String() string { return "" }
func (percentages) Type() string   { return "percentages" }
