package rdbparse

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/rdbcost/rdbcost/keyspace"
)

// sniffBytes reaches past the magic of a tar archive.
const sniffBytes = 512

const getADump = "get a full dump with BGSAVE or `redis-cli --rdb dump.rdb`, " +
	"from the running server or from one started on this file"

// notADump names what a file that starts with start is, and what to do about it.
func notADump(start []byte) error {
	return fmt.Errorf("%w: %s", ErrNotDump, identify(start))
}

func identify(start []byte) string {
	const tarMagicAt = 257
	has := func(prefix string) bool { return bytes.HasPrefix(start, []byte(prefix)) }
	switch {
	case len(start) == 0:
		return "it is empty; check that the save or the copy has finished"
	case startsWithCommand(start):
		return "it is an append-only file of commands; " + getADump
	case regexp.MustCompile(`(?m)^file \S+ seq \d+ type [bhi]`).Match(start):
		return "it is the manifest of an append-only folder, whose base file lacks the later commands; " + getADump
	case len(start) > tarMagicAt && bytes.HasPrefix(start[tarMagicAt:], []byte("ustar")):
		return "it is a tar archive; unpack it, or pipe the dump in: tar -xOf ARCHIVE dump.rdb"
	case has("PK\x03\x04"), has("PK\x05\x06"):
		return "it is a zip archive; unpack it, or pipe the dump in: unzip -p ARCHIVE dump.rdb"
	case has("version https://git-lfs"):
		return "it is a Git LFS pointer; fetch the real file with `git lfs pull`"
	case has("sending REPLCONF"), has("SYNC sent to "):
		return "it starts with the messages of redis-cli; keep standard error out of the pipe, and run docker exec without -t"
	case has("\xfd7zXZ\x00"):
		return "it is compressed with xz; pipe it in through xz -dc"
	case has("BZh"):
		return "it is compressed with bzip2; pipe it in through bzip2 -dc"
	case has("\xff\xfeR\x00E\x00D\x00"), has("\xff\xfeV\x00A\x00L\x00"), has("\xef\xbb\xbfREDIS"), has("\xef\xbb\xbfVALKEY"):
		return "it was saved as text, as > does in PowerShell, which destroys it; save it with `redis-cli --rdb dump.rdb`"
	}
	return fmt.Sprintf(`at byte 0 it has "%s" where a dump has REDIS or VALKEY and a version number`,
		keyspace.Escape(start[:min(len(start), magicBytes)]))
}
