package report

import (
	"io"
	"strconv"

	"github.com/rdbcost/rdbcost/analyzer/listing"
	"github.com/rdbcost/rdbcost/keyspace"
)

// NewKeysJSONL returns a writer of JSON Lines.
func NewKeysJSONL(w io.Writer) KeyWriter { return &lineWriter{lineFormat: keysJSONL{}, out: w} }

type keysJSONL struct{}

func (keysJSONL) header() string { return "" }

func (keysJSONL) ending(source string) []byte {
	return append(appendJSONName([]byte(`,"source":`), []byte(source)), "}\n"...)
}

func (keysJSONL) appendRow(dst []byte, row *listing.Row) []byte {
	r, cost := row.Record, row.Cost
	dst = strconv.AppendInt(append(dst, `{"db":`...), int64(r.DB), 10)
	dst = appendJSONName(append(dst, `,"key":`...), row.Key)
	dst = appendJSONName(append(dst, `,"type":`...), []byte(r.TypeName()))
	dst = append(append(dst, `,"encoding":"`...), cost.Encoding.String()...)
	dst = appendJSONInt(append(dst, `","elements":`...), cost.Elements, row.KnowsElements())
	dst = appendJSONInt(append(dst, `,"bytes":`...), cost.Bytes, true)
	dst = appendJSONInt(append(dst, `,"memory_usage":`...), cost.MemoryUsage, true)
	dst = appendJSONInt(append(dst, `,"rdb_bytes":`...), r.RDBBytes, r.RDBBytes > 0)
	dst = appendJSONInt(append(dst, `,"expires_at":`...), r.ExpiresAt, r.HasExpiry)
	dst = appendJSONInt(append(dst, `,"idle_seconds":`...), r.Idle, r.HasIdle)
	dst = appendJSONInt(append(dst, `,"frequency":`...), int64(r.Freq), r.HasFreq)
	dst = appendJSONInt(append(dst, `,"slot":`...), int64(row.Slot), row.Slot >= 0)
	dst = appendJSONInt(append(dst, `,"largest_element_bytes":`...), cost.LargestElement, row.KnowsLargest())
	dst = strconv.AppendBool(append(dst, `,"estimated":`...), row.Estimated)
	return strconv.AppendBool(append(dst, `,"sampled":`...), row.Sampled)
}

func (keysJSONL) appendPartial(dst []byte, damage string) []byte {
	dst = append(dst, `{"type":"`+partialType+`","partial":true,"damage":"`...)
	return closeJSONString(append(dst, Printable(damage)...), len(dst))
}

func appendJSONInt(dst []byte, n int64, known bool) []byte {
	if !known {
		return append(dst, "null"...)
	}
	return strconv.AppendInt(dst, n, 10)
}

func appendJSONName(dst, name []byte) []byte {
	if dst = append(dst, '"'); isPlain(name) {
		return append(append(dst, name...), '"')
	}
	return closeJSONString(keyspace.AppendEscaped(dst, name), len(dst))
}

// closeJSONString quotes text[from:], which is UTF-8 with no control character.
func closeJSONString(text []byte, from int) []byte {
	return append(prefixEach(text, from, '\\', func(c byte) bool { return c == '"' || c == '\\' }), '"')
}
