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

func ExampleMeter_Explain() {
	server, err := costmodel.Resolve(keyspace.Origin{Product: keyspace.Redis, Version: "7.2.4"}, costmodel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	explanation, err := server.NewMeter().Explain(&keyspace.Record{Name: []byte("page:/about"), String: keyspace.Text{Len: 1100}})
	if err != nil {
		log.Fatal(err)
	}
	for _, a := range explanation.Allocations {
		fmt.Printf("%s: asks for %d, gets %d\n", a.Label, a.Requested, a.Rounded)
	}
	fmt.Println(explanation.EncodingReason)
	// Output:
	// dictEntry: asks for 24, gets 24
	// name: asks for 13, gets 16
	// redisObject: asks for 16, gets 16
	// value: asks for 1106, gets 1280
	// the value is 1100 bytes; up to 44 share the object's allocation
}

func ExampleServer_Tables() {
	server, err := costmodel.Resolve(keyspace.Origin{}, costmodel.Options{Target: "redis-7.2"})
	if err != nil {
		log.Fatal(err)
	}
	// Each table has a pointer for every bucket, and a power of two of buckets.
	fmt.Println(server.Tables(costmodel.Population{Keys: 1_000_000, Expires: 200_000}))
	// Output: 10485760
}
