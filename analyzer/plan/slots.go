package plan

import (
	"sort"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// slotMap is the fleet's keys by cluster slot, priced in cluster mode.
type slotMap struct {
	server               *costmodel.Server
	keys, expires, bytes []int64
	// before[slot] is the weight of all lower slots: their keys and their part of
	// the tables, in today's bytes but in the proportions of the horizon.
	before []float64
}

func (p *planner) newSlotMap(f *forecast) (*slotMap, error) {
	state, growth := p.state, max(f.factors(p.Horizon).bytes, 1)
	clustered, perKey, err := inClusterMode(p.server)
	if err != nil {
		return nil, err
	}
	m := &slotMap{server: clustered, before: make([]float64, 1, keyspace.NumSlots+1)}
	weight, tablesPerKey := state.Weight(), float64(state.Tables())/float64(state.Total().Keys)
	for i, slot := range state.Slots {
		sum := slot.Scaled(weight)
		m.keys, m.expires = append(m.keys, sum.Keys), append(m.expires, whole(float64(slot.Expires)*weight))
		m.bytes = append(m.bytes, sum.Bytes+sum.Keys*perKey)
		tables := float64(sum.Keys) * tablesPerKey
		if clustered.HasSlotTables() {
			tables = float64(clustered.SlotTables(m.keys[i:], m.expires[i:], nil))
		}
		keys := grownBytes(m.bytes[i], p.placement.growing(m.bytes[i], within(i, i+1)), growth) / growth
		// Empty slots weigh a trifle, so that they too are shared out evenly.
		m.before = append(m.before, m.before[i]+keys+tables+1.0/256)
	}
	return m, nil
}

// inClusterMode returns the server as a cluster node, and what that adds to each key.
func inClusterMode(server *costmodel.Server) (clustered *costmodel.Server, perKey int64, err error) {
	if server.Spec().Cluster {
		return server, 0, nil
	}
	if clustered, err = server.With(costmodel.Options{Settings: map[string]string{"cluster-enabled": "yes"}}); err != nil {
		return nil, 0, err
	}
	probe := &keyspace.Record{Type: keyspace.String}
	before, err := server.NewMeter().Price(probe)
	if err != nil {
		return nil, 0, err
	}
	after, err := clustered.NewMeter().Price(probe)
	if err != nil {
		return nil, 0, err
	}
	return clustered, after.Bytes - before.Bytes, nil
}

func (m *slotMap) total() float64 { return m.before[keyspace.NumSlots] }

// mostlyOne reports whether nearly all of a range is one slot.
func (m *slotMap) mostlyOne(first, end int) bool {
	for slot := first; slot < end; slot++ {
		if m.before[slot+1]-m.before[slot] >= 0.95*(m.before[end]-m.before[first]) {
			return true
		}
	}
	return false
}

// Ranges run from a first slot up to, but not including, an end. A slot that
// is heavier than the bound makes a range by itself.

func (m *slotMap) lastEnd(first int, bound float64) int {
	return first + 1 + sort.Search(keyspace.NumSlots-first-1, func(i int) bool { return m.before[first+i+2]-m.before[first] > bound })
}

func (m *slotMap) earliestFirst(end int, bound float64) int {
	return sort.Search(end-1, func(first int) bool { return m.before[end]-m.before[first] <= bound })
}

// rangesWithin counts the fewest ranges that each keep to a bound.
func (m *slotMap) rangesWithin(bound float64) (ranges int) {
	for end := keyspace.NumSlots; end > 0; ranges++ {
		end = m.earliestFirst(end, bound)
	}
	return ranges
}

// balanced returns the borders of n ranges, the heaviest as light as it can be.
func (m *slotMap) balanced(n int) []int {
	low, bound := 0.0, m.total()
	for range 50 {
		if middle := (low + bound) / 2; m.rangesWithin(middle) <= n {
			bound = middle
		} else {
			low = middle
		}
	}
	// A border before earliest[i] would leave too much for the ranges after it.
	earliest := make([]int, n+1)
	earliest[n] = keyspace.NumSlots
	for i := n - 1; i > 0 && earliest[i+1] > 0; i-- {
		earliest[i] = m.earliestFirst(earliest[i+1], bound)
	}
	borders := []int{0}
	for i := 1; i < n; i++ {
		first := borders[i-1]
		fair := m.before[first] + (m.total()-m.before[first])/float64(n-i+1)
		nearest := sort.Search(keyspace.NumSlots, func(end int) bool { return m.before[end]+m.before[end+1] >= 2*fair })
		borders = append(borders, min(max(nearest, earliest[i], first+1), m.lastEnd(first, bound), keyspace.NumSlots-(n-i)))
	}
	return append(borders, keyspace.NumSlots)
}

// even returns the borders of n ranges as 'redis-cli --cluster create' draws them.
func even(n int) (borders []int) {
	for i := range n + 1 {
		borders = append(borders, int(whole(float64(i)*keyspace.NumSlots/float64(n))))
	}
	return borders
}
