package livescan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/keyspace"
)

type slotSet [keyspace.NumSlots]bool

// member is a line of CLUSTER NODES:
//
//	id ip:port@bus[,hostname] flags primary ping pong epoch link slot first-last [slot->-id] [slot-<-id]...
type member struct {
	id, primaryID string
	at            endpoint
	flags         []string
	slots         []int
	// These are known only of the node that was asked.
	migrating map[int]string // to the id of a slot's next owner
	importing []int
}

func (m *member) is(flag string) bool { return slices.Contains(m.flags, flag) }

// clusterMembers returns the cluster as the server behind l, at an endpoint, sees it.
func (d *deployment) clusterMembers(ctx context.Context, l *link, asked endpoint) ([]*member, error) {
	reply := redis.NewStringCmd(ctx, "cluster", "nodes")
	if err := l.do(ctx, reply); err != nil {
		return nil, err
	}
	var members []*member
	for line := range strings.Lines(reply.Val()) {
		m, ok := parseMember(line, d.reachedByName())
		if !ok {
			return nil, fmt.Errorf("%s: cannot read this line of CLUSTER NODES: %q", l.label, line)
		}
		// A node that has met no other does not know its own address.
		if m.is("myself") && (m.at.host() == "" || asked.network == "unix") {
			m.at = asked
		}
		members = append(members, m)
	}
	return members, nil
}

func parseMember(line string, preferHostname bool) (m *member, ok bool) {
	const firstSlotField = 8
	fields := strings.Fields(line)
	if len(fields) < firstSlotField {
		return nil, false
	}
	names := strings.Split(fields[1], ",")
	address, _, _ := strings.Cut(names[0], "@")
	colon := strings.LastIndexByte(address, ':')
	if colon < 0 {
		return nil, false
	}
	host := address[:colon]
	if preferHostname && len(names) > 1 {
		host = cmp.Or(names[1], host)
	}
	m = &member{
		id: fields[0], at: tcpEndpoint(host, address[colon+1:]), flags: strings.Split(fields[2], ","),
		primaryID: fields[3], migrating: map[int]string{},
	}
	for _, field := range fields[firstSlotField:] {
		if slot, target, found := strings.Cut(strings.Trim(field, "[]"), "->-"); found {
			m.migrating[int(number(slot))] = target
		} else if slot, _, found := strings.Cut(strings.Trim(field, "[]"), "-<-"); found {
			m.importing = append(m.importing, int(number(slot)))
		} else {
			first, last, _ := strings.Cut(field, "-")
			for slot := number(first); slot <= min(number(cmp.Or(last, first)), keyspace.NumSlots-1); slot++ {
				m.slots = append(m.slots, int(slot))
			}
		}
	}
	return m, true
}

// clusterShards lists each owner of slots once, in slot order.
func (d *deployment) clusterShards(ctx context.Context, l *link) ([]shard, error) {
	members, err := d.clusterMembers(ctx, l, d.endpoints[0])
	if err != nil {
		return nil, err
	}
	owners := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return len(m.slots) == 0 })
	if len(owners) == 0 {
		return nil, fmt.Errorf("%s is in a cluster where no node serves a slot", l.label)
	}
	slices.SortFunc(owners, func(a, b *member) int { return a.slots[0] - b.slots[0] })
	var shards []shard
	for _, owner := range owners {
		s := shard{primary: owner.at, slots: new(slotSet)}
		for _, slot := range owner.slots {
			s.slots[slot] = true
		}
		for _, m := range members {
			if m.primaryID == owner.id && !m.is("fail") {
				s.replicas = append(s.replicas, m.at)
			}
		}
		shards = append(shards, s)
	}
	return shards, nil
}

// departures returns where those of a shard's slots went that its primary has
// lost or is giving away, through resharding or a failover.
func (d *deployment) departures(ctx context.Context, from shard) ([]shard, error) {
	l := d.dial(ctx, from.primary, d.credentials, 0, nil)
	defer l.close()
	l.established = true
	members, err := d.clusterMembers(ctx, l, from.primary)
	if err != nil {
		return nil, err
	}
	self := slices.IndexFunc(members, func(m *member) bool { return m.is("myself") })
	if self < 0 {
		return nil, fmt.Errorf("%s is missing from its own CLUSTER NODES", l.label)
	}
	migrating, importing := members[self].migrating, members[self].importing
	var destinations []shard
	for _, m := range slices.Delete(members, self, self+1) {
		to := shard{primary: m.at, slots: new(slotSet)}
		for _, slot := range m.slots {
			to.slots[slot] = from.slots[slot] && !slices.Contains(importing, slot)
		}
		for slot, target := range migrating {
			if target == m.id {
				to.slots[slot] = from.slots[slot]
			}
		}
		if slices.Contains(to.slots[:], true) {
			destinations = append(destinations, to)
		}
	}
	return destinations, nil
}
