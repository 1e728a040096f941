package keyspace

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"unicode/utf8"
)

func TestEscape(t *testing.T) {
	for name, want := range map[string]string{
		"":              "",
		`a,"b" 用户 é`:    `a,"b" 用户 é`,
		"line\nbreak":   `line\x0abreak`,
		`back\x41slash`: `back\x5cx41slash`,
		"\x1b[31m\x7f":  `\x1b[31m\x7f`,
		"\u009b":        `\xc2\x9b`,
		"evil\u202egnp": `evil\xe2\x80\xaegnp`,
		"\xff\xe4\xb8":  `\xff\xe4\xb8`,
		"\ufffd":        "\ufffd",
	} {
		if got := Escape([]byte(name)); got != want {
			t.Errorf("Escape(%q) = %s, want %s", name, got, want)
		}
	}
}

func TestEscapingRoundTrips(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pieces := []string{`\`, "x", "4", "1", "\x00", "\xe2", "\x80", "\xae", "用", "\n", " "}
	for range 20_000 {
		var name []byte
		for range r.IntN(8) {
			name = append(name, pieces[r.IntN(len(pieces))]...)
		}
		if text := Escape(name); !bytes.Equal(Unescape(text), name) || !utf8.ValidString(text) {
			t.Fatalf("%q is escaped as %q and read back as %q", name, text, Unescape(text))
		}
	}
}

// The slots are those that CLUSTER KEYSLOT gives.
func TestSlot(t *testing.T) {
	for name, want := range map[string]int{
		"":                           0,
		"a":                          15495,
		"123456789":                  12739,
		"user:1042:event:7788990011": 332,
		"feed:{7}:rank":              1716,
		"7":                          1716,
		"{}empty{tag}":               13584,
		"open{only":                  6317,
		"{{nested}}":                 12258,
		"用户:1":                       7998,
	} {
		if got := Slot([]byte(name)); got != want {
			t.Errorf("Slot(%q) = %d, want %d", name, got, want)
		}
	}
}

func TestOnlyCanonicalIntegersAreIntegers(t *testing.T) {
	for _, n := range []int64{0, 9, 10, -1, -10, 999_999, 1_000_000, math.MaxInt64, math.MinInt64} {
		text := strconv.FormatInt(n, 10)
		want := Text{Len: int64(len(text)), Int: n, IsInt: true}
		if TextOf([]byte(text)) != want || IntText(n) != want {
			t.Errorf("%s: TextOf gives %v and IntText %v", text, TextOf([]byte(text)), IntText(n))
		}
	}
	for _, text := range []string{"", "-", "-0", "+1", "01", " 1", "1.0", "1e3", "9223372036854775808", "-9223372036854775809", "18446744073709551617"} {
		if got := TextOf([]byte(text)); got != (Text{Len: int64(len(text))}) {
			t.Errorf("%q gives %v", text, got)
		}
	}
}
