package analyzer

import (
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// PricingOf says how a server priced the keys of one source, and what was assumed.
func PricingOf(server *costmodel.Server, origin keyspace.Origin) Pricing {
	alone := summary{server: server, state: &State{Shards: []Shard{{Origin: origin, Server: server.Spec()}}}}
	return alone.pricing()
}
