package cmd

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer/sizing"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
)

// Each script writes the key k. text(n, length) is different for each n.
var modelled = map[string]struct{ flags, script string }{
	"strings": {
		"--keys 40k --value-bytes 100 --ttl-share 25%",
		`redis.call('SET', k, text(i, 100)) if i % 4 == 0 then redis.call('EXPIRE', k, 9999) end`,
	},
	"counters": {"--keys 60k --value-bytes 6 --integers", `redis.call('SET', k, 100000 + i)`},
	"small hashes": {
		"--keys 15k --type hash --elements 8 --field-bytes 10 --value-bytes 20 --ttl",
		`for n = 1, 8 do redis.call('HSET', k, text(n, 10), text(n, 20)) end redis.call('EXPIRE', k, 9999)`,
	},
	"large hashes": {
		"--keys 100 --type hash --elements 600 --field-bytes 10 --value-bytes 20",
		`for n = 1, 600 do redis.call('HSET', k, text(n, 10), text(n, 20)) end`,
	},
	"lists":   {"--keys 100 --type list --elements 500 --value-bytes 90", `for n = 1, 500 do redis.call('RPUSH', k, text(n, 90)) end`},
	"intsets": {"--keys 10k --type set --elements 10 --value-bytes 7 --integers", `for n = 1, 10 do redis.call('SADD', k, 1000000 + n) end`},
	"sorted sets": {
		"--keys 5k --type zset --elements 20 --value-bytes 30",
		`for n = 1, 20 do redis.call('ZADD', k, 1800000000 + n, text(n, 30)) end`,
	},
}

func TestModelPredictsWhatAServerLoads(t *testing.T) {
	skipIfShort(t, "it fills and restarts many servers")
	for _, release := range []string{"redis-6.2", "redis-7.2", "redis-8.8", "valkey-9.1"} {
		t.Run(release, func(t *testing.T) {
			writer := testserver.Start(t, release, "")
			empty := checked(testserver.Start(t, release, "").UsedMemory())
			for name, data := range modelled {
				r := jsonOf[sizing.Result](t, 0, "model", strings.Fields("--name-bytes 40 --target "+release+" "+data.flags)...)
				script := `local function text(n, length) return string.rep('x', length - #tostring(n)) .. n end
					for i = 1, tonumber(ARGV[1]) do local k = text(i, 40) ` + data.script + ` end return text(1, 40)`
				checked(writer.FlushAll(t.Context()).Result())
				key := checked(writer.Eval(t.Context(), script, nil, r.Dataset.Keys).Text())
				dump := filepath.Join(t.TempDir(), "dump.rdb")
				checked(0, writer.SaveAs(dump))

				// Whether a table is left half rehashed is luck, which scatters these by 15 kB a load.
				want, loads, growth := r.Targets[0], 1, 0.0
				if want.Key.Encoding == keyspace.Hashtable {
					loads = 6
				}
				for range loads {
					loader := testserver.Start(t, release, dump)
					growth += float64(checked(loader.UsedMemory())-empty) / float64(loads)
					if encoding := loader.ObjectEncoding(t.Context(), key).Val(); encoding != want.Key.Encoding.String() {
						t.Errorf("%s: the model gives %s, and the server %s", name, want.Key.Encoding, encoding)
					}
					loader.Stop()
				}
				const noise = 32 << 10
				if math.Abs(float64(want.Bytes)-growth) > 0.002*growth+noise {
					t.Errorf("%s: the model gives %d bytes, and the server grew by %.0f", name, want.Bytes, growth)
				}
			}
		})
	}
}
