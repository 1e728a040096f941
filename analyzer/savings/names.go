package savings

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Every name that a recipe makes is a stem with no mark in it, a run of marks,
// and then anything:
//
//	img#1234    user:name##7
//
// The run is longer than any that follows that stem in an existing name, so no
// existing name can start the same way. Each recipe has its own stem.
const (
	mark      = '#'
	markSlots = 256
	// longestRun is where a prefix gets too unwieldy to suggest.
	longestRun = 16
)

// marks holds the longest run of marks that follows a stem, by the stem's hash.
// Stems that share a slot only make a run longer than it need be.
type marks map[uint8]int64

func markSlot(stem []byte) uint8 { return uint8(xxh3.Hash(stem)) }

func (m *marks) raise(slot uint8, run int64) {
	if run > (*m)[slot] {
		if *m == nil {
			*m = marks{}
		}
		(*m)[slot] = run
	}
}

func (c *Collector) noteMarks(name []byte) {
	start := bytes.IndexByte(name, mark)
	if start < 0 {
		return
	}
	end := start + 1
	for end < len(name) && name[end] == mark {
		end++
	}
	longest := &c.marks[markSlot(name[:start])]
	*longest = max(*longest, int64(end-start))
}

// namer hands out prefixes that start no existing name and no other recipe's.
type namer struct {
	marks marks
	taken map[string]bool
}

// prefix returns the first free prefix of stem#, stem2#, stem3# and so on. It
// stays free until it is taken.
func (n *namer) prefix(stem string) string {
	for candidate, i := stem, 2; ; i++ {
		// Past this, nearly every slot has been tried.
		desperate := i > 16*markSlots
		run := n.marks[markSlot([]byte(candidate))] + 1
		if !n.taken[candidate] && (run <= longestRun || desperate) {
			return candidate + strings.Repeat(string(mark), int(min(run, largestName)))
		}
		candidate = stem + strconv.Itoa(i)
	}
}

// largestName is the longest name that a server accepts.
const largestName = 512 << 20

func (n *namer) take(prefix string) { n.taken[strings.TrimRight(prefix, string(mark))] = true }

// pattern is a family's glob, seen as an id between two texts.
type pattern struct {
	before, after []byte
	// open is unset for the name of one key.
	open bool
	glob string
}

func patternOf(glob string) (p pattern) {
	p.before, p.after, p.open = keyspace.CompileGlob(glob).Affixes()
	p.glob = glob
	return p
}

func (p pattern) frame() frame { return frame{int64(len(p.before)), int64(len(p.after))} }

func (p pattern) name(id string) string { return string(p.before) + id + string(p.after) }

// recipe starts a recipe that takes names apart.
func (p pattern) recipe() Recipe {
	return Recipe{IDPrefix: keyspace.Escape(p.before), IDSuffix: keyspace.Escape(p.after)}
}

func (p pattern) hasBraces() bool { return strings.ContainsAny(p.name(""), "{}") }

// words leaves out all punctuation, so that a stem has no mark, makes no hash
// tag and needs no quotes.
func (p pattern) words() []string {
	words := strings.FieldsFunc(p.name(" "), func(r rune) bool { return !isWordRune(r) })
	if len(words) == 0 {
		return []string{"keys"}
	}
	return words
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (p pattern) stem() string { return strings.Join(p.words(), ":") }

func (p pattern) initials() string {
	var initials []rune
	for _, word := range p.words() {
		initial, _ := utf8.DecodeRuneInString(word)
		initials = append(initials, initial)
	}
	return string(initials)
}

// command writes a command whose arguments are inert both in a shell and at the
// prompt of redis-cli.
func command(verb string, args ...string) string {
	for _, arg := range args {
		verb += " " + quote(arg)
	}
	return verb
}

func quote(arg string) string {
	needsQuotes := func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune(":._-/@#+,", r) }
	switch escaped := keyspace.Escape([]byte(arg)); {
	case arg != "" && arg[0] != mark && !strings.ContainsFunc(arg, needsQuotes):
		return arg
	case escaped == arg && !strings.Contains(arg, "'"):
		return "'" + arg + "'"
	default:
		// redis-cli decodes \xHH between double quotes, and a shell leaves it alone.
		return `"` + strings.NewReplacer(`"`, `\x22`, `$`, `\x24`, "`", `\x60`, `!`, `\x21`).Replace(escaped) + `"`
	}
}

// Examples show made-up ids, never those of real keys.
const exampleID, exampleText = "12345", "abc123"

// idLike returns an id that fits the pattern, with word in place of each star.
func (p pattern) idLike(word string) string {
	name := string(keyspace.Unescape(strings.ReplaceAll(p.glob, "*", word)))
	id, hasPrefix := strings.CutPrefix(name, string(p.before))
	if id, hasSuffix := strings.CutSuffix(id, string(p.after)); hasPrefix && hasSuffix {
		return id
	}
	return word
}

// example returns the name of the one key, or one like the family's.
func (p pattern) example() string {
	if p.open {
		return p.name(p.idLike(exampleID))
	}
	return p.name("")
}
