package plan

import (
	"cmp"
	"math"
	"slices"
)

// Basis says where a limit comes from.
type Basis string

// The bases of a limit.
const (
	GivenMaxMemory Basis = "maxmemory"
	GivenNodeRAM   Basis = "node-ram"
	ServersOwn     Basis = "server"
)

// Limit sets the shard that fills first against its maxmemory.
type Limit struct {
	Shard     string `json:"shard"`
	MaxMemory int64  `json:"maxmemory"`
	Basis     Basis  `json:"basis"`
	// SafeMaxMemory is given where the node's RAM does not allow MaxMemory.
	SafeMaxMemory int64 `json:"safe_maxmemory,omitempty"`
	// Used is today's keys, tables and overhead. Headroom is negative past the limit.
	Used     int64 `json:"used"`
	Headroom int64 `json:"headroom"`
	// RunsOut is nil if the limit holds for the whole Lookahead.
	RunsOut *When `json:"runs_out"`
	// AtDoubling means that it is a table's doubling that does not fit.
	AtDoubling bool `json:"at_doubling"`
	// Drivers are the families that add most until then, or else the largest.
	Drivers []FamilyGrowth `json:"drivers"`
	// ShardsNeeded is how many shards with this maxmemory would last to the
	// horizon, or 0 if no number would.
	ShardsNeeded int `json:"shards_needed"`
}

const mostDrivers = 3

func (p *planner) limitOf(n *node) (int64, Basis) {
	switch {
	case p.MaxMemory > 0:
		return p.MaxMemory, GivenMaxMemory
	case p.NodeRAM > 0:
		return p.safeMaxMemory(), GivenNodeRAM
	}
	return n.maxMemory, ServersOwn
}

func (p *planner) safeMaxMemory() int64 { return whole(float64(p.NodeRAM) / p.ramPerByte()) }

// tightest returns the node that fills first, and the load that fills it. If
// none does, it returns the fullest and nil.
func (p *planner) tightest(f *forecast) (*node, *load) {
	type candidate struct {
		node     *node
		fills    *load
		day      Days
		fullness float64
	}
	candidates := make([]candidate, len(p.current))
	for i, n := range p.current {
		limit, _ := p.limitOf(n)
		c := candidate{node: n, day: Days(math.Inf(1)), fullness: float64(n.data(unchanged)+n.overhead) / float64(cmp.Or(limit, mostBytes))}
		if l, fills := n.fills(f, limit); limit > 0 && fills {
			c.fills, c.day = &l, l.day
		}
		candidates[i] = c
	}
	first := slices.MinFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.day, b.day), cmp.Compare(b.fullness, a.fullness))
	})
	return first.node, first.fills
}

func (p *planner) limit(f *forecast) *Limit {
	n, fills := p.tightest(f)
	l := &Limit{Shard: n.label, Used: n.data(f.factors(0)) + n.overhead}
	if l.MaxMemory, l.Basis = p.limitOf(n); l.MaxMemory == 0 {
		return nil
	}
	l.Headroom = l.MaxMemory - l.Used
	if p.NodeRAM > 0 && l.MaxMemory > p.safeMaxMemory() {
		l.SafeMaxMemory = p.safeMaxMemory()
	}
	until := p.Horizon
	if fills != nil {
		until, l.RunsOut, l.AtDoubling = fills.day, new(p.when(fills.day)), fills.passing > 0
	}
	drivers := f.growth(until)
	if drivers[0].Share > 0 {
		drivers = slices.DeleteFunc(drivers, func(row FamilyGrowth) bool { return row.Share == 0 })
	}
	l.Drivers = drivers[:min(len(drivers), mostDrivers)]

	room := func(n *node) int64 {
		return whole(float64(l.MaxMemory)*(1-p.Headroom)) - n.overhead - p.backlog(l.MaxMemory)
	}
	if shards, allFit := p.fewestShards(f, room); allFit {
		l.ShardsNeeded = shards
	}
	return l
}

// Point is one day of the projection.
type Point struct {
	Size
	// Used is that of the shard that fills first, overhead included, and Peak its
	// highest since the point before.
	Used int64 `json:"shard_used"`
	Peak int64 `json:"shard_peak"`
	// UsedWithSavings is 0 where there are none to make.
	UsedWithSavings int64 `json:"shard_used_with_savings,omitempty"`
}

func (p *planner) projection(n *node, f, saved *forecast) (points []Point) {
	const mostIntervals = 13
	strides := []Days{Day, Week, Month, 3 * Month, Year}
	stride := strides[slices.IndexFunc(strides, func(stride Days) bool { return p.Horizon/stride <= mostIntervals })]
	for i, before := 0, Days(0); before < p.Horizon; i++ {
		day := Days(i) * stride
		if day > p.Horizon-Day/2 {
			day = p.Horizon
		}
		point := Point{Size: p.size(f, day), Used: n.data(f.factors(day)) + n.overhead, Peak: n.peak(f, before, day).total() + n.overhead}
		if saved != nil {
			point.UsedWithSavings = n.data(saved.factors(day)) + n.overhead
		}
		points, before = append(points, point), day
	}
	return points
}

// Doubling is a keyspace table that outgrows its array.
type Doubling struct {
	When
	// Table is "keys" or "expires".
	Table string `json:"table"`
	// Old is the array that stays, beside one of twice its size, until the keys have moved.
	Old  int64 `json:"old_bytes"`
	New  int64 `json:"new_bytes"`
	Peak int64 `json:"shard_peak"`
}

// doublings lists those up to the horizon, or to the limit if that comes later,
// that change the shard's memory by a hundredth or more.
func (p *planner) doublings(n *node, f *forecast, limit *Limit) []Doubling {
	until := p.Horizon
	if limit != nil && limit.AtDoubling {
		until = max(until, Days(limit.RunsOut.Days))
	}
	rows := []Doubling{}
	for _, s := range n.steps(f, until) {
		row := Doubling{When: p.when(s.day), Table: "keys", Old: s.old, New: 2 * s.old, Peak: n.load(f, s.day, s.passing).total() + n.overhead}
		if s.expiry {
			row.Table = "expires"
		}
		if row.New*100 >= row.Peak {
			rows = append(rows, row)
		}
	}
	return rows
}
