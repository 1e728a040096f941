package savings

import (
	"slices"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

func rivalProfiles() []string {
	return []string{costmodel.Newest(keyspace.Redis), costmodel.Newest(keyspace.Valkey)}
}

// rival prices the same keys on another server.
type rival struct {
	meter *costmodel.Meter
	extra int64
}

func (c *Collector) compare(r *keyspace.Record, cost *costmodel.Cost) {
	if r.Value == nil && cost.Estimated {
		return // its shape is not known, so it counts the same everywhere
	}
	for i := range c.rivals {
		c.rivals[i].extra += c.rivals[i].meter.Cost().Bytes - cost.Bytes
	}
}

// compare sets each rival against the chosen server, and offers those that need less.
func (p *projector) compare() (servers []Comparison, err error) {
	for _, profile := range rivalProfiles() {
		extra, priced := p.State.Elsewhere[profile]
		if !priced || profile == p.Server.Spec().Profile && !p.Mixed {
			continue
		}
		other, err := p.Server.With(costmodel.Options{Target: profile})
		if err != nil {
			return nil, err
		}
		o := p.offerOf(OtherServer, nil, gain{p.Keys, p.Bytes, -extra}, touchesLive)
		if !p.Filtered {
			o.held += p.tables.bytes()
			o.inKeys += p.tables.bytes() - newTables(other, &p.Input).bytes()
		}
		c := Comparison{Profile: profile, Bytes: round(o.held - o.inKeys), Change: -round(o.inKeys)}
		o.Family, o.Recipe.Target = "*", profile
		o.Summary = "Move to " + profile
		o.Costs = []string{"Every other saving is then different: scan again with --target " + profile + "."}
		if len(p.Magics) > 0 {
			c.CanLoad = new(!slices.ContainsFunc(p.Magics, func(magic string) bool { return !other.CanLoad(magic) }))
			if *c.CanLoad {
				o.Summary += ", which loads this dump"
			} else {
				o.Summary += ", which cannot load this dump: copy the keys by commands"
			}
		}
		servers = append(servers, c)
		p.propose(o)
	}
	return servers, nil
}
