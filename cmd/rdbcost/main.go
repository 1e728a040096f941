// Command rdbcost shows where the memory of a Redis or Valkey server goes.
package main

import (
	"os"

	"github.com/rdbcost/rdbcost/cmd"
)

func main() { os.Exit(cmd.Main()) }
