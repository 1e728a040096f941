package keyspace

import (
	"encoding/binary"
	"slices"
)

// Classifier matches a name against many globs at the price of one: a table
// look-up for each byte, until the rest of the name can change nothing.
//
// The globs are laid end to end as steps. A state is the set of steps that the
// bytes so far can have led to, and states are built as names call for them:
//
//	globs   a*b      ac
//	steps   a * b $  a c $      after "ab": {1, 2, 3}, so the first glob matches
//	        0 1 2 3  4 5 6
//
// It is not safe for concurrent use.
type Classifier[Class any] struct {
	globs    []*Glob
	classify func(matching []int) *Class
	steps    []step
	start    []int32

	next   [][256]stateID // by state and byte; 0 until it has been worked out
	states []state[Class]
	known  map[string]stateID
	held   int // steps in all states
}

type step struct {
	admits    byteSet
	glob      int32
	star, end bool
}

type state[Class any] struct {
	steps []int32
	class *Class
}

// stateID is an index into states, with the settled bit if no byte leads elsewhere.
type stateID uint16

const (
	settled stateID = 1 << 15

	// Past either cap the states are forgotten, which bounds memory to about 16 MiB.
	maxStates    = 1 << 14
	maxHeldSteps = 1 << 20
)

// NewClassifier returns a classifier that asks classify for the class of names
// that match just the globs at the given indexes. It remembers answers, but may
// ask the same question more than once.
func NewClassifier[Class any](globs []*Glob, classify func(matching []int) *Class) *Classifier[Class] {
	c := &Classifier[Class]{globs: globs, classify: classify}
	for i, g := range globs {
		first := int32(len(c.steps))
		c.steps = g.appendSteps(c.steps, int32(i))
		c.start = c.reach(c.start, first)
	}
	c.forget()
	return c
}

func (g *Glob) appendSteps(steps []step, glob int32) []step {
	runs := []run{g.head}
	if g.hasStar {
		runs = append(append(runs, g.middle...), g.tail)
	}
	for i, r := range runs {
		if i > 0 {
			steps = append(steps, step{glob: glob, star: true})
		}
		for at, c := range r.text {
			s := step{glob: glob}
			if r.sets == nil {
				s.admits.add(c)
			} else {
				s.admits = r.sets[at]
			}
			steps = append(steps, s)
		}
	}
	return append(steps, step{glob: glob, end: true})
}

// forget leaves two states: 0 for the empty name and 1 for the start.
func (c *Classifier[Class]) forget() {
	c.next = append(c.next[:0], [256]stateID{}, [256]stateID{})
	c.states = []state[Class]{{}, {steps: c.start}}
	c.known, c.held = map[string]stateID{}, 0
}

// Class returns the class of a name.
func (c *Classifier[Class]) Class(name []byte) *Class {
	at := stateID(min(len(name), 1))
	for _, b := range name {
		to := c.next[at][b]
		if to == 0 {
			to = c.follow(at, b)
		}
		if at = to; at >= settled {
			at -= settled
			break
		}
	}
	s := &c.states[at]
	if s.class == nil {
		s.class = c.classify(c.matching(name))
	}
	return s.class
}

func (c *Classifier[Class]) matching(name []byte) (indexes []int) {
	for i, g := range c.globs {
		if g.Match(name) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// follow works out where a byte leads from a state.
func (c *Classifier[Class]) follow(from stateID, b byte) stateID {
	var steps []int32
	for _, at := range c.states[from].steps {
		if s := &c.steps[at]; s.star {
			steps = c.reach(steps, at)
		} else if s.admits.has(b) {
			steps = c.reach(steps, at+1)
		}
	}
	if len(c.states) == maxStates || c.held > maxHeldSteps {
		c.forget()
		return c.intern(steps)
	}
	to := c.intern(steps)
	c.next[from][b] = to
	return to
}

// reach adds a step to an ascending set. A star may match nothing, so it brings
// the next step along, and it covers whatever its glob's earlier steps could match.
func (c *Classifier[Class]) reach(steps []int32, at int32) []int32 {
	if !c.steps[at].star {
		return append(steps, at)
	}
	for len(steps) > 0 && c.steps[steps[len(steps)-1]].glob == c.steps[at].glob {
		steps = steps[:len(steps)-1]
	}
	return append(steps, at, at+1)
}

func (c *Classifier[Class]) intern(steps []int32) stateID {
	key, _ := binary.Append(nil, binary.NativeEndian, steps) // cannot fail on integers
	id, isKnown := c.known[string(key)]
	if isKnown {
		return id
	}
	id = stateID(len(c.states))
	if !slices.ContainsFunc(steps, c.undecided) {
		id += settled
	}
	c.next, c.states = append(c.next, [256]stateID{}), append(c.states, state[Class]{steps: steps})
	c.known[string(key)], c.held = id, c.held+len(steps)
	return id
}

// undecided reports whether more bytes could change what a step says of its
// glob. They cannot once a closing star is reached.
func (c *Classifier[Class]) undecided(at int32) bool {
	if c.steps[at].end {
		return at == 0 || !c.steps[at-1].star
	}
	return !c.steps[at].star || !c.steps[at+1].end
}
