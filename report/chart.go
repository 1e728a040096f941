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

// Tiles are a few headline figures in large type.
type Tiles []Tile

// Tile is one of Tiles.
type Tile struct {
	Label string
	Value Cell
	Note  Line
}

// Split is one bar, divided among the parts of a whole.
type Split []Point

// Flame is a zoomable picture of a prefix tree.
type Flame []analyzer.Prefix

func (Histogram) block() {}
func (Curves) block()    {}
func (Flame) block()     {}
func (Tiles) block()     {}
func (Split) block()     {}
