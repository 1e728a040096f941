package report

import (
	"io"

	"github.com/rdbcost/rdbcost/analyzer/listing"
)

// KeyWriter writes one row a key, as the rows arrive.
type KeyWriter interface {
	listing.Output
	// Close ends a listing that has succeeded.
	Close() error
}

// partialType stands in the type column of the row that ends a damaged source.
const partialType = "[partial]"

// lineFormat is a way to write a row as one line of text.
type lineFormat interface {
	header() string
	// ending returns what ends each of a source's rows.
	ending(source string) []byte
	appendRow(dst []byte, row *listing.Row) []byte
	// appendPartial starts the row that says that a source's other keys are missing.
	appendPartial(dst []byte, damage string) []byte
}

// lineWriter holds its header back until there is a row or an end, so that a
// source that cannot be opened leaves no output.
type lineWriter struct {
	lineFormat
	out     io.Writer
	started bool
}

func (w *lineWriter) write(lines []byte) error {
	if !w.started {
		lines, w.started = append([]byte(w.header()), lines...), true
	}
	if len(lines) == 0 {
		return nil
	}
	_, err := w.out.Write(lines)
	return err
}

func (w *lineWriter) NewBatch(source string) listing.Batch {
	return &lineBatch{writer: w, ending: w.ending(source)}
}

func (w *lineWriter) End(source listing.Source) error {
	if source.Damage == "" {
		return nil
	}
	return w.write(append(w.appendPartial(nil, source.Damage), w.ending(source.Label)...))
}

func (w *lineWriter) Close() error { return w.write(nil) }

type lineBatch struct {
	writer        *lineWriter
	ending, lines []byte
	_             [64]byte // keeps another core's batch off this cache line
}

func (b *lineBatch) Add(row *listing.Row) {
	b.lines = append(b.writer.appendRow(b.lines, row), b.ending...)
}

func (b *lineBatch) Flush() error {
	lines := b.lines
	b.lines = b.lines[:0]
	return b.writer.write(lines)
}

// plainBytes are those that no format escapes or quotes.
var plainBytes = func() (plain [256]bool) {
	for c := '!'; c <= '~'; c++ {
		plain[c] = c != '\\' && c != '"' && c != ','
	}
	return plain
}()

func isPlain(name []byte) bool {
	for _, c := range name {
		if !plainBytes[c] {
			return false
		}
	}
	return true
}

// prefixEach puts prefix before each byte of text[from:] that needs one, in place.
func prefixEach(text []byte, from int, prefix byte, needsOne func(c byte) bool) []byte {
	end := len(text)
	for _, c := range text[from:end] {
		if needsOne(c) {
			text = append(text, 0)
		}
	}
	for to := len(text); to > end; {
		to, end = to-1, end-1
		if text[to] = text[end]; needsOne(text[to]) {
			to--
			text[to] = prefix
		}
	}
	return text
}
