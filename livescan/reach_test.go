package livescan

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
)

// documentedRules returns the rules of the ACL SETUSER lines in the manual, the smallest first.
func documentedRules(t *testing.T) (rules []string) {
	page, err := os.ReadFile("../docs/live.md")
	must(t, err)
	for _, match := range regexp.MustCompile(`ACL SETUSER rdbcost on >\S+ ([^\x60]*)`).FindAllSubmatch(page, -1) {
		rules = append(rules, string(match[1]))
	}
	if len(rules) != 2 {
		t.Fatalf("found %d ACLs in the manual, want 2", len(rules))
	}
	return rules
}

func TestDocumentedACLs(t *testing.T) {
	slow(t)
	smallest, full := documentedRules(t)[0], documentedRules(t)[1]
	server := testserver.Start(t, "redis-7.2", "")
	addEveryType(t, server, "redis-6.2", 3)
	addEveryType(t, server, "redis-6.2", 12_000)
	want := scan(t, server.URL(), quickly)

	got := scan(t, server.URL(), addUser(t, server, full))
	if denials := server.ACLLog(t.Context(), 10).Val(); len(denials) > 0 || got.notes() != "" {
		t.Errorf("the full ACL falls short: %+v %s", denials, got.notes())
	}
	wantNear(t, "the total under the full ACL", got.total(t), want.total(t), 1)
	wantKeys(t, scan(t, server.URL(), addUser(t, server, smallest)), len(want.keys))

	for _, rule := range strings.Fields(smallest) {
		if _, err := tryScan(t, server.URL(), addUser(t, server, strings.Replace(smallest, rule, "", 1)), nil); err == nil {
			t.Errorf("the smallest ACL does not need %s", rule)
		}
	}
	_, err := tryScan(t, server.URL(), addUser(t, server, "+@all ~rdbcost:* ~hash:*"), nil)
	wantError(t, err, "NOPERM")
}

func TestCluster(t *testing.T) {
	slow(t)
	for _, release := range []string{"redis-7.2", "valkey-9.1"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			cluster := testserver.StartCluster(t, release)
			const keys = 3000
			addStrings(t, cluster, keys)
			cluster.AddReplicas(t)
			var options Options
			for _, node := range append(cluster.Replicas, cluster.Primaries...) {
				options = addUser(t, node, documentedRules(t)[1])
			}

			for _, replica := range []bool{false, true} {
				options.Replica = replica
				o := scan(t, cluster.Replicas[1].URL(), options)
				wantKeys(t, o, keys)
				nodes := map[bool][]*testserver.Node{false: cluster.Primaries, true: cluster.Replicas}[replica]
				for i, origin := range o.origins {
					if origin.Label != nodes[i].URL() || !origin.Cluster || origin.ReplicationID == "" {
						t.Errorf("shard %d is %+v", i, origin)
					}
				}
			}

			options.Replica, options.Rate = false, 0
			o, err := tryScan(t, cluster.URL(), options, func(seen int) {
				if seen == 0 {
					failOver(t, cluster.Primaries[0], cluster.Replicas[0])
				}
			})
			must(t, err)
			wantKeys(t, o, keys)

			cluster.Primaries[2].Stop()
			_, err = tryScan(t, cluster.URL(), Options{Timeout: 10 * time.Second}, nil)
			wantError(t, err, cluster.Primaries[2].Addr())
		})
	}
}

func failOver(t *testing.T, primary, replica *testserver.Node) {
	do(t, replica, "cluster", "failover", "takeover")
	testserver.Await(t, "the failover", func() bool {
		return strings.Contains(primary.Info(t.Context(), "replication").Val(), "role:slave")
	})
}

func TestKeysThatMigrateCountOnce(t *testing.T) {
	slow(t)
	cluster := testserver.StartCluster(t, "redis-7.4")
	// Both tags are of the middle shard. One slot moves to a shard that has been
	// read, and the other stays halfway to one that has not.
	const perTag = 400
	moved, moving := "{c}", "{g}"
	for _, tag := range []string{moved, moving} {
		repeat(t, cluster, perTag, func(i int) []any { return []any{"set", fmt.Sprint(tag, i), "value"} })
	}
	from := cluster.Primaries[1]
	migrate := func(tag string, to *testserver.Node, keys int) int {
		slot := keyspace.Slot([]byte(tag))
		do(t, to, "cluster", "setslot", slot, "importing", from.ID(t))
		do(t, from, "cluster", "setslot", slot, "migrating", to.ID(t))
		repeat(t, from, keys, func(i int) []any { return []any{"migrate", "127.0.0.1", to.Port, fmt.Sprint(tag, i), 0, 60_000} })
		return slot
	}
	o, err := tryScan(t, cluster.URL(), Options{}, func(seen int) {
		if seen == 100 {
			migrate(moving, cluster.Primaries[2], perTag/2)
			slot := migrate(moved, cluster.Primaries[0], perTag)
			for _, node := range cluster.Primaries {
				do(t, node, "cluster", "setslot", slot, "node", cluster.Primaries[0].ID(t))
			}
		}
	})
	must(t, err)
	wantKeys(t, o, 2*perTag)

	sources, err := Open(t.Context(), cluster.URL(), Options{})
	must(t, err)
	found := outcome{keys: map[string]priced{}}
	for _, source := range sources {
		for _, name := range []string{moved + "0", moving + "0", moving + "399", "absent"} {
			must(t, source.Lookup(t.Context(), []byte(name), found.visitor(t, source, nil)))
		}
	}
	wantKeys(t, found, 3)
}

func TestSentinelAndReplica(t *testing.T) {
	slow(t)
	const release = "redis-7.2"
	primary := testserver.StartNode(t, release, "")
	addStrings(t, primary, 10)
	_, err := tryScan(t, primary.URL(), Options{Replica: true}, nil)
	wantError(t, err, "no replica online")

	replica := testserver.StartReplica(t, release, primary)
	sentinel := testserver.StartSentinel(t, release, "shop", primary)
	testserver.Await(t, "the Sentinel to find the replica", func() bool {
		return strings.Contains(fmt.Sprint(sentinel.Do(t.Context(), "sentinel", "replicas", "shop").Val()), "flags slave ")
	})
	do(t, sentinel, "acl", "setuser", "default", ">watcher")

	gone := testserver.StartNode(t, release, "")
	gone.Stop()
	for _, url := range []string{primary.URL(), "redis+sentinel://" + gone.Addr() + "," + sentinel.Addr() + "/shop", sentinel.URL()} {
		for onReplica, want := range map[bool]*testserver.Node{false: primary, true: replica} {
			o := scan(t, url, Options{Replica: onReplica, SentinelPassword: "watcher"})
			if wantKeys(t, o, 10); o.origins[0].Label != want.URL() {
				t.Errorf("%s led to %s, want %s", url, o.origins[0].Label, want.URL())
			}
		}
	}
	_, err = tryScan(t, "redis+sentinel://"+sentinel.Addr()+"/sohp", Options{SentinelPassword: "watcher"}, nil)
	wantError(t, err, "it watches shop")

	primary.Stop()
	testserver.Await(t, "the replica to miss its primary", func() bool {
		return strings.Contains(replica.Info(t.Context()).Val(), "master_link_status:down")
	})
	if notes := scan(t, replica.URL(), Options{}).notes(); !strings.Contains(notes, "lost its primary") {
		t.Errorf("got notes %q", notes)
	}
}
