// Package costmodel turns the shape of a key into the bytes that a Redis or
// Valkey server holds for it, allocation by allocation. It does no I/O.
//
// [Resolve] chooses a [Server]: a release, an allocator and its settings. A
// [Meter] of that server prices one record after another without allocating,
// and answers what-ifs about the one it priced last, such as [Meter.AsCompact].
// [Meter.Explain] itemises a price, and [Server.Tables] adds what belongs to no
// one key.
//
// A server prices data either as stored, with the encodings that the source
// records, or as loaded, with every conversion that loading would make. Where a
// real server is random, in skiplist levels and hash chains, the model takes
// the expected value. [Server.Confidence] says what a profile was checked
// against, and docs/cost-model.md has the measured errors.
//
// A new release is a function in releases.go that changes the one before it.
package costmodel
