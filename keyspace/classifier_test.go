package keyspace_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/keyspace"
)

func newClassifier(patterns []string) (*keyspace.Classifier[[]int], []*keyspace.Glob) {
	var globs []*keyspace.Glob
	for _, pattern := range patterns {
		globs = append(globs, keyspace.CompileGlob(pattern))
	}
	return keyspace.NewClassifier(globs, func(matching []int) *[]int { return &matching }), globs
}

func checkClasses(t *testing.T, patterns, names []string) {
	t.Helper()
	classifier, globs := newClassifier(patterns)
	for _, name := range names {
		class := *classifier.Class([]byte(name))
		for i, glob := range globs {
			if want := glob.Match([]byte(name)); slices.Contains(class, i) != want {
				t.Fatalf("among %q, the class of %q is %v, but %q alone says %v", patterns, name, class, glob, want)
			}
		}
	}
}

func randomTexts(random *rand.Rand, count int, alphabet string, maxLen int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = randomText(random, alphabet, maxLen)
	}
	return texts
}

func TestClassifierAgreesWithEachGlob(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		checkClasses(t, randomTexts(random, random.IntN(6), "aaabb***?[]^", 7), randomTexts(random, 200, "aabc", 8))
	}
}

func TestClassifierSurvivesForgetting(t *testing.T) {
	// The first pattern has 2^21 states.
	patterns := []string{"*a" + strings.Repeat("?", 20), "ab*", "*ba"}
	checkClasses(t, patterns, randomTexts(rand.New(rand.NewPCG(5, 6)), 3000, "ab", 60))
}

func FuzzGlob(f *testing.F) {
	for _, c := range globCases {
		f.Add(c.pattern, c.name[:min(len(c.name), 100)], "other")
	}
	quote := strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`)
	f.Fuzz(func(t *testing.T, pattern, name, other string) {
		checkClasses(t, []string{pattern, other}, []string{name, other, name + other, pattern, ""})
		exact := keyspace.CompileGlob(quote.Replace(keyspace.Escape([]byte(name))))
		if !exact.Match([]byte(name)) || exact.Match([]byte(other)) != (name == other) {
			t.Fatalf("%q should match %q and nothing else, such as %q", exact, name, other)
		}
	})
}

func BenchmarkClassifier(b *testing.B) {
	for _, form := range []string{"tenant%d:*", "*:kind%d", "*:app%d:*"} {
		b.Run(form, func(b *testing.B) {
			var patterns []string
			for i := range 100 {
				patterns = append(patterns, fmt.Sprintf(form, i))
			}
			names := make([][]byte, 4096)
			for i := range names {
				names[i] = fmt.Appendf(nil, "tenant%d:app%d:%d:kind%d", i%100, i%97, i*7919, i%89)
			}
			classifier, _ := newClassifier(patterns)
			for i := 0; b.Loop(); i++ {
				classifier.Class(names[i%len(names)])
			}
		})
	}
}
