package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/keyspace"
)

const (
	secondsADay = 86400
	// snapshotWindow is how far apart the shards of one snapshot may have been saved.
	snapshotWindow = secondsADay / 2
	// shortestHistory is the least time that growth is fitted over.
	shortestHistory = 3600
	// furthestReach is how many times its own length a history is trusted to reach.
	furthestReach = 12
)

// Snapshot is the fleet at an earlier time.
type Snapshot struct {
	Size
	// Label names the first of its shards.
	Label  string `json:"label"`
	Shards int    `json:"shards"`
}

// Snapshots sorts earlier states by their time, and merges those that are the
// shards of one snapshot. It leaves out any that are as new as today's own.
func Snapshots(today *analyzer.State, earlier []*analyzer.State) (snapshots []*analyzer.State, err error) {
	if len(earlier) == 0 {
		return nil, nil
	}
	for _, s := range append([]*analyzer.State{today}, earlier...) {
		if err := checkComparable(s, today); err != nil {
			return nil, err
		}
	}
	first := slices.MinFunc(today.Shards, func(a, b analyzer.Shard) int { return cmp.Compare(a.Origin.Time, b.Origin.Time) }).Origin.Time
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(s *analyzer.State) bool { return s.Time() >= first })
	slices.SortStableFunc(earlier, func(a, b *analyzer.State) int { return cmp.Compare(a.Time(), b.Time()) })
	if len(earlier) == 0 || today.Time()-earlier[0].Time() < shortestHistory {
		return nil, fmt.Errorf("--history holds nothing that is an hour or more older than %s", today.Label())
	}
	for len(earlier) > 0 {
		snapshot, start := earlier[0], earlier[0].Time()
		savedWhole := len(snapshot.Shards) > 1
		for earlier = earlier[1:]; len(earlier) > 0 && earlier[0].Time()-start <= snapshotWindow && lacks(snapshot, earlier[0], today); earlier = earlier[1:] {
			if err := snapshot.Merge(earlier[0]); err != nil {
				return nil, err
			}
		}
		if len(snapshot.Shards) != len(today.Shards) && !savedWhole && !coversCluster(snapshot, today) {
			return nil, fmt.Errorf("the snapshot of %s (%s) has %d of the %d shards that there are today, which would pass for growth: "+
				"add the others or, if that was the whole fleet, scan its shards into one saved report",
				time.Unix(start, 0).UTC().Format(time.DateTime), snapshot.Label(), len(snapshot.Shards), len(today.Shards))
		}
		snapshots = append(snapshots, snapshot)
	}
	return snapshots, nil
}

func checkComparable(s, today *analyzer.State) error {
	// Savings and findings play no part in growth.
	settings := s.Settings
	settings.Savings, settings.Findings = today.Settings.Savings, today.Settings.Findings
	err := settings.Conflict(today.Settings)
	switch {
	case s.Time() == 0:
		return fmt.Errorf("%s does not say when it was saved, so no growth can be fitted: use --growth", s.Label())
	case s.Time() > today.Time():
		return fmt.Errorf("%s is newer than %s: give the newest snapshot as SOURCE, and older ones as --history", s.Label(), today.Label())
	case s.Redacted != today.Redacted:
		err = errors.New("they were not both made with --redact under one RDBCOST_REDACT_KEY")
	}
	if err != nil {
		return fmt.Errorf("cannot compare %s with %s: %w", s.Label(), today.Label(), err)
	}
	return nil
}

// lacks reports whether more can be further shards of a snapshot. Cluster nodes
// show that by their slots; other servers only by their number.
func lacks(snapshot, more, today *analyzer.State) bool {
	for i := range snapshot.Shards {
		for j := range more.Shards {
			if snapshot.Shards[i].Duplicates(&more.Shards[j]) {
				return false
			}
		}
	}
	return isCluster(snapshot) && isCluster(more) || len(snapshot.Shards)+len(more.Shards) <= len(today.Shards)
}

func isCluster(s *analyzer.State) bool {
	return slices.ContainsFunc(s.Shards, func(shard analyzer.Shard) bool { return shard.Origin.Cluster })
}

// coversCluster reports whether a snapshot has keys in about as many slots as today's cluster.
func coversCluster(snapshot, today *analyzer.State) bool {
	const tolerance = keyspace.NumSlots / 50
	return isCluster(today) && span(snapshot.Slots.InUse()) >= span(today.Slots.InUse())-tolerance
}

func (p *planner) dayOf(s *analyzer.State) Days { return Days(s.Time()-p.state.Time()) / secondsADay }

func (p *planner) snapshots(history []*analyzer.State) []Snapshot {
	rows := make([]Snapshot, len(history))
	for i, s := range history {
		rows[i] = Snapshot{Size{p.when(p.dayOf(s)), s.Total()}, s.Label(), len(s.Shards)}
		rows[i].Date = time.Unix(s.Time(), 0).UTC().Format(time.DateOnly)
	}
	return rows
}

func (p *planner) warnings(history []*analyzer.State) []string {
	warnings := []string{}
	if len(history) > 0 {
		if reach := p.Horizon / -p.dayOf(history[0]); reach > furthestReach+1 {
			warnings = append(warnings, fmt.Sprintf("The horizon is %.0f times as long as the history, so one unusual day can pass for a trend.", reach))
		}
	}
	if i := slices.IndexFunc(history, func(s *analyzer.State) bool { return s.Shards[0].Server.Profile != p.state.Shards[0].Server.Profile }); i >= 0 {
		warnings = append(warnings, fmt.Sprintf("%s is from another release, whose different sizes count as growth: price all alike with --target %s.",
			history[i].Label(), p.state.Shards[0].Server.Profile))
	}
	return warnings
}
