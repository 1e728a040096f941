package testserver

import (
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdbcost/rdbcost/keyspace"
)

const clusterShards = 3

// Cluster is three shards that share the slots evenly, with a client that
// routes each command to its shard.
type Cluster struct {
	*redis.ClusterClient
	Primaries []*Node
	// Replicas[i] follows Primaries[i], once AddReplicas has run.
	Replicas []*Node

	release string
	args    []string
}

// StartCluster runs a cluster until the test ends, each node with the extra arguments.
func StartCluster(t testing.TB, release string, args ...string) *Cluster {
	t.Helper()
	c := &Cluster{release: release, args: append([]string{"--cluster-enabled", "yes", "--repl-diskless-sync-delay", "0"}, args...)}
	for shard := range clusterShards {
		node := StartNode(t, release, "", c.args...)
		first, end := shard*keyspace.NumSlots/clusterShards, (shard+1)*keyspace.NumSlots/clusterShards
		must(t, node.ClusterAddSlotsRange(t.Context(), first, end-1).Err())
		must(t, node.Do(t.Context(), "cluster", "set-config-epoch", shard+1).Err())
		c.introduce(t, node)
		c.Primaries = append(c.Primaries, node)
	}
	c.awaitAgreement(t)
	c.ClusterClient = redis.NewClusterClient(&redis.ClusterOptions{
		Addrs: []string{c.Primaries[0].Addr()}, Protocol: 2, DisableIdentity: true, ReadTimeout: -1,
	})
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// URL is one node's address as a command-line source.
func (c *Cluster) URL() string { return c.Primaries[0].URL() }

// AddReplicas gives each shard a replica and waits until it holds the data.
func (c *Cluster) AddReplicas(t testing.TB) {
	t.Helper()
	for _, primary := range c.Primaries {
		replica := StartNode(t, c.release, "", c.args...)
		c.introduce(t, replica)
		Await(t, "the replica to meet its primary", func() bool {
			return replica.ClusterReplicate(t.Context(), primary.ID(t)).Err() == nil
		})
		c.Replicas = append(c.Replicas, replica)
	}
	for i, replica := range c.Replicas {
		replica.AwaitSync(t, c.Primaries[i])
	}
	c.awaitAgreement(t)
}

// ID is the node's name in its cluster.
func (n *Node) ID(t testing.TB) string {
	t.Helper()
	id, err := n.Do(t.Context(), "cluster", "myid").Text()
	must(t, err)
	return id
}

func (c *Cluster) nodes() []*Node { return slices.Concat(c.Primaries, c.Replicas) }

// introduce has a node meet each other one, which is quicker than gossip.
func (c *Cluster) introduce(t testing.TB, newcomer *Node) {
	t.Helper()
	for _, node := range c.nodes() {
		must(t, newcomer.Do(t.Context(), "cluster", "meet", "127.0.0.1", node.Port).Err())
	}
}

func (c *Cluster) awaitAgreement(t testing.TB) {
	t.Helper()
	for _, node := range c.nodes() {
		Await(t, "the cluster to form", func() bool {
			return node.reports("cluster_state:ok", "cluster", "info") &&
				!slices.ContainsFunc(c.Primaries[:len(c.Replicas)], func(primary *Node) bool {
					return !node.reports("slave "+primary.ID(t), "cluster", "nodes")
				})
		})
	}
}
