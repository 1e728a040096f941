package costmodel_test

import (
	"fmt"
	"log"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

func Example() {
	session := &keyspace.Record{
		Name: []byte("session:8f14e45f"), Type: keyspace.String, String: keyspace.Text{Len: 20}, HasExpiry: true,
	}
	for _, target := range []string{"redis-7.2", "valkey-9.1"} {
		server, err := costmodel.Resolve(keyspace.Origin{}, costmodel.Options{Target: target})
		if err != nil {
			log.Fatal(err)
		}
		cost, err := server.NewMeter().Price(session)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s, %d bytes, MEMORY USAGE %d\n", target, cost.Encoding, cost.Bytes, cost.MemoryUsage)
	}
	// Output:
	// redis-7.2: embstr, 112 bytes, MEMORY USAGE 88
	// valkey-9.1: embstr, 64 bytes, MEMORY USAGE 64
}
