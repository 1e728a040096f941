package redisconf

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var wanted = []string{"hash-max-listpack-value", "maxmemory", "maxmemory-policy"}

// load writes files, given as pairs of name and text, and loads the first.
func load(t *testing.T, files ...string) (string, error) {
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		if err := os.MkdirAll(filepath.Dir(file[0]), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file[0], []byte(file[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	config, err := Load(files[0], wanted)
	var pairs []string
	for _, setting := range config.Settings {
		pairs = append(pairs, setting.Name+"="+setting.Value)
	}
	return strings.Join(pairs, " "), err
}

var spellings = []string{
	"hash-max-listpack-value 128\nmaxmemory 2gb",
	"\uFEFF# tuned\r\n\r\n  HASH-MAX-LISTPACK-VALUE\t128  \r\nMaxMemory \"2gb\"\r\n\x1a",
	"hash-max-listpack-value '128' # gift notes\rmaxmemory\u00a02gb#for now\r",
	"hash_max_listpack_value = 128\nmaxmemory: “2gb”\n",
	"requirepass \"un'balanced\nhash-max-listpack-value 128\nsave \"\"\nsearch.timeout 5\nmaxmemory-samples 5\nmaxmemory 2gb\n",
}

func TestEverySpellingReadsAlike(t *testing.T) {
	for _, text := range spellings {
		if got, err := load(t, "redis.conf", text); err != nil || got != "hash-max-listpack-value=128 maxmemory=2gb" {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestIncludesAreReadInPlace(t *testing.T) {
	got, err := load(t,
		"etc/redis.conf", "maxmemory 1\ninclude conf.d/*.conf\ninclude conf.d/*.none\ninclude \"my site.conf\"\nmaxmemory 5",
		"etc/conf.d/b.conf", "maxmemory 3", "etc/conf.d/a.conf", "maxmemory 2", "etc/my site.conf", "maxmemory 4")
	if err != nil || got != "maxmemory=1 maxmemory=2 maxmemory=3 maxmemory=4 maxmemory=5" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestErrorsNameTheLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"maxmemory":                    "maxmemory has no value",
		"maxmemory \"2gb":              "quote that is not closed",
		"maxmemory '2gb' hunter2":      "takes one value",
		"hash-max-listpak-value 128":   "did you mean hash-max-listpack-value?",
		"!hunter2":                     "not a redis.conf directive",
		"REDIS0011\xfa\tredis-ver\x00": "not a redis.conf directive",
		"include redis.conf":           "includes itself",
		"include gone.conf":            "gone.conf",
		"include gone.d/*.conf":        "there is no folder gone.d",
	} {
		_, err := load(t, "redis.conf", "requirepass hunter2\n"+text)
		if err == nil || !strings.HasPrefix(err.Error(), "redis.conf, line 2: ") ||
			!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := parse("f", text, wanted)
		for _, setting := range settings {
			if !slices.Contains(wanted, setting.Name) || strings.ContainsAny(setting.Value, "\r\n") {
				t.Errorf("got %q", setting)
			}
		}
		if strings.Contains(text, "\r") {
			return
		}
		windows, windowsErr := parse("f", strings.ReplaceAll(text, "\n", "\r\n"), wanted)
		if !slices.Equal(settings, windows) || (err == nil) != (windowsErr == nil) {
			t.Errorf("line endings turn %q, %v into %q, %v", settings, err, windows, windowsErr)
		}
	})
}
