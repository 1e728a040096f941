package budget

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/keyspace"
)

type testKey struct {
	name            string
	db              int
	typ             keyspace.Type
	encoding        keyspace.Encoding
	hasTTL          bool
	bytes, elements int64
}

func (k testKey) addTo(tally *Tally) {
	tally.Add(&keyspace.Record{DB: k.db, Name: []byte(k.name), Type: k.typ, HasExpiry: k.hasTTL}, k.encoding, k.bytes, k.elements)
}

var testFleet = Fleet{PricedFor: []string{"a server"}}

const testOffenders = 3

func judge(t testing.TB, budget Budget, baseline *Baseline, keys ...testKey) *Verdict {
	t.Helper()
	// Two tallies take the keys in turns, as threads would.
	tallies := []*Tally{budget.NewTally(testOffenders), budget.NewTally(testOffenders)}
	for i, key := range keys {
		key.addTo(tallies[i%2])
	}
	tallies[0].Merge(tallies[1])
	verdict, err := tallies[0].Judge(testFleet, baseline)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func someOf[T any](random *rand.Rand, from ...T) []T {
	return []T{pick(random, from...), pick(random, from...)}[:random.IntN(3)]
}

func randomRule(random *rand.Rand) Rule {
	patterns := []string{"*", "a:*", "a:1*", "*:x", "*:1?:*", "b:*:y", "[ab]:2*"}
	return Rule{
		Scope: Scope{
			Match: someOf(random, patterns...), Except: someOf(random, patterns[1:]...),
			Types: someOf(random, keyspace.Hash, keyspace.Set), DBs: someOf(random, 0, 1),
		},
		Max:        map[Limit]int64{MaxKeyBytes: random.Int64N(24), MaxElements: random.Int64N(12), MaxNameLength: 5 + random.Int64N(3)},
		RequireTTL: true, Encodings: []keyspace.Encoding{pick(random, keyspace.Listpack, keyspace.Hashtable)}, AllowEmpty: true,
	}
}

func randomKey(random *rand.Rand, n int) testKey {
	return testKey{
		name: fmt.Sprint(pick(random, "a:", "b:", "c:"), n, pick(random, ":x", ":y")), db: random.IntN(2),
		typ: pick(random, keyspace.Hash, keyspace.Set), encoding: pick(random, keyspace.Listpack, keyspace.Hashtable),
		hasTTL: random.IntN(2) == 0, bytes: random.Int64N(20), elements: random.Int64N(10),
	}
}

func inScope(rule Rule, key testKey) bool {
	matches := func(pattern string) bool { return keyspace.CompileGlob(pattern).Match([]byte(key.name)) }
	return (len(rule.Match) == 0 || slices.ContainsFunc(rule.Match, matches)) &&
		!slices.ContainsFunc(rule.Except, matches) && rule.admits(key.db, key.typ)
}

// offendersOf judges one limit the slow way.
func offendersOf(rule Rule, limit Limit, keys []testKey) []Offender {
	offenders := []Offender{}
	for _, key := range keys {
		value, broke := key.bytes, false
		switch limit {
		case RequireTTL:
			broke = !key.hasTTL
		case Encodings:
			broke = key.encoding != rule.Encodings[0]
		default:
			value = map[Limit]int64{MaxKeyBytes: key.bytes, MaxElements: key.elements, MaxNameLength: int64(len(key.name))}[limit]
			broke = value > rule.Max[limit]
		}
		if broke {
			offenders = append(offenders, Offender{DB: key.db, Key: key.name, Type: key.typ, Encoding: key.encoding, Value: value})
		}
	}
	slices.SortFunc(offenders, func(a, b Offender) int { return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Key, b.Key)) })
	return offenders
}

func TestTallyAgreesWithJudgingEachRuleOnEachKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		budget, keys := make(Budget, 8), make([]testKey, 200)
		for i := range budget {
			budget[i] = randomRule(random)
		}
		for i := range keys {
			keys[i] = randomKey(random, i)
		}
		verdict := judge(t, budget, nil, keys...)
		for i, rule := range budget {
			compareRule(t, rule, verdict.Rules[i], slices.DeleteFunc(slices.Clone(keys), func(key testKey) bool { return !inScope(rule, key) }))
		}
		random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		if !reflect.DeepEqual(judge(t, budget, nil, keys...), verdict) {
			t.Fatal("the order of the keys changed the verdict")
		}
	}
}

func compareRule(t *testing.T, rule Rule, got RuleVerdict, keys []testKey) {
	t.Helper()
	total := Total{Keys: int64(len(keys))}
	for _, key := range keys {
		total.Bytes += key.bytes
	}
	if got.Total != total || len(got.Checks) != 5 {
		t.Fatalf("%s: got %+v, want five limits on %+v", got.Scope, got, total)
	}
	for _, check := range got.Checks {
		want := offendersOf(rule, check.Limit, keys)
		if check.Broken() != (len(want) > 0) || check.KeysOver != int64(len(want)) ||
			!slices.Equal(check.Offenders, want[:min(len(want), testOffenders)]) {
			t.Fatalf("%s: got %+v, want %+v", got.Scope, check, want)
		}
	}
}

func TestPatternsThatMultiplyAreMatchedApart(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	budget, keys := make(Budget, 20), make([]testKey, 2000)
	for i := range budget {
		budget[i] = randomRule(random)
		budget[i].Match = []string{fmt.Sprintf("*%c*", 'c'+i)}
	}
	tally := budget.NewTally(testOffenders)
	for i := range keys {
		keys[i] = randomKey(random, i)
		keys[i].name += strconv.FormatUint(random.Uint64(), 36)
		keys[i].addTo(tally)
	}
	verdict, err := tally.Judge(testFleet, nil)
	if n := len(tally.matchers); err != nil || n < 2 || n > 8 {
		t.Fatalf("%d matchers, %v", n, err)
	}
	for i, rule := range budget {
		compareRule(t, rule, verdict.Rules[i], slices.DeleteFunc(slices.Clone(keys), func(key testKey) bool { return !inScope(rule, key) }))
	}
}

func TestAddDoesNotAllocate(t *testing.T) {
	tally := mustParse(t, everyField).NewTally(testOffenders)
	key, size := &keyspace.Record{Name: []byte("session:1"), Type: keyspace.Hash}, int64(0)
	add := func() {
		size++ // each key is a new record holder
		tally.Add(key, keyspace.Hashtable, size, size)
	}
	for range testOffenders {
		add()
	}
	if n := testing.AllocsPerRun(100, add); n > 0 {
		t.Errorf("%v allocations a key", n)
	}
}

func BenchmarkHundredRules(b *testing.B) {
	for _, form := range []string{"app#:*", "*:kind#", "*:kind#*", "app*"} {
		b.Run(form, func(b *testing.B) {
			budget := make(Budget, 100)
			for i := range budget {
				budget[i] = Rule{Max: map[Limit]int64{MaxKeyBytes: 1 << 20, MaxElements: 1000}, RequireTTL: true}
				budget[i].Match = []string{strings.ReplaceAll(form, "#", strconv.Itoa(i))}
			}
			keys := make([]keyspace.Record, 1024)
			for i := range keys {
				keys[i].Name = fmt.Appendf(nil, "app%d:%d:kind%d", i%100, i*7919, i%97)
			}
			tally := budget.NewTally(5)
			for i := 0; b.Loop(); i++ {
				tally.Add(&keys[i%len(keys)], keyspace.Raw, int64(i%977), 1)
			}
		})
	}
}
