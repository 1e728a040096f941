// Package rdbparse reads the RDB dumps of Redis and Valkey as a stream of
// [keyspace.Record]s, in bounded memory and with no allocation for each key.
//
// It reads RDB 1 to 14 and VALKEY080, and later versions as far as their types
// and opcodes are known.
//
// A [Reader] takes any [io.Reader], plain or compressed. [Reader.Next] returns
// one key at a time, and [Reader.Read] hands keys to several visitors in
// parallel. No value is built: a record's Value gives the sizes of its elements
// to a [keyspace.Sink], and what nobody asks for is skipped. A record and the
// bytes that it points to are valid only until the next key.
//
// The checksum comes last, so the keys can be trusted only once Next has
// returned [io.EOF] or Read has returned nil. Damage is a [*FormatError],
// input of another kind is [ErrNotDump], and an error of the underlying reader
// comes back as it is. A dump from an untrusted source is safe to read: no
// declared size reserves memory, and docs/input.md lists the limits.
//
// A [PayloadDecoder] reads the replies of the DUMP command in the same way.
package rdbparse
