package rdbparse_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// TestCorpus reads the dumps in $RDBCOST_CORPUS, if that names a folder. Its
// expected.tsv has a header, then each file's name, magic, keys and keys with an expiry.
func TestCorpus(t *testing.T) {
	folder := os.Getenv("RDBCOST_CORPUS")
	if folder == "" {
		t.Skip("RDBCOST_CORPUS is not set")
	}
	table, err := os.Open(filepath.Join(folder, "expected.tsv"))
	check(t, err)
	defer table.Close()
	tsv := csv.NewReader(table)
	tsv.Comma = '\t'
	rows, err := tsv.ReadAll()
	check(t, err)
	for _, row := range rows[1:] {
		t.Run(row[0], func(t *testing.T) {
			dump := mustRead(t, readFile(t, filepath.Join(folder, row[0])))
			expiring := 0
			for _, key := range dump.keys {
				if key.HasExpiry {
					expiring++
				}
			}
			equal(t, fmt.Sprint([]any{dump.origin.Magic, len(dump.keys), expiring}), fmt.Sprint(row[1:]))
		})
	}
}
