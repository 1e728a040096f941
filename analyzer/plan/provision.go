package plan

import (
	"math"
	"math/bits"
)

// Provision is what lasts to the horizon. All nodes are sized for the fullest.
type Provision struct {
	Shards int `json:"shards"`
	// Nodes counts primaries and replicas.
	Nodes     int   `json:"nodes"`
	MaxMemory int64 `json:"maxmemory"`
	NodeRAM   int64 `json:"node_ram"`
	TotalRAM  int64 `json:"total_ram"`
	// MonthlyCost is 0 without a price.
	MonthlyCost float64 `json:"monthly_cost,omitempty"`
	// Oversized means that a shard passes the largest size asked for.
	Oversized bool `json:"oversized"`
	// Peak is the day on which the fullest node holds what Budget says.
	Peak   When   `json:"peak"`
	Budget Budget `json:"node_budget"`
}

// Budget divides a node's RAM.
type Budget struct {
	// These add up to maxmemory.
	Keys     int64 `json:"keys"`
	Tables   int64 `json:"tables"`
	Doubling int64 `json:"doubling"`
	Overhead int64 `json:"overhead"`
	Backlog  int64 `json:"repl_backlog"`
	Headroom int64 `json:"headroom"`
	// These are the rest of the RAM.
	CopyOnWrite   int64 `json:"copy_on_write"`
	Fragmentation int64 `json:"fragmentation"`
	System        int64 `json:"system"`
}

// mostRAM is where a total stops, short of overflow.
const mostRAM = 1 << 60

// leastCluster is the fewest primaries among which a majority outlives one.
const leastCluster = 3

func (p *planner) provision(f *forecast) Provision {
	shards := p.shardCount(f)
	var (
		fullest *node
		peak    load
	)
	for _, n := range p.layout(shards) {
		if l := n.highest(f, p.Horizon); fullest == nil || l.total() > peak.total() {
			fullest, peak = n, l
		}
	}
	held := peak.total() + fullest.overhead
	b := Budget{Keys: peak.keys, Tables: peak.tables, Doubling: peak.passing, Overhead: fullest.overhead, Backlog: p.backlog(held)}
	maxMemory := roundUp(float64(held+b.Backlog) / (1 - p.Headroom))
	ram := roundUp(float64(maxMemory) * p.ramPerByte())
	b.Headroom = maxMemory - held - b.Backlog
	b.CopyOnWrite, b.Fragmentation = int64(float64(maxMemory)*p.CopyOnWrite), int64(float64(maxMemory)*p.Fragmentation)
	b.System = ram - maxMemory - b.CopyOnWrite - b.Fragmentation

	nodes := shards * (1 + p.Replicas)
	total := min(float64(ram)*float64(nodes), mostRAM)
	return Provision{
		Shards: shards, Nodes: nodes, MaxMemory: maxMemory, NodeRAM: ram, TotalRAM: int64(total),
		MonthlyCost: math.Round(total/(1<<30)*p.Price*100) / 100,
		Oversized:   peak.total() > p.MaxShardSize, Peak: p.when(peak.day), Budget: b,
	}
}

// backlog is by default a hundredth of what a node holds, and no less than the server's own default.
func (p *planner) backlog(held int64) int64 {
	if p.Backlog > 0 || p.Replicas == 0 {
		return p.Backlog
	}
	return roundUp(float64(held) / 100)
}

// roundUp goes to a whole MiB, and to one of sixteen steps in each doubling.
func roundUp(bytes float64) int64 {
	size := max(int64(math.Ceil(bytes-0.5)), 1)
	step := int64(1) << max(bits.Len64(uint64(size))-5, 20)
	return (size + step - 1) / step * step
}

// shardCount keeps today's number while the shards stay within their sizes,
// since resharding is work. Otherwise it is the fewest that do.
func (p *planner) shardCount(f *forecast) int {
	if p.Shards > 0 {
		return p.Shards
	}
	fewest, _ := p.fewestShards(f, func(*node) int64 { return p.MaxShardSize })
	today, largest := len(p.state.Shards), max(p.size(f, 0).Bytes, p.size(f, p.Horizon).Bytes)
	if today > fewest && today <= MostShards && largest/int64(today) >= p.MinShardSize {
		return today
	}
	return fewest
}

// fewestShards finds how many shards keep each one's data within its room up to
// the horizon. More shards do not help a slot that is too large by itself.
func (p *planner) fewestShards(f *forecast, room func(*node) int64) (shards int, allFit bool) {
	single := p.layout(1)[0]
	peak := single.highest(f, p.Horizon)
	if peak.total() <= room(single) {
		return 1, true
	}
	// Start a little short: the keys alone, on shards with the least overhead.
	growth := float64(peak.keys) / p.slots.total()
	shards = p.slots.rangesWithin(float64(room(p.plannedNode("", p.server, MostShards))) / growth)
	for shards = max(shards, leastCluster); shards <= MostShards; shards += max(shards/50, 1) {
		divisible := false
		allFit = true
		for _, n := range p.layout(shards) {
			if n.highest(f, p.Horizon).total() > room(n) {
				allFit, divisible = false, divisible || !n.indivisible
			}
		}
		if !divisible {
			return shards, allFit
		}
	}
	return MostShards, false
}
