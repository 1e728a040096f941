package livescan

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rdbcost/rdbcost/internal/textfile"
)

// maxInfoBytes is far above the longest INFO EVERYTHING.
const maxInfoBytes = 8 << 20

// ParseInfo reads the saved output of INFO or INFO MEMORY, and returns the
// fields that bear on memory, as keyspace.Origin.Info holds them. Prompts and
// other text around the fields are ignored.
func ParseInfo(r io.Reader) (map[string]string, error) {
	text, err := textfile.Read(r, maxInfoBytes)
	if err != nil {
		return nil, err
	}
	info := map[string]string{}
	for number, line := range strings.Split(unquoteInfo(string(text)), "\n") {
		name, value := splitInfoLine(line)
		switch earlier, repeated := info[name]; {
		case !bearsOnMemory(name):
		case !wellFormed(name, value):
			return nil, fmt.Errorf("line %d: %s cannot be %.40q: save INFO as the server prints it", number+1, name, value)
		case repeated && value != earlier:
			return nil, fmt.Errorf("line %d: %s appears again with another value: save one INFO of one server", number+1, name)
		default:
			info[name] = value
		}
	}
	if info["used_memory"] == "" {
		return nil, errors.New("no used_memory line: save the output of `redis-cli INFO`")
	}
	return info, nil
}

// unquoteInfo gives each field a line of its own, also where a client printed
// the reply as one quoted string.
func unquoteInfo(text string) string {
	return strings.NewReplacer(`\r\n`, "\n", `\n`, "\n", "\r\n", "\n", "\r", "\n").Replace(text)
}

func splitInfoLine(line string) (name, value string) {
	padding := func(r rune) bool { return unicode.IsSpace(r) || r == '"' || r == '\'' }
	name, value, found := strings.Cut(line, ":")
	if !found {
		return "", ""
	}
	return strings.ToLower(strings.TrimFunc(name, padding)), strings.TrimFunc(value, padding)
}

// infoReply splits a live server's answer to INFO into all of its fields.
func infoReply(text string) map[string]string {
	info := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value := splitInfoLine(line); name != "" {
			info[name] = value
		}
	}
	return info
}

// Reports are shared, so only known fields go into them: none names a path or an address.
var (
	numberPrefixes = []string{"used_memory", "allocator_", "mem_", "rss_overhead_", "active_defrag_", "number_of_"}
	numberFields   = []string{
		"maxmemory", "total_system_memory", "lazyfree_pending_objects", "arch_bits", "cluster_enabled",
		"server_time_usec", "uptime_in_seconds", "connected_clients", "connected_slaves", "repl_backlog_size",
		"aof_enabled", "rdb_bgsave_in_progress", "aof_rewrite_in_progress", "rdb_last_cow_size",
		"aof_last_cow_size", "evicted_keys", "expired_keys",
	}
	wordFields = []string{"redis_version", "valkey_version", "role", "maxmemory_policy", "mem_allocator"}

	fieldSyntax    = lazyRegexp(`^[a-z0-9_]+$`)
	databaseSyntax = lazyRegexp(`^db\d{1,9}$`)
	integerSyntax  = lazyRegexp(`^-?\d{1,20}$`)
	ratioSyntax    = lazyRegexp(`^-?(\d{1,20}(\.\d+)?|nan|inf)%?$`)
	wordSyntax     = lazyRegexp(`^[\w.,=+-]{1,200}$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func bearsOnMemory(name string) bool {
	if !fieldSyntax().MatchString(name) || strings.HasSuffix(name, "_human") {
		return false
	}
	return holdsWords(name) || slices.Contains(numberFields, name) ||
		slices.ContainsFunc(numberPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func holdsWords(name string) bool {
	return slices.Contains(wordFields, name) || databaseSyntax().MatchString(name)
}

func wellFormed(name, value string) bool {
	switch {
	case holdsWords(name):
		return wordSyntax().MatchString(value)
	case strings.HasSuffix(name, "_ratio"), strings.Contains(name, "_perc"):
		return ratioSyntax().MatchString(value)
	}
	return integerSyntax().MatchString(value)
}
