// Package textfile reads the text files that people save: budgets, redis.conf,
// INFO output and reports.
package textfile

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdbcost/rdbcost/internal/bytesize"
)

// Read returns all of r as UTF-8. It refuses more than limit bytes.
func Read(r io.Reader, limit int64) ([]byte, error) {
	raw, err := ReadRaw(r, limit)
	if err != nil {
		return nil, err
	}
	return Decode(raw)
}

// ReadRaw is Read without the decoding, for bytes that a signature covers.
func ReadRaw(r io.Reader, limit int64) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(raw)) > limit {
		return nil, fmt.Errorf("larger than the limit of %s", bytesize.Format(limit))
	}
	return raw, err
}

// Decode turns text that starts with a byte order mark into UTF-8 without one,
// and leaves other bytes as they are.
func Decode(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}
