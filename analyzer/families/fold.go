package families

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/keyspace"
)

// Thresholds for calling the values at a position ids rather than a vocabulary.
const (
	manySingles   = 24  // values that each name a key or two
	manyGroups    = 100 // values that each head many keys
	manyNumbers   = 16  // endings of one stem, as in shard1, shard2
	manySurnames  = 8   // values joined to a word that proved to be an id
	strayFactor   = 20  // a value this much rarer than the ids beside it is one of them
	prominentPart = 10  // a value with one part in this many keeps its own family
)

type grain bool

const (
	byWord    grain = false
	bySegment grain = true
)

// foldFrom turns words into wildcards from a position on. The drafts agree on
// every earlier part.
func foldFrom(drafts []*draft, at int, g grain) {
	if g == byWord {
		splitNumbered(drafts, at)
	}
	for _, peers := range partition(drafts, func(d *draft) string { return outline(d.parts[at:]) }) {
		foldPeers(peers, at, g)
	}
	for _, branch := range partition(drafts, func(d *draft) part { return part{text: d.parts[at].text, sep: d.parts[at].sep} }) {
		if len(branch) > 1 && branch[0].parts[at].sep != End {
			foldFrom(branch, at+1, g)
		}
	}
}

// outline is the punctuation that makes drafts comparable at their first part:
// its own separator, and every later divider.
func outline(parts []part) string {
	seps := []byte{byte(parts[0].sep)}
	for _, p := range parts[1:] {
		if p.sep.divides() {
			seps = append(seps, byte(p.sep))
		}
	}
	return string(seps)
}

// value is one text at a position, with all that stands under it.
type value struct {
	part
	drafts      []*draft
	keys, bytes int64
}

// single reports whether the value names keys outright, with no id after it.
func (v *value) single() bool { return v.keys <= 2*int64(len(v.drafts)) }

// position sums up the values that stand at one place in comparable drafts.
type position struct {
	first, crowded, afterCrowd bool
	singles, groups            int
	keys, bytes, wildKeys      int64
	// wildRests holds what follows the wildcard, where that is all words.
	wildRests map[string]bool
}

func foldPeers(peers []*draft, at int, g grain) {
	pos := position{first: at == 0}
	if g == byWord && at > 0 && !peers[0].parts[at-1].sep.divides() {
		pos.afterCrowd = slices.ContainsFunc(peers, func(d *draft) bool { return d.parts[at-1].crowded })
	}
	var values []*value
	for _, drafts := range partition(peers, func(d *draft) string { return d.parts[at].text }) {
		v := &value{part: drafts[0].parts[at], drafts: drafts}
		for _, d := range drafts {
			v.keys, v.bytes = v.keys+d.keys, v.bytes+d.bytes
			v.crowded = v.crowded || d.parts[at].crowded
		}
		pos.count(v, at)
		values = append(values, v)
	}
	if g == bySegment {
		adoptStrays(values, at)
	}
	for _, v := range values {
		if v.text != wildcard && (pos.folds(v) || pos.hasTwin(v, at)) {
			v.become(part{text: wildcard, crowded: pos.open()}, at)
		}
	}
}

func (v *value) become(p part, at int) {
	for _, d := range v.drafts {
		p.sep = d.parts[at].sep
		d.parts[at] = p
	}
}

// adoptStrays gives a rare segment to a common one whose pattern matches it:
// one random token in thousands happens to look like words.
func adoptStrays(values []*value, at int) {
	const mostHosts = 16
	hosts := slices.DeleteFunc(slices.Clone(values), func(v *value) bool {
		return v.keys < strayFactor || v.text == wildcard || !strings.Contains(v.text, wildcard)
	})
	slices.SortFunc(hosts, func(a, b *value) int { return cmp.Or(cmp.Compare(a.keys, b.keys), cmp.Compare(a.text, b.text)) })
	for _, host := range hosts[max(0, len(hosts)-mostHosts):] {
		glob := keyspace.CompileGlob(host.text)
		for _, v := range values {
			if v.single() && v.keys*strayFactor <= host.keys && glob.Match(keyspace.Unescape(v.text)) {
				v.become(host.part, at)
			}
		}
	}
}

// hasTwin reports whether a rare word is followed by just what follows the ids
// beside it: a user may be called "page", and page:inbox is then like *:inbox.
func (p *position) hasTwin(v *value, at int) bool {
	return p.open() && v.keys*strayFactor <= p.keys &&
		!slices.ContainsFunc(v.drafts, func(d *draft) bool { return !p.wildRests[render(d.parts[at+1:])] })
}

func (p *position) count(v *value, at int) {
	p.keys, p.bytes = p.keys+v.keys, p.bytes+v.bytes
	switch {
	case v.text == wildcard:
		p.wildKeys, p.crowded, p.wildRests = v.keys, v.crowded, map[string]bool{}
		for _, d := range v.drafts {
			rest := render(d.parts[at+1:])
			p.wildRests[rest] = rest != "" && !strings.Contains(rest, wildcard)
		}
	case v.single():
		p.singles++
	default:
		p.groups++
	}
}

// open reports whether the position takes more words than a program would spell out.
func (p *position) open() bool {
	return p.crowded || p.singles > manySingles || p.groups > manyGroups ||
		p.afterCrowd && p.singles+p.groups > manySurnames
}

func (p *position) folds(v *value) bool {
	if v.single() {
		return p.foldsSingle(v)
	}
	switch {
	case v.known:
		return false
	case v.crowded && p.crowded:
		return true // *.smith beside *
	case v.keys*prominentPart >= p.keys && !p.afterCrowd:
		return false
	case p.first:
		// Patternless names beside a family say nothing about its first word.
		return p.groups > manyGroups
	}
	return p.open() || !v.plain() && v.keys*strayFactor <= p.wildKeys
}

func (p *position) foldsSingle(v *value) bool {
	if p.first && (v.known && p.wildKeys > 0 || v.bytes*prominentPart >= p.bytes) {
		return false
	}
	stray := !v.known && v.keys*strayFactor <= p.wildKeys && (!p.first || !v.plain())
	return p.open() || stray
}

// plain reports whether the value starts with a word that a person might have typed.
func (v *value) plain() bool {
	end, _ := span([]byte(v.text), 0, wordChar)
	return isPlain([]byte(v.text[:end]))
}

// splitNumbered turns user7 into user* where the stem has many endings, or
// longer ones that the lexer has split off.
func splitNumbered(drafts []*draft, at int) {
	stemOf := func(d *draft) string { return strings.TrimRight(d.parts[at].text, "0123456789") }
	for stem, kin := range partition(drafts, stemOf) {
		endings, glued := map[string]bool{}, false
		for _, d := range kin {
			endings[d.parts[at].text] = true
			glued = glued || d.parts[at].sep == Glue
		}
		if !glued && len(endings) <= manyNumbers || strings.Contains(stem, `\`) {
			continue
		}
		for _, d := range kin {
			if whole := d.parts[at]; whole.text != stem {
				d.parts = slices.Replace(d.parts, at, at+1, wordPart(stem, Glue), part{text: wildcard, sep: whole.sep})
			}
		}
	}
}

func partition[K comparable](drafts []*draft, keyOf func(*draft) K) map[K][]*draft {
	groups := map[K][]*draft{}
	for _, d := range drafts {
		key := keyOf(d)
		groups[key] = append(groups[key], d)
	}
	return groups
}
