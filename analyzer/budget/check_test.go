package budget

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/internal/keytest"
	"github.com/rdbcost/rdbcost/keyspace"
)

func check(t *testing.T, budget Budget, keys keytest.Keys) *Verdict {
	t.Helper()
	verdict, err := budget.Check(t.Context(), Run{Shards: keys.Shards(), Pricing: keytest.Pricing})
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

// sample is a source that turns out to have read only some of its keys.
type sample struct {
	keyspace.Source
	population int64
}

func (s *sample) Origin() keyspace.Origin { return keyspace.Origin{Population: s.population} }

func (s *sample) Read(ctx context.Context, visitors []keyspace.Visitor) error {
	s.population = 1000
	return s.Source.Read(ctx, visitors)
}

func TestCheckRefusesASample(t *testing.T) {
	open := func() (keyspace.Source, error) {
		source, err := keytest.Keys{{Name: "a"}}.Shards()[0]()
		return &sample{Source: source}, err
	}
	if _, err := mustParse(t, oneRule+"max_keys: 5000").Check(t.Context(), Run{Shards: []analyzer.Opener{open}}); !errors.Is(err, ErrSampled) {
		t.Errorf("got %v", err)
	}
}

func TestTotalsFromAReportAreExactOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var keys keytest.Keys
	for i := range 400 {
		name := pick(random, "a:%d:x", "a:%d:y", "b:%d:y", "b:w%d", "c_%d.x", "a:\x01%d:x")
		keys = append(keys, keytest.Key{Name: fmt.Sprintf(name, i), Fields: random.IntN(2), Size: random.IntN(100)})
	}
	for i := range 6000 { // more words than are tracked
		keys = append(keys, keytest.Key{Name: "d:" + strings.Map(func(r rune) rune { return r - '0' + 'g' }, fmt.Sprint(i)) + ":y"})
	}
	for _, families := range [][]string{nil, {"a:1*", "*:x"}} {
		budget := make(Budget, 200)
		for i := range budget {
			budget[i] = Rule{Scope: randomRule(random).Scope, Max: map[Limit]int64{MaxKeys: 0}}
			budget[i].Match = append(budget[i].Match, someOf(random, "b:*", "d:*", "d:h*", "*:y", "c_*")...)
		}
		state, verdict, answered := keys.Scan(t, families...), check(t, budget, keys), 0
		for i, rule := range budget {
			total, err := rule.totalIn(state)
			if err == nil && Total(total) != verdict.Rules[i].Total {
				t.Errorf("%s: the report gives %+v, the keys %+v", rule.Describe(), total, verdict.Rules[i].Total)
			}
			if err == nil && total.Keys > 0 {
				answered++
			}
		}
		if answered < 10 {
			t.Errorf("under %q, only %d rules have a total", families, answered)
		}
	}
}

func TestAStarterPassesOnItsKeys(t *testing.T) {
	numbered := func(name string, size int, ttl bool) keytest.Keys {
		return keytest.Numbered(keytest.Key{Name: name, Fields: 3, Size: size, TTL: ttl}, 1000, 100)
	}
	for name, c := range map[string]struct {
		keys  keytest.Keys
		rules int
	}{
		"no key": {nil, 1},
		// The glob of the first family also matches the second.
		"nested":  {slices.Concat(numbered("user:%d", 10, true), numbered("user:%d:feed", 900, false)), 3},
		"awkward": {slices.Concat(numbered("it's: %d", 10, true), numbered("a*b[:%d", 10, true), numbered("# \\ \"x\":%d", 10, true), numbered("%d", 10, true)), 4},
		"a giant": {keytest.Keys{{Name: "blob", Size: 400 << 20}}, 2},
	} {
		starter := NewStarter(c.keys.Scan(t).Families())
		file := starter.Write(check(t, starter.Budget, c.keys))
		budget := mustParse(t, string(file))
		if verdict := check(t, budget, c.keys); verdict.Status != Pass || len(budget) != c.rules {
			t.Errorf("%s: %s, with\n%s", name, verdict.Status, file)
		}
	}
}
