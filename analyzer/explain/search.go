package explain

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Options steer an explanation.
type Options struct {
	Pricing costmodel.Options
	// DB, if set, is the only database that is searched.
	DB *int
	// Top is the number of largest elements, or 0 for MaxTop.
	Top int
	// Values asks for previews of the data.
	Values bool
	// Hide, if set, returns what stands for a name.
	Hide func(name []byte) []byte
}

// Finder is a source that can go straight to a name, in each of its databases.
type Finder interface {
	Lookup(ctx context.Context, name []byte, visitor keyspace.Visitor) error
}

// Key explains the one key of the shards that has a name, given as any report
// prints it. A dump is read to its end, so that its checksum is verified.
func Key(ctx context.Context, shards []analyzer.Opener, name string, options Options) (*Result, error) {
	options.Top = min(cmp.Or(options.Top, MaxTop), MaxTop)
	s := search{Options: options, name: readName(name)}
	for _, open := range shards {
		if err := s.read(ctx, open); err != nil {
			return nil, err
		}
	}
	result, err := s.conclude()
	if err == nil && options.Hide != nil {
		result.Key, result.Slot = options.Hide(result.Key), nil
	}
	return result, err
}

// likeness is how well a key fits what was asked for. The best comes first.
type likeness int

const (
	exact likeness = iota
	asShown
	inOtherDB
	// similar and what follows it stand for distances from 0 up.
	similar
)

// match is a key that may be the one.
type match struct {
	likeness likeness
	source   string
	db       int
	name     []byte
	// result is nil for a key that is only a hint, or that would not be loaded.
	result *Result
}

// shortlist holds the first few of the keys that fit best.
type shortlist []match

const shortlisted = 5

func (m match) compare(other match) int {
	return cmp.Or(cmp.Compare(m.likeness, other.likeness), bytes.Compare(m.name, other.name), cmp.Compare(m.db, other.db), cmp.Compare(m.source, other.source))
}

// admits leaves room for one more than is shown, to tell that there are more.
func (l shortlist) admits(m match) bool {
	return len(l) == 0 || m.likeness <= l[0].likeness && (len(l) <= shortlisted || m.compare(l[shortlisted]) < 0)
}

func (l shortlist) with(more ...match) shortlist {
	l = append(l, more...)
	slices.SortFunc(l, match.compare)
	l = l[:min(len(l), shortlisted+1)]
	if worse := slices.IndexFunc(l, func(m match) bool { return m.likeness > l[0].likeness }); worse >= 0 {
		return l[:worse]
	}
	return l
}

type search struct {
	Options
	name typedName
	best shortlist
}

func (s *search) read(ctx context.Context, open analyzer.Opener) error {
	source, err := open()
	if err != nil {
		return err
	}
	defer source.Close()
	server, err := costmodel.Resolve(source.Origin(), s.Pricing)
	if err != nil {
		return err
	}
	seekers := make([]*seeker, runtime.GOMAXPROCS(0))
	visitors := make([]keyspace.Visitor, len(seekers))
	for i := range seekers {
		seekers[i] = &seeker{search: s, server: server, origin: source.Origin()}
		visitors[i] = seekers[i]
	}
	if finder, ok := source.(Finder); ok {
		err = finder.Lookup(ctx, s.name.exact, visitors[0])
	} else {
		err = source.Read(ctx, visitors)
	}
	for _, seeker := range seekers {
		for _, m := range seeker.found {
			if r := m.result; r != nil {
				r.Source, r.Pricing = m.source, analyzer.PricingOf(server, source.Origin())
			}
		}
		s.best = s.best.with(seeker.found...)
	}
	return err
}

// seeker looks at the names that one goroutine reads, and at no other key's value.
type seeker struct {
	*search
	server  *costmodel.Server
	origin  keyspace.Origin
	found   shortlist
	scratch []byte
}

// Visit implements keyspace.Visitor.
func (s *seeker) Visit(r *keyspace.Record) (err error) {
	likeness, ok := s.likenessOf(r)
	if !ok {
		return nil
	}
	m := match{likeness: likeness, source: s.origin.Label, db: r.DB, name: r.Name}
	if !s.found.admits(m) {
		return nil
	}
	// Only a key that fits best, and alone, is ever shown.
	if likeness <= asShown && (len(s.found) == 0 || likeness < s.found[0].likeness) {
		m.result, err = s.account(s.server, r, s.origin.Time)
	}
	m.name = slices.Clone(m.name)
	s.found = s.found.with(m)
	return err
}

func (s *seeker) likenessOf(r *keyspace.Record) (likeness, bool) {
	// A slip of the hand is this many bytes, or a third of a long name.
	const slip = 2
	var l likeness
	switch {
	case bytes.Equal(r.Name, s.name.exact):
		l = exact
	case s.name.standsFor(r.Name, &s.scratch):
		l = asShown
	default:
		distance := s.name.distance(r.Name)
		return similar + likeness(distance), distance <= max(slip, len(s.name.exact)/3)
	}
	if s.DB != nil && r.DB != *s.DB {
		return inOtherDB, true
	}
	return l, true
}
