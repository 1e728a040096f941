package explain

import (
	"bytes"
	"strings"

	"github.com/rdbcost/rdbcost/keyspace"
)

// typedName is a name as a person gave it, perhaps copied from a report.
type typedName struct {
	exact []byte
	// A table cuts the middle out of a long name, which leaves these, escaped.
	shortened  bool
	head, tail []byte
}

// emptyName is how tables show the name of no bytes.
const emptyName = "[empty name]"

func readName(text string) typedName {
	name := typedName{exact: keyspace.Unescape(text)}
	// Only tables write a space as an escape, and only at the ends.
	head, tail, shortened := strings.Cut(strings.ReplaceAll(text, `\x20`, " "), "…")
	name.shortened, name.head, name.tail = shortened, []byte(head), []byte(tail)
	return name
}

// standsFor reports whether a table could have shown name this way, although
// the two are not equal. It uses scratch for the escaped name.
func (n *typedName) standsFor(name []byte, scratch *[]byte) bool {
	if !n.shortened {
		return len(name) == 0 && string(n.exact) == emptyName
	}
	*scratch = keyspace.AppendEscaped((*scratch)[:0], name)
	rest, found := bytes.CutPrefix(*scratch, n.head)
	return found && bytes.HasSuffix(rest, n.tail)
}

// distance is the number of bytes in which a name differs, once their common
// start and end are set aside. Letter case counts for nothing.
func (n *typedName) distance(name []byte) int {
	const lower = 'a' - 'A'
	a, b := n.exact, name
	for len(a) > 0 && len(b) > 0 && a[0]|lower == b[0]|lower {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1]|lower == b[len(b)-1]|lower {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b))
}
