package rdbparse_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

// List the keys of one database.
func Example() {
	file, err := os.Open("testdata/redis-7.2.rdb")
	if err != nil {
		log.Fatal(err)
	}
	reader, err := rdbparse.NewReader(file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("written by", reader.Origin().Product, reader.Origin().Version)
	for {
		key, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break // the checksum is right
		} else if err != nil {
			log.Fatal(err)
		}
		if key.DB == 3 {
			fmt.Printf("%s is a %s of %d bytes\n", key.Name, key.Type, key.String.Len)
		}
	}
	reader.Close()
	file.Close()
	// Output:
	// written by redis 7.2.11
	// text is a string of 9 bytes
}

// Count the hashes on two cores. Each visitor has a count of its own, so none needs a lock.
func ExampleReader_Read() {
	file, err := os.Open("testdata/valkey-9.1.rdb")
	if err != nil {
		log.Fatal(err)
	}
	reader, err := rdbparse.NewReader(file)
	if err != nil {
		log.Fatal(err)
	}
	var hashes [2]int
	var visitors []keyspace.Visitor
	for i := range hashes {
		visitors = append(visitors, keyspace.VisitorFunc(func(key *keyspace.Record) error {
			if key.Type == keyspace.Hash {
				hashes[i]++
			}
			return nil
		}))
	}
	if err := reader.Read(context.Background(), visitors); err != nil {
		log.Fatal(err)
	}
	reader.Close()
	file.Close()
	fmt.Println(hashes[0]+hashes[1], "hashes")
	// Output: 4 hashes
}
