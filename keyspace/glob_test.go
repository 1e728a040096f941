package keyspace_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
)

var globCases = []struct {
	pattern, name string
	want          bool
}{
	{"*", "", true},
	{"**", "", false},
	{"", "", true},
	{"", "a", false},
	{"user:*", "user:", true},
	{"user:*", "user", false},
	{"*:lock", "a/b\n:lock", true},
	{"a:*:b", "a:b", false},
	{"a:*:b", "a::b:b", true},
	{"*ab*ab*", "aba", false},
	{"*a?*[0-9]", "xxab7", true},
	{"?", "é", false},
	{"??", "é", true},
	{"[^a-c]", "b", false},
	{"[c-a]", "b", true},
	{"[]", "]", false},
	{"[ab", "b", true},
	{`[\]]`, "]", true},
	{`\*`, "a", false},
	{`a\`, `a\`, true},
	{`\x2a`, "*", true},
	{`\x2a`, "a", false},
	{`\xff\x00*`, "\xff\x00z", true},
	{`[\x00-\x1f]`, "\n", true},
	{`\\x41`, `\x41`, true},
	{`\xg1`, "xg1", true},
	{strings.Repeat("a*", 200) + "b*", strings.Repeat("a", 10000), false},
}

func TestGlob(t *testing.T) {
	for _, c := range globCases {
		glob, name := keyspace.CompileGlob(c.pattern), []byte(c.name)
		if got := glob.Match(name); got != c.want {
			t.Errorf("%q matches %q: %v, want %v", glob, name, got, c.want)
		}
		if testing.AllocsPerRun(1, func() { glob.Match(name) }) != 0 {
			t.Errorf("%q allocates", glob)
		}
	}
}

func TestGlobAgreesWithScan(t *testing.T) {
	alphabet := "aab-]^[\\*?\x00"
	if runtime.GOARCH == "amd64" { // elsewhere a server may order high bytes differently
		alphabet += "\x80\xff"
	}
	for _, release := range []string{"redis-6.2", "redis-8.8", "valkey-9.1"} {
		t.Run(release, func(t *testing.T) {
			server, random := testserver.Start(t, release, ""), rand.New(rand.NewPCG(1, 2))
			names := []string{""}
			for range 400 {
				names = append(names, randomText(random, alphabet, 4))
			}
			slices.Sort(names)
			names = slices.Compact(names)
			for _, name := range names {
				server.Set(t.Context(), name, 1, 0)
			}
			for range 3000 {
				pattern := randomText(random, alphabet+"***[[-", 8)
				// The client's Scan leaves out an empty pattern.
				reply, err := server.Do(t.Context(), "SCAN", 0, "MATCH", pattern, "COUNT", 100000).Slice()
				if err != nil {
					t.Fatal(err)
				}
				glob, found := keyspace.CompileGlob(pattern), reply[1].([]any)
				for _, name := range names {
					if want := slices.Contains(found, any(name)); glob.Match([]byte(name)) != want {
						t.Fatalf("%q on %q: the server says %v", pattern, name, want)
					}
				}
			}
		})
	}
}

func randomText(random *rand.Rand, alphabet string, maxLen int) string {
	text := make([]byte, random.IntN(maxLen+1))
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}
