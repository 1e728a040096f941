package livescan

import (
	"maps"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func savedInfo(t testing.TB, release string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + release + ".info")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestParseInfoKeepsOnlyWhatBearsOnMemory(t *testing.T) {
	for _, release := range []string{"redis-6.2", "redis-8.8", "valkey-9.1"} {
		text := savedInfo(t, release)
		info, err := ParseInfo(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"used_memory", "used_memory_rss", "mem_fragmentation_ratio", "mem_allocator", "role", "db0"} {
			if !strings.Contains(text, "\n"+name+":"+info[name]+"\r") {
				t.Errorf("%s: %s is %q", release, name, info[name])
			}
		}
		for _, name := range []string{"executable", "config_file", "listener1", "run_id", "used_memory_human"} {
			if value, kept := info[name]; kept {
				t.Errorf("%s: kept %s:%s", release, name, value)
			}
		}
	}
}

func TestParseInfoHoweverItWasSaved(t *testing.T) {
	clean := savedInfo(t, "redis-8.8")
	want, _ := ParseInfo(strings.NewReader(clean))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"LF":         strings.ReplaceAll(clean, "\r", ""),
		"CR":         strings.ReplaceAll(clean, "\n", ""),
		"BOM":        "\ufeff" + strings.TrimLeft(strings.TrimPrefix(clean, "# Server"), "\r\n"),
		"PowerShell": utf16,
		"quoted":     strconv.Quote(clean),
		"prompt":     "127.0.0.1:6379> info\n" + clean + "127.0.0.1:6379> ",
		"spaced":     strings.NewReplacer(":", " : ", "\n", "\n\t").Replace(clean),
		"capitals":   strings.ReplaceAll(clean, "used_memory", "USED_MEMORY"),
	} {
		if got, err := ParseInfo(strings.NewReader(text)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestParseInfoNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "no used_memory line",
		"NOAUTH Authentication required.\n": "no used_memory line",
		"# Memory\nused_memory:1,234\n":     `line 2: used_memory cannot be "1,234"`,
		"used_memory:1.5\n":                 `line 1: used_memory cannot be "1.5"`,
		"used_memory:1\nused_memory:2\n":    "line 2: used_memory appears again",
	} {
		if _, err := ParseInfo(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseInfo(f *testing.F) {
	f.Add(savedInfo(f, "valkey-9.1"))
	f.Add(`"# Memory\r\nused_memory:1\r\nmem_fragmentation_ratio:-nan\r\n"`)
	f.Fuzz(func(t *testing.T, text string) {
		info, err := ParseInfo(strings.NewReader(text))
		if err != nil {
			return
		}
		var clean strings.Builder
		for name, value := range info {
			clean.WriteString(name + ":" + value + "\n")
		}
		if again, err := ParseInfo(strings.NewReader(clean.String())); err != nil || !maps.Equal(again, info) {
			t.Errorf("%v reads back as %v, %v", info, again, err)
		}
	})
}
