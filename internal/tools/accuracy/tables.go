package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/rdbcost/rdbcost/internal/accuracy"
)

// column makes one cell from a release's results.
type column struct {
	title string
	cell  func(results []result) string
}

func printTable(title string, releases []string, results []result, columns []column) {
	fmt.Printf("%s\n\n| Server |", title)
	for _, c := range columns {
		fmt.Printf(" %s |", c.title)
	}
	fmt.Printf("\n|---|%s\n", strings.Repeat("--:|", len(columns)))
	for _, release := range releases {
		fmt.Printf("| %s |", release)
		for _, c := range columns {
			fmt.Printf(" %s |", c.cell(only(results, func(r result) bool { return r.Release == release })))
		}
		fmt.Println()
	}
	fmt.Println()
}

func only(results []result, wanted func(result) bool) (kept []result) {
	for _, r := range results {
		if wanted(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// worst is a column of the largest error among some results, in percent.
func worst(title string, decimals int, wanted func(result) bool, errorOf func(result) float64) column {
	return column{title, func(results []result) string {
		if results = only(results, wanted); len(results) == 0 {
			return ""
		}
		var largest float64
		for _, r := range results {
			if e := errorOf(r); math.Abs(e) > math.Abs(largest) {
				largest = e
			}
		}
		return percent(largest, decimals)
	}}
}

func percent(share float64, decimals int) string {
	text := fmt.Sprintf("%+.*f", decimals, 100*share)
	if strings.Trim(text, "+-0.") == "" {
		text = text[1:]
	}
	return text + "%"
}

func totalError(r result) float64 { return r.Total/r.MeanGrowth - 1 }
func usageError(r result) float64 { return r.UsageSum/r.MeanGrowth - 1 }

func printTotals(releases []string, results []result) {
	byKind := func(decimals int, errorOf func(result) float64) (columns []column) {
		for _, kind := range accuracy.Kinds {
			columns = append(columns, worst(kind.Name, decimals, func(r result) bool {
				return r.trial.Data.Name == kind.Name && r.trial.Writer.Release == r.Release && r.Settings == nil
			}, errorOf))
		}
		return columns
	}
	printTable("Error of `total.bytes` against the growth of `used_memory`:", releases, results, byKind(2, totalError))
	printTable("Error of the summed `MEMORY USAGE` on the same loads:", releases, results, byKind(0, usageError))
	printTable("Largest error of `total.bytes` over those kinds of data:", releases, results, []column{
		worst("an older release's dump", 2, func(r result) bool { return r.trial.Writer.Release != r.Release }, totalError),
		worst("cluster mode", 2, func(r result) bool { return r.InCluster() }, totalError),
		worst("raised limits, as stored", 2, func(r result) bool { return r.AsStored && !r.InCluster() }, totalError),
	})
}

func printKeys(releases []string, results []result) {
	count := func(title string, of func(result) int) column {
		return column{title, func(results []result) string {
			var sum int64
			for _, r := range results {
				sum += int64(of(r))
			}
			return humanize.Comma(sum)
		}}
	}
	printTable("Each key against `OBJECT ENCODING` and `MEMORY USAGE`:", releases, only(results, func(r result) bool { return !r.AsStored }), []column{
		count("keys compared", func(r result) int { return r.Keys }),
		count("wrong", func(r result) int { return len(r.Wrong) }),
		count("random on the server", func(r result) int { return r.Varying }),
		worst("largest error, summed by type", 2, func(result) bool { return true }, typeError),
	})
}

// typeError is the largest error of MEMORY USAGE summed by type.
func typeError(r result) (largest float64) {
	for _, sum := range r.VaryingSums {
		if sum.Loads != nil && math.Abs(sum.ShareOfType()) > math.Abs(largest) {
			largest = sum.ShareOfType()
		}
	}
	return largest
}
