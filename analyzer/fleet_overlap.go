package analyzer

import (
	"fmt"
	"slices"
	"strings"
)

// Overlap is a sign that two shards hold the same keys.
type Overlap struct {
	Shards [2]string `json:"shards"`
	// Sign completes a sentence that starts with the two labels.
	Sign string `json:"sign"`
	// certain means that distinct shards would not show the sign.
	certain bool
}

const (
	// A slot that is being moved has keys on two nodes.
	mostMigratingSlots = 8
	// Fewer names or shapes than these can agree by chance.
	leastSharedNames  = 16
	leastSharedShapes = 8
)

// CheckDistinct refuses shards that show themselves to hold the same keys.
func (s *State) CheckDistinct() error {
	for _, o := range s.Overlaps() {
		if o.certain {
			return fmt.Errorf("%s and %s %s, so their keys would count twice. Give one source for each shard; "+
				"'rdbcost diff' and 'rdbcost plan --history' take snapshots of one shard, and --allow-overlap adds them up all the same",
				o.Shards[0], o.Shards[1], o.Sign)
		}
	}
	return nil
}

// Overlaps gives, for each shard that has one, the strongest sign that an
// earlier shard holds the same keys.
func (s *State) Overlaps() []Overlap {
	overlaps := []Overlap{}
	for i := range s.Shards {
		var strongest Overlap
		for j := 0; j < i && !strongest.certain; j++ {
			a, b := &s.Shards[j], &s.Shards[i]
			if sign, certain := overlap(a, b); certain || sign != "" && strongest.Sign == "" {
				strongest = Overlap{[2]string{a.Origin.Label, b.Origin.Label}, sign, certain}
			}
		}
		if strongest.Sign != "" {
			overlaps = append(overlaps, strongest)
		}
	}
	return overlaps
}

// Duplicates reports whether two shards show themselves to hold the same keys.
func (s *Shard) Duplicates(other *Shard) bool {
	_, certain := overlap(s, other)
	return certain
}

func overlap(a, b *Shard) (sign string, certain bool) {
	if a.All.Keys == 0 || b.All.Keys == 0 {
		return "", false
	}
	same := func(a, b string) bool { return a == b && strings.Trim(a, "0") != "" }
	var slots int
	if a.Origin.Cluster && b.Origin.Cluster {
		slots = a.Slots.shared(b.Slots)
	}
	l := a.Witnesses.compare(b.Witnesses)
	most := func(keys int) bool { return keys >= leastSharedNames && 2*keys > l.keys }
	switch {
	case same(a.Origin.Checksum, b.Origin.Checksum):
		return "come from the same dump (checksum " + a.Origin.Checksum + ")", true
	case a.Origin.UsedMemory > 0 && a.Origin.UsedMemory == b.Origin.UsedMemory && a.Origin.Time == b.Origin.Time &&
		a.All == b.All && slices.Equal(a.Witnesses, b.Witnesses) && l.keys > 0:
		return "come from the same dump (its time, used memory and keys)", true
	case same(a.Origin.ReplicationID, b.Origin.ReplicationID):
		return "have one replication id, as a primary and its replica or two snapshots of one server do", true
	case slots > mostMigratingSlots:
		return fmt.Sprintf("both hold keys in %d of the same cluster slots", slots), true
	case most(l.alike) && l.shapes >= leastSharedShapes:
		return fmt.Sprintf("hold the same data (%d of %d sampled keys agree in name, size and expiry)", l.alike, l.keys), true
	case most(l.named):
		return fmt.Sprintf("share most of their key names (%d of %d sampled)", l.named, l.keys), false
	case slots > 0:
		return fmt.Sprintf("both hold keys in %d of the same cluster slots, as during a migration", slots), false
	}
	return "", false
}
