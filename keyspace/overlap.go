package keyspace

import "slices"

// Covers reports whether g matches every name that other does. It may say no
// where that takes counting to see, as with ?* and *?.
func (g *Glob) Covers(other *Glob) bool {
	return g.minLen <= other.minLen && g.follows(other, false)
}

// Meets reports whether a name could match both globs.
func (g *Glob) Meets(other *Glob) bool { return g.follows(other, true) }

// follows runs g's steps over those of other, as a Classifier would over a name.
// Where other allows several bytes, g must take some of them, or else all.
func (g *Glob) follows(other *Glob, someWillDo bool) bool {
	steps := g.appendSteps(nil, 0)
	reached := make([]bool, len(steps))
	reached[0] = true
	for _, input := range other.appendSteps(nil, 0) {
		for i, s := range steps[:len(steps)-1] {
			if reached[i] && (s.star || input.star && someWillDo) {
				reached[i+1] = true
			}
		}
		if input.end || !slices.Contains(reached, true) {
			break
		}
		for i := len(steps) - 1; i >= 0; i-- {
			stays := reached[i] && (steps[i].star || input.star && someWillDo)
			reached[i] = stays || i > 0 && reached[i-1] && steps[i-1].takes(&input, someWillDo)
		}
	}
	return reached[len(steps)-1]
}

func (s *step) takes(input *step, someWillDo bool) bool {
	var shared byteSet
	for i := range shared {
		shared[i] = s.admits[i] & input.admits[i]
	}
	return shared != byteSet{} && (someWillDo || shared == input.admits)
}
