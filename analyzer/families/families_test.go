package families

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/keyspace"
)

type count int64

func (c *count) Merge(other *count) { *c += *other }

// namer makes the i-th name of a family.
type namer func(r *rand.Rand, i int) string

const (
	letters = "abcdefghijklmnopqrstuvwxyz"
	base36  = letters + "0123456789"
	base62  = base36 + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	hex     = "0123456789abcdef"
	ascii   = base62 + " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
)

func text(r *rand.Rand, alphabet string, length int) string {
	b := make([]byte, length)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

func raw(r *rand.Rand, length int) []byte {
	b := make([]byte, length)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}

func uuid(r *rand.Rand) string {
	h := text(r, hex, 32)
	return h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
}

func word(r *rand.Rand) (w string) {
	for range 2 + r.IntN(4) {
		w += text(r, "bdfghklmnprstvz", 1) + text(r, "aeiou", 1)
	}
	return w
}

func person(r *rand.Rand) string {
	switch r.IntN(5) {
	case 0:
		return word(r) + "." + word(r)
	case 1:
		return fmt.Sprint(word(r), r.IntN(3000))
	case 2:
		return word(r) + "_" + word(r)
	}
	return word(r)
}

func counted(format string) namer {
	return func(_ *rand.Rand, i int) string { return fmt.Sprintf(format, i) }
}

func around(format string, id func(*rand.Rand) string) namer {
	return func(r *rand.Rand, _ int) string {
		var ids []any
		for range strings.Count(format, "%s") {
			ids = append(ids, id(r))
		}
		return fmt.Sprintf(format, ids...)
	}
}

func of(alphabet string, length int) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return text(r, alphabet, length) }
}

func names(n int, namers ...namer) (all []string) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		for _, name := range namers {
			all = append(all, name(r, i))
		}
	}
	return all
}

func track(names []string, rules ...*keyspace.Glob) []*Tracked[count] {
	index := NewIndex[count](rules)
	for _, name := range names {
		tally, _ := index.Find([]byte(name))
		*tally++
	}
	return index.Tracked()
}

func infer(names []string, rules ...*keyspace.Glob) map[string]int {
	var patterns []Weighted
	for _, t := range Merge(track(names, rules...)) {
		patterns = append(patterns, Weighted{t.Pattern, int64(t.Tally), int64(t.Tally)})
	}
	families := map[string]int{}
	for i, family := range Group(patterns) {
		families[family] += int(patterns[i].Keys)
	}
	return families
}

var oneFamily = []struct {
	want string
	name namer
}{
	{"user:*:event:*", func(r *rand.Rand, i int) string { return fmt.Sprintf("user:%d:event:%d", i/20, r.Uint32()) }},
	{"celery-task-meta-*", around("celery-task-meta-%s", uuid)},
	{"cache_page_*", around("cache_page_%s", of(hex, 32))},
	{"cache_page_*", around("cache_page_%s", of(hex, 8))},
	{"short:*", around("short:%s", of(hex, 4))},
	{"views/items/*/*", func(r *rand.Rand, i int) string {
		return fmt.Sprintf("views/items/%d-20240102/%s", i, text(r, hex, 32))
	}},
	{"user*", counted("user%d")},
	{"u*:prefs", counted("u%d:prefs")},
	{"feed:{*}:rank", counted("feed:{%d}:rank")},
	{"用户:*:资料", counted("用户:%d:资料")},
	{"用户：*：资料", counted("用户：%d：资料")},
	{"заказ_*", counted("заказ_%d")},
	{`App\x5cModels\x5cUser:*`, counted(`App\Models\User:%d`)},
	{"*", counted("%d")},
	{"*", around("%s", uuid)},
	{"*", around("%s", of(base62, 20))},
	{"*", around("%s", of(letters, 10))},
	{"sess:*", around("sess:%s", of(base62, 24))},
	{"sess_*", around("sess_%s", of(base62+"-_", 32))},
	{"url:*", around("url:%s", of(base62, 6))},
	{"user:*:profile", around("user:%s:profile", person)},
	{"acme_*_prefs", around("acme_%s_prefs", word)},
	{"*:inbox", around("%s:inbox", word)},
	{"t:*:*:x", around("t:%s:%s:x", of(hex, 12))},
	{"t:*:*:x", around("t:%s:%s:x", of(letters, 8))},
	{"t:*:*:x", around("t:%s:%s:x", of(base36, 8))},
	{"t:*:*:x", around("t:%s:%s:x", of(base62, 10))},
	{"login:*:tries", around("login:%s:tries", func(r *rand.Rand) string { return person(r) + "@" + word(r) + ".co.uk" })},
	{"rate:*", func(_ *rand.Rand, i int) string { return fmt.Sprintf("rate:10.%d.%d.%d", i>>16, i>>8&255, i&255) }},
	{"rate:*:hits", func(r *rand.Rand, i int) string { return fmt.Sprintf("rate:2001:db8::%x:%x:hits", r.IntN(65536), i) }},
	{"nic:*", around("nic:%s:%s:%s:%s:%s:%s", of(hex, 2))},
	{"stats:*:views", func(_ *rand.Rand, i int) string {
		return fmt.Sprintf("stats:%d-%02d-%02dT%02d:%02d:00Z:views", 2000+i/999, 1+i%12, 1+i%28, i%24, i%60)
	}},
	{"token:*", around("token:%s", func(r *rand.Rand) string { return base64.RawURLEncoding.EncodeToString(raw(r, 32)) })},
}

func TestOneKindOfNameIsOneFamily(t *testing.T) {
	for _, test := range oneFamily {
		for _, n := range []int{500, 30_000} {
			if got := infer(names(n, test.name)); got[test.want] != n {
				t.Errorf("%d names like %q: want the one family %s, got %d: %.400s",
					n, names(1, test.name)[0], test.want, len(got), fmt.Sprint(got))
			}
		}
	}
}

func TestSmallVocabulariesStayLiteral(t *testing.T) {
	got := infer(names(1000, counted("api:v1:%d"), counted("api:v2:%d"), counted("page:%d:en"), counted("page:%d:de"),
		counted("oauth2:%d"), counted("i18n:%d"), counted("user:%d")))
	want := map[string]int{
		"api:v1:*": 1000, "api:v2:*": 1000, "page:*:en": 1000, "page:*:de": 1000, "oauth2:*": 1000, "i18n:*": 1000, "user:*": 1000,
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestDozensOfPrefixesStayApart(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var namers []namer
	for range 60 {
		namers = append(namers, counted("prod:"+word(r)+":%d"))
	}
	if got := infer(names(50, namers...)); len(got) != len(namers) {
		t.Errorf("got %d families for %d prefixes: %v", len(got), len(namers), got)
	}
}

var patternless = map[string]namer{
	"letters":   func(r *rand.Rand, _ int) string { return text(r, letters, 4+r.IntN(16)) },
	"segments":  around("%s:%s:%s", word),
	"with ids":  func(r *rand.Rand, i int) string { return fmt.Sprintf("%s:%d", word(r), i) },
	"base36":    around("%s:%s:%s", of(base36, 6)),
	"printable": func(r *rand.Rand, _ int) string { return text(r, ascii, 4+r.IntN(30)) },
	"binary":    func(r *rand.Rand, _ int) string { return string(raw(r, 16)) },
	"phrases": func(r *rand.Rand, _ int) (name string) {
		for range 2 + r.IntN(6) {
			name += word(r)[:2] + text(r, ":_-./", 1)
		}
		return name
	},
}

func TestPatternlessNamesDoNotSwallowFamilies(t *testing.T) {
	for kind, junk := range patternless {
		all := append(names(60_000, junk), names(300,
			counted("session:%d"), around("user:%s:profile", person), around("cache_page_%s", of(hex, 32)))...)
		got := infer(all)
		for _, family := range []string{"session:*", "user:*:profile", "cache_page_*"} {
			if got[family] != 300 {
				t.Errorf("beside %s, %s has %d keys of 300", kind, family, got[family])
			}
		}
	}
}

func TestUnknownWordsSurviveNamesOfAnotherShape(t *testing.T) {
	for _, kind := range []string{"letters", "segments", "binary"} {
		if got := infer(append(names(60_000, patternless[kind]), names(300, counted("zorblax:%d"))...)); got["zorblax:*"] != 300 {
			t.Errorf("beside %s, zorblax:* has %d keys of 300", kind, got["zorblax:*"])
		}
	}
}

func TestOrderAndSharingDoNotMatter(t *testing.T) {
	kinds := maps.Clone(patternless)
	kinds["mixture"] = func(r *rand.Rand, i int) string { return oneFamily[r.IntN(len(oneFamily))].name(r, i) }
	for kind, name := range kinds {
		all := names(20_000, name, around("user:%s:%s", word))
		whole := Merge(track(all))
		if len(whole) > MaxTracked {
			t.Errorf("%s: %d patterns are tracked", kind, len(whole))
		}
		want, _ := json.Marshal(whole)

		r := rand.New(rand.NewPCG(5, 6))
		r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		var merged []*Tracked[count]
		for _, share := range [][]string{all[:100], all[100:9000], all[9000:]} {
			merged = Merge(append(merged, Merge(track(share))...))
		}
		if got, _ := json.Marshal(merged); string(got) != string(want) {
			t.Errorf("%s: shuffled and shared out, the names give other patterns", kind)
		}
	}
}

func TestRulesComeFirstInOrder(t *testing.T) {
	got := infer(names(100, counted("user:%d:name"), counted("user:%d:email"), counted("cart:%d")),
		keyspace.CompileGlob("*:email"), keyspace.CompileGlob("user:*"), keyspace.CompileGlob("unused"))
	if want := map[string]int{"*:email": 100, "user:*": 100, "cart:*": 100}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestEveryNameMatchesItsFamily(t *testing.T) {
	for kind, name := range patternless {
		all := append(names(300, name), "", "a*b", "what?", "[x]", "tab\there", "\u202eright")
		var globs []*keyspace.Glob
		for family := range infer(all) {
			globs = append(globs, keyspace.CompileGlob(family))
		}
	next:
		for _, name := range all {
			for _, glob := range globs {
				if glob.Match([]byte(name)) {
					continue next
				}
			}
			t.Errorf("%s: no family matches %q", kind, name)
		}
	}
}

func TestIDSpansTheVariables(t *testing.T) {
	const name = "user:17:event:2024-01-02:seen"
	if _, id := NewIndex[count](nil).Find([]byte(name)); name[id.Start:id.End] != "17:event:2024-01-02" {
		t.Errorf("got %q", name[id.Start:id.End])
	}
}

func BenchmarkFind(b *testing.B) {
	events := oneFamily[0].name
	for kind, all := range map[string][]string{
		"ids":       names(10_000, events, events, events, around("rate:%s", uuid), counted("img:%d:owner")),
		"people":    names(50_000, around("user:%s:profile", person)),
		"printable": names(50_000, patternless["printable"]),
	} {
		b.Run(kind, func(b *testing.B) {
			rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			index, name := NewIndex[count](nil), []byte(nil)
			for i := 0; b.Loop(); i++ {
				name = append(name[:0], all[i%len(all)]...)
				index.Find(name)
			}
		})
	}
}
