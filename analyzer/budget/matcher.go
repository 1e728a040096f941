package budget

import (
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// matcher finds which of a run of rules a name fits.
//
// One matcher serves most budgets. But globs such as *1* and *2* match
// independently of each other, so each can double the classifier's states. A
// matcher that meets too many is split in two, which takes the root of that number.
type matcher struct {
	from, to   int // the rules
	patterns   []patternUse
	classifier *keyspace.Classifier[class]
	// room is how many more classes are to be expected of patterns that do not multiply.
	room int
}

type patternUse struct {
	rule     int
	isExcept bool
}

func (b Budget) newMatcher(from, to int) *matcher {
	const leastRoom = 64
	m := &matcher{from: from, to: to, room: leastRoom}
	var globs []*keyspace.Glob
	for i := from; i < to; i++ {
		match := b[i].matchOrAll()
		for n, glob := range compileGlobs(slices.Concat(match, b[i].Except)) {
			globs = append(globs, glob)
			m.patterns = append(m.patterns, patternUse{rule: i, isExcept: n >= len(match)})
			m.room += len(glob.String())
		}
	}
	m.classifier = keyspace.NewClassifier(globs, m.newClass)
	return m
}

func (m *matcher) crowded() bool { return m.room < 0 && m.to-m.from > 1 }

// newClass relies on each rule's exceptions coming just after its patterns.
func (m *matcher) newClass(matching []int) *class {
	m.room--
	var rules []int
	for _, i := range matching {
		use, last := m.patterns[i], len(rules)-1
		switch listed := last >= 0 && rules[last] == use.rule; {
		case use.isExcept && listed:
			rules = rules[:last]
		case !use.isExcept && !listed:
			rules = append(rules, use.rule)
		}
	}
	return &class{rules: rules}
}
