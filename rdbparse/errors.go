package rdbparse

import (
	"errors"
	"fmt"
	"io"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Causes that errors.Is finds.
var (
	// ErrNotDump is input of some other kind. It is never part of a FormatError.
	ErrNotDump = errors.New("not an RDB dump")
	// ErrTruncated is a dump that ends early.
	ErrTruncated = errors.New("the dump ends early: it was cut short or is still being written, " +
		"so wait for the save or the copy to finish and try again")
	// ErrChecksum is a dump with changed bytes.
	ErrChecksum = errors.New("wrong checksum")
	// ErrDragonfly is a snapshot that starts like a dump, but that only Dragonfly reads.
	ErrDragonfly = errors.New("this is Dragonfly's own snapshot format (.dfs): ask Dragonfly for a dump with SAVE RDB")
)

// FormatError is damage in a dump. Every whole key before it has been read.
type FormatError struct {
	// Offset counts from the start of the dump, after any decompression.
	Offset int64
	DB     int
	// Key is the damaged key's name as keyspace.Escape writes it, cut to 200 bytes.
	Key string
	// Type is the damaged key's type, or empty if the damage is not in a value.
	Type string
	Err  error
}

func (e *FormatError) Error() string {
	if e.Type == "" {
		return fmt.Sprintf("at byte %d: %v", e.Offset, e.Err)
	}
	return fmt.Sprintf(`at byte %d, in %s "%s" of database %d: %v`, e.Offset, e.Type, e.Key, e.DB, e.Err)
}

// Unwrap returns the cause.
func (e *FormatError) Unwrap() error { return e.Err }

// inputError is a failure to get bytes, as opposed to a fault in them.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// failure explains the cursor's error, which arose in record unless that is nil.
func (c *cursor) failure(record *keyspace.Record) error {
	if input, ok := errors.AsType[inputError](c.err); ok {
		return input.error
	}
	err := &FormatError{Offset: c.errAt, Err: c.err}
	if errors.Is(c.err, io.ErrUnexpectedEOF) {
		err.Err = ErrTruncated
	}
	if record != nil {
		const mostShown = 200
		err.DB, err.Type = record.DB, record.TypeName()
		if err.Key = keyspace.Escape(record.Name[:min(len(record.Name), mostShown)]); len(record.Name) > mostShown {
			err.Key += "..."
		}
	}
	return err
}
