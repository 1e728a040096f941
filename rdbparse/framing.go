package rdbparse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/keyspace"
)

// A dump, with what a diskless transfer puts around it:
//
//	[$EOF:<mark>\r\n] <magic> { opcode or key } 0xFF <CRC-64> [mark]
//
// The magic is REDIS and four digits, or VALKEY and three. redis-cli --rdb -
// drops the first line and keeps the last mark.
const (
	magicBytes     = 9
	markBytes      = 40
	disklessPrefix = "$EOF:"
	disklessBytes  = len(disklessPrefix) + markBytes + len("\r\n")
)

func (r *Reader) header() error {
	d := &r.parser
	if line := d.peek(disklessBytes); len(line) == disklessBytes && bytes.HasPrefix(line, []byte(disklessPrefix)) {
		r.endMark = bytes.Clone(line[len(disklessPrefix):][:markBytes])
		d.skip(int64(disklessBytes))
		d.drop()
	}
	d.base, d.sum = 0, &r.sum
	start := d.peek(sniffBytes)
	magic := string(start[:min(len(start), magicBytes)])
	product, version := parseMagic(magic)
	if version == 0 {
		if len(start) < sniffBytes && !errors.Is(d.srcErr, io.EOF) || isCutMagic(magic) {
			d.need(sniffBytes)
			return r.stopped()
		}
		return notADump(start)
	}
	if product == keyspace.Valkey {
		r.origin.Product = product
	}
	r.origin.Magic = magic
	d.grammar = newGrammar(product == keyspace.Valkey, version)
	d.skip(magicBytes)
	return nil
}

// parseMagic returns version 0 for anything else.
func parseMagic(magic string) (keyspace.Product, int) {
	for name, product := range map[string]keyspace.Product{"REDIS": keyspace.Redis, "VALKEY": keyspace.Valkey} {
		if len(magic) == magicBytes && magic[:len(name)] == name {
			version, _ := strconv.ParseUint(magic[len(name):], 10, 16)
			return product, int(version)
		}
	}
	return "", 0
}

func isCutMagic(start string) bool {
	if start == "" || len(start) >= magicBytes {
		return false
	}
	_, asRedis := parseMagic(start + "REDIS0001"[len(start):])
	_, asValkey := parseMagic(start + "VALKEY001"[len(start):])
	return asRedis+asValkey > 0
}

// trailer checks what follows the end opcode, once all before it is in r.sum.
func (r *Reader) trailer() error {
	d := &r.parser
	d.err, d.sum = nil, nil
	var stored uint64
	at := d.offset()
	if d.grammar.valkey || d.grammar.version >= firstChecksumVersion {
		stored = d.uint64()
	}
	// A server with rdbchecksum off writes zero.
	if computed := r.sum.Value(); stored != 0 && stored != computed {
		d.failAt(at, fmt.Errorf("%w: the dump says %016x and its bytes give %016x, so some of them have changed; "+
			"copy or save it again", ErrChecksum, stored, computed))
	}
	if d.err == nil {
		r.afterChecksum()
	}
	if d.err != nil {
		return d.failure(nil)
	}
	if stored != 0 {
		r.origin.Checksum = fmt.Sprintf("%016x", stored)
	}
	return nil
}

func (r *Reader) afterChecksum() {
	d := &r.parser
	at, rest := d.offset(), d.peek(markBytes+1)
	switch {
	case len(rest) <= markBytes && !errors.Is(d.srcErr, io.EOF), r.endMark != nil && len(rest) < markBytes:
		d.need(markBytes + 1)
		return
	case r.endMark != nil && bytes.Equal(rest, r.endMark), r.endMark == nil && (len(rest) == 0 || isMark(rest)):
		return
	}
	advice := "a dump ends at its checksum, so this one is damaged or joined to another file"
	if r.isAOF || startsWithCommand(rest) {
		advice = "this is an append-only file, and the commands in them have changed the keys; " + getADump
	}
	size, _ := io.Copy(io.Discard, &d.cursor) // ends with an error, which the one below replaces
	if _, isInput := errors.AsType[inputError](d.err); !isInput {
		d.err, d.errAt = fmt.Errorf("%s more follow the snapshot: %s", bytesize.Format(size), advice), at
	}
}

func isMark(text []byte) bool {
	return len(text) == markBytes && len(bytes.Trim(text, "0123456789abcdef")) == 0
}

func startsWithCommand(text []byte) bool {
	return regexp.MustCompile(`^(#TS:\d|\*\d+\r\n\$\d)`).Match(text)
}
