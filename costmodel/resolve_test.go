package costmodel_test

import (
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

func TestResolveChoosesAProfile(t *testing.T) {
	redis := func(version string) keyspace.Origin {
		return keyspace.Origin{Product: keyspace.Redis, Version: version}
	}
	tests := []struct {
		origin  keyspace.Origin
		options costmodel.Options
		want    string
		level   costmodel.Confidence
	}{
		{redis("7.2.4"), costmodel.Options{}, "redis-7.2, jemalloc, as stored", costmodel.Checked},
		{redis("8.2.1"), costmodel.Options{}, "redis-8.2, jemalloc, as stored", costmodel.Unchecked},
		{redis("8.12.0"), costmodel.Options{}, "redis-8.10, jemalloc, as stored", costmodel.Approximate},
		{redis("4.0.14"), costmodel.Options{}, "redis-5.0, jemalloc, as stored", costmodel.Approximate},
		{keyspace.Origin{Product: keyspace.Redis, Version: "7.2.4", Bits: 32}, costmodel.Options{}, "redis-7.2, jemalloc, as stored", costmodel.Approximate},
		{keyspace.Origin{Product: keyspace.KeyDB, Version: "6.3.4"}, costmodel.Options{}, "redis-6.2, jemalloc, as stored", costmodel.Approximate},
		{keyspace.Origin{Version: "255.255.255", Magic: "REDIS0012"}, costmodel.Options{}, "redis-7.4, jemalloc, as stored", costmodel.Approximate},
		{keyspace.Origin{Product: keyspace.Valkey, Version: "9.1.0", Magic: "REDIS0011", Cluster: true}, costmodel.Options{}, "valkey-9.1, jemalloc, as stored, cluster mode", costmodel.Checked},
		{redis("7.2.4"), costmodel.Options{Target: "Valkey"}, "valkey-9.1, jemalloc, as loaded", costmodel.Checked},
		{redis("7.2.4"), costmodel.Options{Target: "redis-8.8.1"}, "redis-8.8, jemalloc, as loaded", costmodel.Checked},
		{redis("7.2.4"), costmodel.Options{Allocator: "libc"}, "redis-7.2, libc, as stored", costmodel.Unchecked},
		{
			redis("7.2.4"), costmodel.Options{Settings: map[string]string{"Hash-Max-Ziplist-Value": "1KB", "zset-max-listpack-value": "64", "cluster-enabled": "YES"}},
			"redis-7.2, jemalloc, as loaded, cluster mode, hash-max-listpack-value 1024", costmodel.Checked,
		},
	}
	for _, test := range tests {
		server := must(costmodel.Resolve(test.origin, test.options))
		if level, _ := server.Confidence(); server.Spec().String() != test.want || level != test.level {
			t.Errorf("%+v with %+v is %q, %s; want %q, %s", test.origin, test.options, server.Spec(), level, test.want, test.level)
		}
		if rebuilt := must(costmodel.New(server.Spec())).Spec(); !rebuilt.Equal(server.Spec()) {
			t.Errorf("%q is rebuilt as %q", server.Spec(), rebuilt)
		}
	}
}

func TestResolveNamesWhatIsWrong(t *testing.T) {
	setting := func(pair ...string) costmodel.Options { return costmodel.Options{Settings: settingsOf(pair)} }
	for want, options := range map[string]costmodel.Options{
		`unknown target "memcached"`:          {Target: "memcached"},
		`unknown allocator "tcmalloc"`:        {Allocator: "tcmalloc"},
		"setting appendonly: it is not one":   setting("appendonly", "yes"),
		"setting hash-max-listpack-entries: ": setting("hash-max-listpack-entries", "many"),
		"-1 is below the least value, 0":      setting("list-compress-depth", "-1"),
		`"lru" is not one of noeviction`:      setting("maxmemory-policy", "lru"),
	} {
		if _, err := costmodel.Resolve(keyspace.Origin{}, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: error %v, want %q", options, err, want)
		}
	}
}

func TestCanLoad(t *testing.T) {
	for release, want := range map[string][3]bool{
		"redis-7.0": {false, false, false}, "redis-7.4": {true, true, false}, "valkey-8.0": {true, false, false}, "valkey-9.0": {true, false, true},
	} {
		s := target(release)
		if got := [3]bool{s.CanLoad("REDIS0011"), s.CanLoad("REDIS0012"), s.CanLoad("VALKEY080")}; got != want {
			t.Errorf("%s loads %v, want %v", release, got, want)
		}
	}
}
