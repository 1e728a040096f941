// Package plan answers what to provision, and when memory runs out.
//
// A forecast says how the keys of each family grow. A node is one shard's part
// of them, whose keyspace tables the cost model prices anew for each day.
package plan

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
)

// Schema is the version of a Plan's JSON.
const Schema = 1

// Plan is the answer, its evidence and its assumptions.
type Plan struct {
	Schema int `json:"schema"`
	// Partial and Sampled are set if today's data or any of its history is.
	Partial bool                 `json:"partial"`
	Sampled bool                 `json:"sampled"`
	Pricing analyzer.Pricing     `json:"pricing"`
	Sources []analyzer.SourceRow `json:"sources"`
	// Today is the time of the data.
	Today   Size `json:"today"`
	Horizon Size `json:"horizon"`

	Outcome
	// WithSavings is nil where there are none to make.
	WithSavings *WithSavings `json:"with_savings,omitempty"`

	History    []Snapshot     `json:"history"`
	Families   []FamilyGrowth `json:"families"`
	HotSlots   []HotSlot      `json:"hot_slots"`
	Projection []Point        `json:"projection"`
	// Doublings are those on the shard that Projection follows.
	Doublings []Doubling `json:"doublings"`
	Split     Split      `json:"split"`
	Eviction  Eviction   `json:"eviction"`

	Overlaps []analyzer.Overlap `json:"overlaps"`
	// Warnings say, in sentences, what makes the plan less sure.
	Warnings    []string `json:"warnings"`
	Assumptions Options  `json:"assumptions"`
}

// Outcome is the answer for one forecast.
type Outcome struct {
	// Limit is nil where none was given and the source names none.
	Limit     *Limit    `json:"limit,omitempty"`
	Provision Provision `json:"provision"`
}

// When is a day, counted from the time of the data. Date is empty where that is unknown.
type When struct {
	Days int    `json:"days"`
	Date string `json:"date,omitempty"`
}

// Size is the keys and keyspace tables of all shards on some day.
type Size struct {
	When
	analyzer.Sum
}

// planner holds what every part of a plan is worked out from.
type planner struct {
	Options
	state     *analyzer.State
	server    *costmodel.Server
	slots     *slotMap
	placement placement
	// today are the shards as they are. The limit applies to current: the same,
	// unless another number of shards was given.
	today, current []*node
}

// New plans for a state. History holds earlier snapshots of the same fleet, as
// [Snapshots] returns them. top is the most families to list, or 0 for all.
func New(state *analyzer.State, history []*analyzer.State, options Options, top int) (*Plan, error) {
	p, f, err := newPlanner(state, history, options)
	if err != nil {
		return nil, err
	}
	scan, err := analyzer.Summarize(state, analyzer.View{})
	if err != nil {
		return nil, err
	}
	plan := &Plan{
		Schema: Schema, Pricing: scan.Pricing, Sources: scan.Sources, Overlaps: scan.Fleet.Overlaps, Assumptions: options,
		Today: p.size(f, 0), Horizon: p.size(f, p.Horizon), History: p.snapshots(history), Warnings: p.warnings(history),
		HotSlots: p.placement.hot,
	}
	if plan.Horizon.Bytes >= mostBytes {
		return nil, fmt.Errorf("at this growth the data passes 1 PiB within %d days: check the period of --growth, or shorten --horizon", plan.Horizon.Days)
	}
	for _, s := range append([]*analyzer.State{state}, history...) {
		plan.Partial, plan.Sampled = plan.Partial || s.Partial(), plan.Sampled || s.Sampled()
	}
	if plan.Outcome = p.outcome(f); plan.Provision.TotalRAM >= mostRAM {
		return nil, errors.New("the nodes would need more than 1 EiB of RAM: check --growth and --horizon")
	}

	var saved *forecast
	plan.WithSavings, saved = p.withSavings(f, &scan.SavingsReport)
	tightest, _ := p.tightest(f)
	plan.Projection, plan.Doublings = p.projection(tightest, f, saved), p.doublings(tightest, f, plan.Limit)
	plan.Families = f.families(p.Horizon, top, plan.Today.Bytes, plan.Horizon.Bytes)
	plan.Split = p.split(f, plan.Provision.Shards)
	plan.Eviction = p.eviction(f, plan.Limit)
	return plan, nil
}

func newPlanner(state *analyzer.State, history []*analyzer.State, options Options) (*planner, *forecast, error) {
	switch {
	case !state.Settings.Filter.IsZero():
		return nil, nil, fmt.Errorf("%s was scanned with a filter, and a plan sizes whole servers: scan it again without one", state.Label())
	case state.Total().Keys == 0:
		return nil, nil, errors.New("there are no keys to plan for: 'rdbcost model' prices data that does not exist yet")
	}
	server, err := state.Server()
	if err != nil {
		return nil, nil, err
	}
	p := &planner{Options: options, state: state, server: server}
	f := p.forecast(history)
	p.placement = p.place(f, history)
	if p.slots, err = p.newSlotMap(f); err != nil {
		return nil, nil, err
	}
	if p.today, err = p.todaysNodes(); err != nil {
		return nil, nil, err
	}
	if p.current = p.today; p.Shards > 0 && p.Shards != len(p.today) {
		p.current = p.layout(p.Shards)
	}
	return p, f, nil
}

func (p *planner) outcome(f *forecast) Outcome { return Outcome{p.limit(f), p.provision(f)} }

func (p *planner) size(f *forecast, day Days) Size {
	size := Size{When: p.when(day), Sum: analyzer.Sum{Keys: whole(f.on(day).keys)}}
	for _, n := range p.today {
		size.Bytes += n.data(f.factors(day))
	}
	return size
}

func (p *planner) when(day Days) When {
	when := When{Days: int(math.Round(float64(day)))}
	if today := p.state.Time(); today != 0 {
		when.Date = time.Unix(today, 0).UTC().AddDate(0, 0, when.Days).Format(time.DateOnly)
	}
	return when
}

func whole(n float64) int64 { return int64(math.Round(n)) }
