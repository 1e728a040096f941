// Package keyspace holds the words that every other package shares: a key's
// name, type, encoding, expiry and shape, and the sources that keys come from.
// It knows no file format and no memory size.
package keyspace

// Record is one key. A source reuses the record and the bytes that it points
// to, so both are valid only during the call that receives them.
type Record struct {
	DB       int
	Name     []byte
	Type     Type
	Encoding Encoding // as the source holds it; Raw for every string of a dump

	HasExpiry bool
	HasIdle   bool
	HasFreq   bool
	Freq      uint8 // logarithmic LFU counter
	ExpiresAt int64 // Unix milliseconds
	Idle      int64 // seconds since the last access

	// String is the value of a string key.
	String Text
	// Module is the nine-character type name of a module value.
	Module string

	// RDBBytes is the key's size in the dump, or 0 on a live server. For
	// anything but a string it is final only once Value.Walk has returned.
	RDBBytes int64
	// Reported is what a live server's MEMORY USAGE printed, or 0.
	Reported int64

	// Value reads the contents on demand. It is nil where a live server could
	// only measure the key: Reported then stands in for the shape.
	Value Value
}

// ExpiredAt reports whether the key's time is up at the given Unix millisecond.
func (r *Record) ExpiredAt(now int64) bool {
	return r.HasExpiry && r.ExpiresAt < now
}

// TypeName is the word that TYPE prints for the key.
func (r *Record) TypeName() string {
	if r.Type == Module {
		return r.Module
	}
	return r.Type.String()
}

// Value is the unread part of a key. Whatever nobody asks for is skipped.
type Value interface {
	// Walk hands the shape of anything but a string to sink, at most once.
	Walk(sink Sink) error
	// Head returns the first bytes of a string, at most limit of them, and
	// may be called again. It returns nil where the bytes are not to be had.
	Head(limit int) ([]byte, error)
}

// MaxHead is the largest limit that Value.Head honours.
const MaxHead = 64 << 10
