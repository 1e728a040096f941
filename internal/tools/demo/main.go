// Command demo has Redis 7.2 write the demo dumps. Run it with
// `go generate ./internal/tools/demo`; faketime sets the server's clock back
// for yesterday's.
package main

//go:generate go run . ../../../testdata/demo.rdb
//go:generate faketime -f -1d go run . -yesterday ../../../testdata/demo-yesterday.rdb

import (
	"flag"
	"log"

	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/internal/workload"
)

func main() {
	log.SetFlags(0)
	yesterday := flag.Bool("yesterday", false, "write the shop as it was a day before")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: demo [-yesterday] OUT.rdb")
	}
	shop := workload.Workload(workload.Shop)
	if *yesterday {
		shop = workload.ShopYesterday
	}
	server, err := testserver.Program("redis-7.2", "server")
	if err != nil {
		log.Fatalf("%v: .ci/install installs it", err)
	}
	if err := shop.Save(server, flag.Arg(0), 1, 1, workload.ShopConfig...); err != nil {
		log.Fatal(err)
	}
}
