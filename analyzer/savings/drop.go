package savings

import (
	"fmt"
	"time"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// removal is keys that could go.
type removal struct {
	Keys    int64 `json:"keys"`
	Bytes   int64 `json:"bytes"`
	Expires int64 `json:"expires,omitempty"`
}

func (d *removal) add(r *keyspace.Record, cost *costmodel.Cost) {
	d.Keys++
	d.Bytes += cost.Bytes
	if r.HasExpiry {
		d.Expires++
	}
}

func (d *removal) merge(other removal) {
	*d = removal{d.Keys + other.Keys, d.Bytes + other.Bytes, d.Expires + other.Expires}
}

func (d removal) valid() bool { return inRange(d.Keys, d.Bytes, d.Expires) }

func (p *projector) drop(f *family) {
	o := p.removing(DropExpired, f, f.Expired, touchesExpired)
	o.Summary = fmt.Sprintf("Free %s whose time is up", plural(o.Keys, "key"))
	o.Costs = []string{"Nothing is lost: a SCAN of each database frees the expired keys that it passes. A higher active-expire-effort keeps up, for more CPU."}
	o.Recipe.Commands = []string{"redis-cli --scan > /dev/null"}
	p.propose(o)

	o = p.removing(DropIdle, f, f.Idle, touchesLive)
	o.Recipe.IdleSeconds = p.Options.idleSeconds()
	o.Summary = fmt.Sprintf("Drop %s unused for %s or more", plural(o.Keys, "key"), spell(o.Recipe.IdleSeconds))
	o.Costs = []string{"Their data is gone: drop only what can be made again."}
	o.Recipe.Commands = []string{"OBJECT IDLETIME key", "UNLINK key"}
	p.propose(o)
}

func (p *projector) removing(kind Kind, f *family, d removal, which touch) offer {
	o := p.offerOf(kind, f, gain{d.Keys, d.Bytes, d.Bytes}, which)
	o.shift.population = population{keys: -p.scale(d.Keys), expires: -p.scale(d.Expires)}
	return o
}

func spell(seconds int64) string {
	const day = 24 * 60 * 60
	if seconds%day == 0 {
		return plural(seconds/day, "day")
	}
	return (time.Duration(seconds) * time.Second).String()
}
