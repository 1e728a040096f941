package analyzer

import (
	"github.com/rdbcost/rdbcost/analyzer/families"
	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/analyzer/savings"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// collector prices and tallies the keys that one goroutine reads from one shard.
type collector struct {
	source   string
	meter    *costmodel.Meter
	selector *Selector // nil selects every key

	dropped   int64
	databases []Database // a new one for each run of keys in one database
	slots     *slotCounter
	spread    spread
	index     *families.Index[Tally, *Tally]

	biggest, mostElements ranking

	savings  *savings.Collector
	findings *findings.Collector
}

func newCollector(s *scanner, server *costmodel.Server, origin keyspace.Origin) (*collector, error) {
	saver, err := savings.NewCollector(server, origin, s.Savings)
	if err != nil {
		return nil, err
	}
	return &collector{
		source:       origin.Label,
		meter:        saver.Meter(),
		selector:     s.selector,
		slots:        new(slotCounter),
		index:        families.NewIndex[Tally](s.rules),
		biggest:      ranking{measure: byBytes, limit: s.bigKeys},
		mostElements: ranking{measure: byElements, limit: s.bigKeys},
		savings:      saver,
		findings:     findings.NewCollector(saver.Meter(), origin, s.Findings),
	}, nil
}

// Visit implements keyspace.Visitor. It is the hot path of a scan.
func (c *collector) Visit(r *keyspace.Record) error {
	if r.Type != keyspace.String {
		c.inspectIfBig(r)
	}
	cost, err := c.meter.Price(r)
	if err != nil {
		return err
	}
	if cost.Dropped {
		c.dropped++
		return nil
	}
	db := c.count(r, cost)
	if c.selector != nil && (!c.selector.LargeEnough(cost.Bytes) || !c.selector.Wants(r)) {
		c.savings.Pass(r)
		return nil
	}
	db.Selected.Add(Sum{1, cost.Bytes})
	if r.HasExpiry {
		db.Expiring.Add(Sum{1, cost.Bytes})
	}

	tally, id := c.index.Find(r.Name)
	tally.add(r, cost)
	if c.biggest.admits(cost.Bytes, r.Name) {
		c.biggest.add(bigKeyOf(r, cost, c.source))
	}
	if r.Type != keyspace.String && c.mostElements.admits(cost.Elements, r.Name) {
		c.mostElements.add(bigKeyOf(r, cost, c.source))
	}
	if err := c.findings.Add(&tally.Findings, r, cost); err != nil {
		return err
	}
	return c.savings.Add(&tally.Savings, r, cost, id)
}

// inspectIfBig has the meter look inside a packed value only if the key could
// enter a ranking, which shows its largest element.
func (c *collector) inspectIfBig(r *keyspace.Record) {
	// Rounding adds at most a quarter, and a key's fixed parts less than this.
	const fixedParts = 256
	c.meter.Inspect((c.biggest.floor-fixedParts)*4/5-int64(len(r.Name)), min(c.mostElements.floor, c.findings.InspectsFrom(r)))
}

// count does what is done for every key, whatever the filter.
func (c *collector) count(r *keyspace.Record, cost *costmodel.Cost) *Database {
	number, tag := keyspace.SlotAndTag(r.Name)
	c.spread.add(r, cost, number, tag)
	c.slots.add(number, cost.Bytes, r.HasExpiry)
	db := c.database(r.DB)
	db.Keys++
	if r.HasExpiry {
		db.Expires++
	}
	if cost.FieldTTLs > 0 {
		db.WithFieldTTLs++
	}
	return db
}

func (c *collector) database(number int) *Database {
	if n := len(c.databases); n == 0 || c.databases[n-1].DB != number {
		c.databases = append(c.databases, Database{DB: number})
	}
	return &c.databases[len(c.databases)-1]
}

// finish moves what the collector has gathered into its shard and that shard's state.
func (c *collector) finish(shard *Shard, state *State) {
	shard.Dropped += c.dropped
	shard.Databases = mergeDatabases(append(shard.Databases, c.databases...))
	shard.SizeClasses = shard.SizeClasses.Merge(c.meter.SizeClasses())
	state.absorb(&State{
		Slots: c.slots.finish(), Patterns: c.index.Tracked(), Biggest: c.biggest.keys, MostElements: c.mostElements.keys,
		Savings: c.savings.State(), Findings: c.findings.State(),
	})
}
