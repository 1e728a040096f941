package report

import (
	"encoding/json"
	"io"
	"runtime"
	"slices"
	"strconv"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"golang.org/x/sync/errgroup"

	"github.com/rdbcost/rdbcost/analyzer/listing"
	"github.com/rdbcost/rdbcost/keyspace"
)

// parquetSchema gives the columns, in the order in which a batch fills them.
type parquetSchema struct {
	DB             int32  `parquet:"db,delta"`
	Key            string `parquet:"key"`
	Type           string `parquet:"type,dict"`
	Encoding       string `parquet:"encoding,dict"`
	Elements       int64  `parquet:"elements,delta,optional"`
	Bytes          int64  `parquet:"bytes,delta"`
	MemoryUsage    int64  `parquet:"memory_usage,delta"`
	RDBBytes       int64  `parquet:"rdb_bytes,delta,optional"`
	ExpiresAt      int64  `parquet:"expires_at,optional"`
	Idle           int64  `parquet:"idle_seconds,delta,optional"`
	Frequency      int32  `parquet:"frequency,delta,optional"`
	Slot           int32  `parquet:"slot,delta,optional"`
	LargestElement int64  `parquet:"largest_element_bytes,delta,optional"`
	Estimated      bool   `parquet:"estimated"`
	Sampled        bool   `parquet:"sampled"`
	Source         string `parquet:"source,dict"`
}

const (
	parquetColumns = 16
	// A row group is held in memory, compressed, until it reaches one of these.
	rowGroupRows, rowGroupBytes = 1 << 20, 8 << 20
)

// NewKeysParquet returns a writer of Parquet, compressed with zstd. The file's
// metadata says how each source was priced, and whether the listing is partial.
func NewKeysParquet(w io.Writer) KeyWriter {
	// These options are valid, which is all that could fail.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(parquet.DefaultPageBufferSize),
		zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), parquetColumns)), zstd.WithZeroFrames(true))
	return &keysParquet{file: parquet.NewGenericWriter[parquetSchema](w, parquet.Compression(pageCodec{&parquet.Zstd, encoder}))}
}

// pageCodec is zstd with a window of one page. The library's own takes 8 MiB for each core.
type pageCodec struct {
	compress.Codec
	encoder *zstd.Encoder
}

func (c pageCodec) Encode(dst, page []byte) ([]byte, error) {
	return c.encoder.EncodeAll(page, dst[:0]), nil
}

type keysParquet struct {
	file    *parquet.GenericWriter[parquetSchema]
	sources []listing.Source
	// These count the open row group's rows, and the bytes of those before it.
	rows, written int64
}

func (w *keysParquet) NewBatch(source string) listing.Batch {
	return &parquetBatch{writer: w, source: parquet.ByteArrayValue(keyspace.AppendEscaped(nil, []byte(source)))}
}

func (w *keysParquet) End(source listing.Source) error {
	w.sources = append(w.sources, source)
	return nil
}

func (w *keysParquet) Close() error {
	sources, err := json.Marshal(w.sources)
	if err != nil {
		return err
	}
	partial := slices.ContainsFunc(w.sources, func(s listing.Source) bool { return s.Damage != "" })
	w.file.SetKeyValueMetadata("rdbcost.partial", strconv.FormatBool(partial))
	w.file.SetKeyValueMetadata("rdbcost.sources", string(sources))
	return w.file.Close()
}

// write encodes and compresses the columns side by side.
func (w *keysParquet) write(columns *[parquetColumns][]parquet.Value) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, column := range w.file.ColumnWriters() {
		group.Go(func() error {
			_, err := column.WriteRowValues(columns[i])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if w.rows += int64(len(columns[0])); w.rows < rowGroupRows && w.file.Size()-w.written < rowGroupBytes {
		return nil
	}
	err := w.file.Flush()
	w.rows, w.written = 0, w.file.Size()
	return err
}

type parquetBatch struct {
	writer  *keysParquet
	source  parquet.Value
	columns [parquetColumns][]parquet.Value
	// texts holds the bytes that the values point to.
	texts []byte
}

func (b *parquetBatch) Add(row *listing.Row) {
	r, cost := row.Record, row.Cost
	values := [parquetColumns]parquet.Value{
		parquet.Int32Value(int32(r.DB)),
		b.text(row.Key),
		b.text([]byte(r.TypeName())),
		b.text([]byte(cost.Encoding.String())),
		orNull(parquet.Int64Value(cost.Elements), row.KnowsElements()),
		parquet.Int64Value(cost.Bytes),
		parquet.Int64Value(cost.MemoryUsage),
		orNull(parquet.Int64Value(r.RDBBytes), r.RDBBytes > 0),
		orNull(parquet.Int64Value(r.ExpiresAt), r.HasExpiry),
		orNull(parquet.Int64Value(r.Idle), r.HasIdle),
		orNull(parquet.Int32Value(int32(r.Freq)), r.HasFreq),
		orNull(parquet.Int32Value(int32(row.Slot)), row.Slot >= 0),
		orNull(parquet.Int64Value(cost.LargestElement), row.KnowsLargest()),
		parquet.BooleanValue(row.Estimated),
		parquet.BooleanValue(row.Sampled),
		b.source,
	}
	for i := range values {
		b.columns[i] = append(b.columns[i], values[i])
	}
}

func (b *parquetBatch) text(name []byte) parquet.Value {
	start := len(b.texts)
	b.texts = keyspace.AppendEscaped(b.texts, name)
	return parquet.ByteArrayValue(b.texts[start:])
}

func orNull(value parquet.Value, known bool) parquet.Value {
	if !known {
		return parquet.NullValue()
	}
	const defined = 1
	return value.Level(0, defined, 0)
}

func (b *parquetBatch) Flush() error {
	if len(b.columns[0]) == 0 {
		return nil
	}
	err := b.writer.write(&b.columns)
	for i := range b.columns {
		b.columns[i] = b.columns[i][:0]
	}
	b.texts = b.texts[:0]
	return err
}
