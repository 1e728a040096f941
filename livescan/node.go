package livescan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// node is one server that holds keys, and what it lets a scan do.
type node struct {
	*deployment
	at    endpoint
	pacer *pacer

	info      map[string]string
	config    map[string]string // nil where CONFIG is denied
	allocator string            // empty where it could not be told
	keys      map[int]int64     // in each database to be scanned
	clockSkew time.Duration     // of the server's clock against ours

	noTouch, memoryUsage, dump, expireTime bool // the optional commands that work

	lfu            bool // keys have a frequency in place of an idle time
	fieldTTLs      bool // some hash has fields that expire
	sharesIntegers bool
	// strangeModules may have types that MEMORY USAGE takes for empty, however large.
	strangeModules bool
	// importing means that the node may not own the slots that are read from it yet.
	importing bool
}

// probeKey is a name for finding out which commands are allowed. It need not exist.
const probeKey = "rdbcost:probe"

// survey asks a server about itself.
func (d *deployment) survey(ctx context.Context, at endpoint) (*node, error) {
	l := d.dial(ctx, at, d.credentials, max(d.db, 0), nil)
	defer l.close()
	n := &node{deployment: d, at: at, pacer: newPacer(d.options.Rate)}
	text, err := l.info(ctx)
	if err != nil {
		return nil, err
	}
	l.established = true
	n.info, n.strangeModules = infoReply(text), listsStrangeModules(text)
	n.lfu = strings.HasSuffix(n.info["maxmemory_policy"], "lfu")
	if micros, err := strconv.ParseInt(n.info["server_time_usec"], 10, 64); err == nil {
		n.clockSkew = time.Until(time.UnixMicro(micros))
	}
	n.countKeys()
	if err := n.probeCommands(ctx, l); err != nil {
		return nil, err
	}
	if n.config, err = readConfig(ctx, l); err != nil {
		return nil, err
	}
	if n.allocator, err = findAllocator(ctx, l, n.info["mem_allocator"]); err != nil {
		return nil, err
	}
	n.sharesIntegers, err = sharesIntegers(n.origin())
	return n, err
}

func sharesIntegers(origin keyspace.Origin) (bool, error) {
	server, err := costmodel.Resolve(origin, costmodel.Options{})
	if err != nil {
		return false, fmt.Errorf("%s: %w", origin.Label, err)
	}
	cost, err := server.NewMeter().Price(&keyspace.Record{String: keyspace.IntText(0)})
	return err == nil && cost.SharedValue, err
}

// listsStrangeModules reports whether INFO names a module besides those that
// come with Redis or Valkey, which answer MEMORY USAGE for their types.
func listsStrangeModules(info string) bool {
	bundled := []string{"vectorset", "rejson", "json", "bf", "timeseries", "search", "lua"}
	for line := range strings.Lines(info) {
		if name, value := splitInfoLine(line); name == "module" && !slices.Contains(bundled, strings.ToLower(subfields(value)["name"])) {
			return true
		}
	}
	return false
}

func (l *link) info(ctx context.Context) (string, error) {
	reply := redis.NewStringCmd(ctx, "info")
	err := l.do(ctx, reply)
	return reply.Val(), err
}

// subfields splits a value of INFO such as "keys=3,expires=0".
func subfields(value string) map[string]string {
	fields := map[string]string{}
	for field := range strings.SplitSeq(value, ",") {
		name, value, _ := strings.Cut(field, "=")
		fields[name] = value
	}
	return fields
}

func (n *node) countKeys() {
	n.keys = map[int]int64{}
	for name, value := range n.info {
		if !databaseSyntax().MatchString(name) {
			continue
		}
		if db := int(number(name[len("db"):])); n.db == allDatabases || n.db == db {
			fields := subfields(value)
			n.keys[db] = number(fields["keys"])
			n.fieldTTLs = n.fieldTTLs || number(fields["subexpiry"])+number(fields["keys_with_volatile_items"]) > 0
		}
	}
}

// number reads a server's integer, or gives 0 for a field that it lacks.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func (n *node) keyCount() (count int64) {
	for _, keys := range n.keys {
		count += keys
	}
	return count
}

func (n *node) probeCommands(ctx context.Context, l *link) error {
	encoding := redis.NewCmd(ctx, "object", "encoding", probeKey)
	probes := []redis.Cmder{encoding}
	outcomes := map[redis.Cmder]*bool{
		redis.NewCmd(ctx, "client", "no-touch", "on"):                &n.noTouch,
		redis.NewCmd(ctx, "memory", "usage", probeKey, "samples", 1): &n.memoryUsage,
		redis.NewCmd(ctx, "dump", probeKey):                          &n.dump,
		redis.NewCmd(ctx, "pexpiretime", probeKey):                   &n.expireTime,
	}
	if err := l.send(ctx, slices.AppendSeq(probes, maps.Keys(outcomes))...); err != nil {
		return err
	}
	// A cluster checks permissions before it redirects.
	works := func(probe redis.Cmder) bool { return probe.Err() == nil || isGone(probe.Err()) }
	for probe, outcome := range outcomes {
		*outcome = works(probe)
	}
	switch {
	case !works(encoding):
		return fmt.Errorf("%w (a scan needs OBJECT ENCODING on every key: see docs/live.md)", l.refusal(encoding))
	case !n.readsValues() && !n.memoryUsage:
		return fmt.Errorf("%s: the server has neither CLIENT NO-TOUCH nor MEMORY USAGE, so sizing a key resets "+
			"its idle time and raises its LFU counter: add --touch to accept that, or scan a dump", l.label)
	}
	return nil
}

// readsValues reports whether keys are read, or only measured.
func (n *node) readsValues() bool { return n.noTouch || n.options.Touch }

func (n *node) isReplica() bool { return n.info["role"] != "master" }

func (n *node) isCutOff() bool { return n.info["master_link_status"] == "down" }

func (n *node) inCluster() bool { return n.info["cluster_enabled"] == "1" }

func (n *node) now() time.Time { return time.Now().Add(n.clockSkew) }

// memorySettings are the patterns of all that a report may keep of CONFIG.
var memorySettings = []string{
	"*-max-listpack-*", "*-max-ziplist-*", "set-max-intset-entries", "list-compress-depth", "stream-node-max-*",
	"array-slice-size", "array-sparse-*", "maxmemory", "maxmemory-policy", "activedefrag", "active-defrag-*",
	"appendonly", "repl-backlog-size", "cluster-enabled",
}

func readConfig(ctx context.Context, l *link) (map[string]string, error) {
	config := map[string]string{}
	for _, pattern := range memorySettings { // one pattern a command, before 7.0
		reply := redis.NewMapStringStringCmd(ctx, "config", "get", pattern)
		if err := l.send(ctx, reply); err != nil || reply.Err() != nil {
			return nil, err
		}
		maps.Copy(config, reply.Val())
	}
	return config, nil
}

// errReplaced ends a scan, because a cursor means nothing to another process:
// it would skip some keys and repeat others.
var errReplaced = errors.New("another server has begun to answer at this address: scan again after a restart or failover, " +
	"and name one node in place of a load balancer")

// connect prepares a link for reading keys.
func (n *node) connect(ctx context.Context, db int) *link {
	l := n.dial(ctx, n.at, n.credentials, db, n.prepare)
	l.pacer, l.established, l.asking = n.pacer, true, n.importing
	return l
}

// prepare runs on each connection, so also after a silent reconnect.
func (n *node) prepare(ctx context.Context, connection *redis.Conn) error {
	info, err := connection.Info(ctx, "server").Result()
	if err == nil && infoReply(info)["run_id"] != n.info["run_id"] {
		err = errReplaced
	}
	if err == nil && n.noTouch {
		err = connection.Do(ctx, "client", "no-touch", "on").Err()
	}
	if err == nil && n.inCluster() && n.isReplica() {
		err = connection.ReadOnly(ctx).Err()
	}
	return err
}
