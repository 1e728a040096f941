package report

import (
	"bytes"
	"io"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/rdbcost/rdbcost/analyzer/listing"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

var keyWriters = map[string]func(io.Writer) KeyWriter{"csv": NewKeysCSV, "jsonl": NewKeysJSONL, "parquet": NewKeysParquet}

func rowNamed(name string) *listing.Row {
	return &listing.Row{
		Key: []byte(name), Slot: 12345, Record: &keyspace.Record{RDBBytes: 41, HasExpiry: true, ExpiresAt: 4e12},
		Cost: &costmodel.Cost{Bytes: 112, MemoryUsage: 88, Elements: 1, LargestElement: 9, Encoding: keyspace.Embstr},
	}
}

func addRows(t testing.TB, batch listing.Batch, row *listing.Row, count int) {
	for range count {
		batch.Add(row)
	}
	if err := batch.Flush(); err != nil {
		t.Fatal(err)
	}
}

func TestKeyRowsAllocateNothing(t *testing.T) {
	for format, newWriter := range keyWriters {
		for _, name := range []string{"user:1", "=\"a\",\xff"} {
			batch, row := newWriter(io.Discard).NewBatch("dump.rdb"), rowNamed(name)
			addRows(t, batch, row, 200)
			if n := testing.AllocsPerRun(100, func() { batch.Add(row) }); n > 0 {
				t.Errorf("%s makes %v allocations for %q", format, n, name)
			}
		}
	}
}

func TestParquetClosesRowGroupsAsItGoes(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes a million rows")
	}
	const perBatch, batches = 4096, rowGroupRows/4096 + 1
	var out bytes.Buffer
	writer := NewKeysParquet(&out)
	batch := writer.NewBatch("dump.rdb")
	for range batches {
		addRows(t, batch, rowNamed("k"), perBatch)
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if len(file.RowGroups()) != 2 || file.NumRows() != perBatch*batches {
		t.Errorf("%d rows in %d groups", file.NumRows(), len(file.RowGroups()))
	}
}

func BenchmarkKeyRows(b *testing.B) {
	const perBatch = 4096
	for format, newWriter := range keyWriters {
		b.Run(format, func(b *testing.B) {
			batch, row := newWriter(io.Discard).NewBatch("dump.rdb"), rowNamed("user:10452:event:981273645012")
			for b.Loop() {
				addRows(b, batch, row, perBatch)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*perBatch), "ns/row")
		})
	}
}
