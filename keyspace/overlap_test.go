package keyspace

import "testing"

// sequences lists every string of at most length pieces.
func sequences(length int, pieces ...string) []string {
	all := []string{""}
	if length > 0 {
		for _, rest := range sequences(length-1, pieces...) {
			for _, piece := range pieces {
				all = append(all, piece+rest)
			}
		}
	}
	return all
}

func TestOverlapAgreesWithMatchingEveryShortName(t *testing.T) {
	names := sequences(4, "a", "b", "c")
	matched := map[*Glob][]bool{}
	for _, pattern := range sequences(3, "a", "b", "*", "?", "[ab]") {
		glob := CompileGlob(pattern)
		for _, name := range names {
			matched[glob] = append(matched[glob], glob.Match([]byte(name)))
		}
	}
	for g, inG := range matched {
		for other, inOther := range matched {
			shared, missed := false, false
			for i := range names {
				shared, missed = shared || inG[i] && inOther[i], missed || !inG[i] && inOther[i]
			}
			if g.Covers(other) && missed || g == other && !g.Covers(other) {
				t.Errorf("%q covers %q: %t", g, other, g.Covers(other))
			}
			if g.Meets(other) != shared && g.String() != "" && other.String() != "" {
				t.Errorf("%q meets %q: %t", g, other, !shared)
			}
		}
	}
}
