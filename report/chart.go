package report

import "github.com/rdbcost/rdbcost/analyzer"

// Charts are blocks that only HTML draws. Whatever matters in one must also
// stand in a table or a sentence beside it.

// Histogram is upright bars, each with a label below it.
type Histogram struct {
	Title string
	Bars  []Point
}

// Curves are lines over common labels, such as months, against an optional limit.
type Curves struct {
	Title  string
	Series []Series
	Limit  Point
}

// Series is one line of Curves.
type Series struct {
	Name   string
	Points []Point
}

// Point is a figure with its label.
type Point struct {
	Label string
	Value Cell
}

// Flame is a zoomable picture of a prefix tree.
type Flame []analyzer.Prefix

func (Histogram) block() {}
func (Curves) block()    {}
func (Flame) block()     {}
