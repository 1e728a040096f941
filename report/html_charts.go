package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/analyzer"
)

// Charts are laid out in fractions of their box, so that they stretch to any
// screen while their text keeps its size.

// pageBar is a point with its place: Start and Length run along its axis.
type pageBar struct {
	Point
	Start, Length float64
}

func laySplit(split Split) (bars []pageBar) {
	total, start := 0.0, 0.0
	for _, part := range split {
		total += part.Value.Value
	}
	for _, part := range split {
		length := ratio(part.Value.Value, total)
		bars, start = append(bars, pageBar{part, start, length}), start+length
	}
	return bars
}

func ratio(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return max(part/whole, 0)
}

type pageHistogram struct {
	Title string
	Bars  []pageBar
}

func layHistogram(h Histogram) *pageHistogram {
	const mostBars = 256
	laid, tallest := &pageHistogram{Title: h.Title}, 0.0
	bars := h.Bars[:min(len(h.Bars), mostBars)]
	for _, bar := range bars {
		tallest = max(tallest, bar.Value.Value)
	}
	for _, bar := range bars {
		length := ratio(bar.Value.Value, tallest)
		bar.Label = clip(Printable(bar.Label), longestCell)
		laid.Bars = append(laid.Bars, pageBar{bar, 1 - length, length})
	}
	return laid
}

type pageCurves struct {
	Title string
	Lines []pageLine
	// Levels and Labels mark the two axes.
	Levels, Labels []pageBar
	Limit          *pageBar
}

type pageLine struct {
	Name string
	// Points are those of an SVG polyline in a box of 100 by 100.
	Points string
}

func layCurves(c Curves) *pageCurves {
	if len(c.Series) == 0 || len(c.Series[0].Points) < 2 {
		return nil
	}
	highest := max(c.Limit.Value.Value, 1)
	for _, series := range c.Series {
		for _, point := range series.Points {
			highest = max(highest, point.Value.Value)
		}
	}
	// A power of two gives three to six levels, and round sizes.
	step := math.Exp2(math.Ceil(math.Log2(highest / 5)))
	top := step * math.Ceil(highest*1.02/step)
	laid := &pageCurves{Title: c.Title}
	for level := 0.0; level <= top; level += step {
		laid.Levels = append(laid.Levels, pageBar{Point: Point{Value: Bytes(int64(level))}, Start: 1 - level/top})
	}
	if c.Limit.Value.Value > 0 {
		laid.Limit = &pageBar{Point: c.Limit, Start: 1 - c.Limit.Value.Value/top}
	}
	points := c.Series[0].Points
	last := len(points) - 1
	for i := 0; i <= last; i += (last + 3) / 4 {
		laid.Labels = append(laid.Labels, pageBar{Point: points[i], Start: float64(i) / float64(last)})
	}
	for _, series := range c.Series {
		var line strings.Builder
		for i, point := range series.Points {
			fmt.Fprintf(&line, "%.2f,%.2f ", 100*float64(i)/float64(last), 100*(1-point.Value.Value/top))
		}
		laid.Lines = append(laid.Lines, pageLine{series.Name, line.String()})
	}
	return laid
}

// pageFrame is a box of a flame graph.
type pageFrame struct {
	// Label and Size show in the box, and Detail on request.
	Label, Size, Detail string
	// Width is a fraction of the parent's. Hue is -1 for a row that is no prefix.
	Width    float64
	Hue      int
	Children []*pageFrame
}

// flameLayout leaves out the frames under a floor, whose room stays blank.
type flameLayout struct{ total, floor int64 }

func layFlame(flame Flame, mostFrames int) *pageFrame {
	root := analyzer.Prefix{Text: "All keys", Bracketed: true, Children: flame}
	for _, prefix := range flame {
		root.Add(prefix.Sum)
	}
	layout := flameLayout{total: root.Bytes}
	if sizes := frameSizes(nil, flame); len(sizes) > mostFrames {
		slices.Sort(sizes)
		layout.floor = sizes[len(sizes)-mostFrames-1]
	}
	return layout.frame(root, "", root.Bytes, -1)
}

func frameSizes(sizes []int64, prefixes []analyzer.Prefix) []int64 {
	for _, prefix := range prefixes {
		sizes = frameSizes(append(sizes, prefix.Bytes), prefix.Children)
	}
	return sizes
}

func (l flameLayout) frame(p analyzer.Prefix, parent string, parentBytes int64, hue int) *pageFrame {
	name := parent + p.Text
	if parent = name; p.Bracketed {
		name, parent, hue = p.Text, "", -1
	}
	frame := &pageFrame{Label: clip(cmp.Or(p.Text, name), longestCell), Size: Bytes(p.Bytes).Text, Width: Share(p.Bytes, parentBytes), Hue: hue}
	frame.Detail = fmt.Sprintf("%s holds %s, %s", clip(name, longestCell), frame.Size, FormatPercent(Share(p.Bytes, l.total)))
	if p.Keys > 0 {
		frame.Detail += ", in " + Plural(p.Keys, "key", "keys")
	}
	const hues = 6
	for i, child := range p.Children {
		if p.Bracketed {
			hue = i % hues
		}
		if child.Bytes > l.floor {
			frame.Children = append(frame.Children, l.frame(child, parent, p.Bytes, hue))
		}
	}
	return frame
}
