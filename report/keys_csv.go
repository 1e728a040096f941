package report

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rdbcost/rdbcost/analyzer/listing"
	"github.com/rdbcost/rdbcost/keyspace"
)

// NewKeysCSV returns a writer of CSV with a header.
func NewKeysCSV(w io.Writer) KeyWriter { return &lineWriter{lineFormat: keysCSV{}, out: w} }

type keysCSV struct{}

func (keysCSV) header() string {
	return "db,key,type,encoding,elements,bytes,memory_usage,rdb_bytes,expires_at,idle_seconds,frequency,slot," +
		"largest_element_bytes,estimated,sampled,source\n"
}

func (keysCSV) ending(source string) []byte {
	return append(appendCSVName([]byte{','}, []byte(source)), '\n')
}

func (keysCSV) appendRow(dst []byte, row *listing.Row) []byte {
	r, cost := row.Record, row.Cost
	dst = append(strconv.AppendInt(dst, int64(r.DB), 10), ',')
	dst = append(appendCSVName(dst, row.Key), ',')
	if r.Type == keyspace.Module {
		dst = appendCSVName(dst, []byte(r.Module))
	} else {
		dst = append(dst, r.Type.String()...)
	}
	dst = append(append(dst, ','), cost.Encoding.String()...)
	dst = appendCSVInt(dst, cost.Elements, row.KnowsElements())
	dst = appendCSVInt(dst, cost.Bytes, true)
	dst = appendCSVInt(dst, cost.MemoryUsage, true)
	dst = appendCSVInt(dst, r.RDBBytes, r.RDBBytes > 0)
	dst = appendCSVInt(dst, r.ExpiresAt, r.HasExpiry)
	dst = appendCSVInt(dst, r.Idle, r.HasIdle)
	dst = appendCSVInt(dst, int64(r.Freq), r.HasFreq)
	dst = appendCSVInt(dst, int64(row.Slot), row.Slot >= 0)
	dst = appendCSVInt(dst, cost.LargestElement, row.KnowsLargest())
	dst = strconv.AppendBool(append(dst, ','), row.Estimated)
	return strconv.AppendBool(append(dst, ','), row.Sampled)
}

func (f keysCSV) appendPartial(dst []byte, _ string) []byte {
	const before, ending = ",,", ","
	blanks := strings.Count(f.header(), ",") - len(before) - len(ending)
	return append(dst, before+partialType+strings.Repeat(",", blanks)...)
}

func appendCSVInt(dst []byte, n int64, known bool) []byte {
	if dst = append(dst, ','); !known {
		return dst
	}
	return strconv.AppendInt(dst, n, 10)
}

// appendCSVName escapes a name, and also a first byte that would make a
// spreadsheet run it as a formula.
func appendCSVName(dst, name []byte) []byte {
	if len(name) == 0 {
		return append(dst, `""`...)
	}
	start := len(dst)
	if c := name[0]; c == '=' || c == '+' || c == '-' || c == '@' {
		dst, name = keyspace.AppendEscapedByte(dst, c), name[1:]
	}
	if isPlain(name) {
		return append(dst, name...)
	}
	if dst = keyspace.AppendEscaped(dst, name); !bytes.ContainsAny(name, `", `) {
		return dst
	}
	dst = prefixEach(dst, start, '"', func(c byte) bool { return c == '"' })
	return append(slices.Insert(dst, start, '"'), '"')
}
