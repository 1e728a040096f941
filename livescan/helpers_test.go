package livescan

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
)

// priced is what a scan made of one key.
type priced struct {
	keyspace.Record
	costmodel.Cost
}

// outcome holds each key under its name, with "N/" before it outside database 0.
type outcome struct {
	keys    map[string]priced
	origins []keyspace.Origin
}

func (o outcome) notes() string { return strings.Join(o.origins[0].Notes, "\n") }

// tryScan prices every key, and fails the test if one comes twice. during, if
// not nil, runs before each key is priced, with the number of keys so far.
func tryScan(t *testing.T, url string, options Options, during func(seen int)) (outcome, error) {
	t.Helper()
	options.Timeout = cmp.Or(options.Timeout, time.Minute)
	o := outcome{keys: map[string]priced{}}
	sources, err := Open(t.Context(), url, options)
	if err != nil {
		return o, err
	}
	for _, source := range sources {
		visitor := o.visitor(t, source, during)
		if err := source.Read(t.Context(), []keyspace.Visitor{visitor}); err != nil {
			return o, err
		}
		o.origins = append(o.origins, source.Origin())
	}
	return o, nil
}

func (o outcome) visitor(t *testing.T, source *Source, during func(seen int)) keyspace.VisitorFunc {
	server, err := costmodel.Resolve(source.Origin(), costmodel.Options{})
	must(t, err)
	meter := server.NewMeter()
	return func(r *keyspace.Record) error {
		if during != nil {
			during(len(o.keys))
		}
		cost, err := meter.Price(r)
		if err != nil {
			return err
		}
		name := string(r.Name)
		if r.DB != 0 {
			name = fmt.Sprint(r.DB, "/", name)
		}
		if _, again := o.keys[name]; again {
			t.Errorf("%q was visited twice", name)
		}
		o.keys[name] = priced{*r, *cost}
		return nil
	}
}

func scan(t *testing.T, url string, options Options) outcome {
	t.Helper()
	o, err := tryScan(t, url, options, nil)
	must(t, err)
	return o
}

var quickly = Options{Rate: Unlimited}

// slow marks a test that moves much data or starts many servers.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow")
	}
	t.Parallel()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func wantNear(t *testing.T, what string, got, want int64, percent float64) {
	t.Helper()
	off := 100 * float64(got-want) / float64(want)
	t.Logf("%s: %d against %d (%+.2f%%)", what, got, want, off)
	if math.Abs(off) > percent {
		t.Errorf("%s is off by more than %g%%", what, percent)
	}
}

func wantKeys(t *testing.T, o outcome, want int) {
	t.Helper()
	if len(o.keys) != want {
		t.Errorf("got %d keys, want %d", len(o.keys), want)
	}
}

type client interface{ Pipeline() redis.Pipeliner }

// repeat sends n commands.
func repeat(t *testing.T, c client, n int, command func(i int) []any) {
	t.Helper()
	pipeline := c.Pipeline()
	for i := range n {
		pipeline.Do(t.Context(), command(i)...)
	}
	_, err := pipeline.Exec(t.Context())
	must(t, err)
}

func do(t *testing.T, c client, args ...any) {
	t.Helper()
	repeat(t, c, 1, func(int) []any { return args })
}

func addStrings(t *testing.T, c client, n int) {
	t.Helper()
	repeat(t, c, n, func(i int) []any { return []any{"set", fmt.Sprint("key:", i), "value"} })
}

// addUser returns the options of a new user with the given ACL rules.
func addUser(t *testing.T, c client, rules string) Options {
	t.Helper()
	args := []any{"acl", "setuser", "scanner", "reset", "on", ">secret"}
	for rule := range strings.FieldsSeq(rules) {
		args = append(args, rule)
	}
	do(t, c, args...)
	return Options{User: "scanner", Password: "secret", Rate: Unlimited}
}

// freedBy returns what deleting a key gives back. It asks in one transaction,
// so that no client's buffer changes in between.
func freedBy(t *testing.T, server *testserver.Server, name string) int64 {
	t.Helper()
	do(t, server, "config", "set", "lazyfree-lazy-user-del", "no")
	do(t, server, "config", "set", "slowlog-log-slower-than", "-1")
	var freed int64
	for _, name := range []string{"absent", name} { // the first round allocates the commands' statistics
		pipeline := server.TxPipeline()
		before, _, after := pipeline.Info(t.Context(), "memory"), pipeline.Del(t.Context(), name), pipeline.Info(t.Context(), "memory")
		_, err := pipeline.Exec(t.Context())
		must(t, err)
		freed = number(infoReply(before.Val())["used_memory"]) - number(infoReply(after.Val())["used_memory"])
	}
	return freed
}
