package livescan

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseURL(t *testing.T) {
	for url, want := range map[string]string{
		"redis://cache":                         "redis://cache:6379 {  } -1",
		"REDIS://cache:7000/3/\r\n":             "redis://cache:7000 {  } 3",
		"rediss://[::1]:7000?db=2":              "rediss://[::1]:7000 {  } 2",
		"valkey://secret@cache":                 "redis://cache:6379 {  secret} -1",
		"redis://app:p%40ss@cache":              "redis://cache:6379 {app  p@ss} -1",
		"redis://:a@b/c#d?e%@cache/1":           "redis://cache:6379 {  a@b/c#d?e%} 1",
		"redis://cache?user=app&password=a@b":   "redis://cache:6379 {app  a@b} -1",
		"unix://app:secret@/run/redis.sock":     "unix:///run/redis.sock {app  secret} -1",
		"unix:///run/redis@6379.sock?db=4":      "unix:///run/redis@6379.sock {  } 4",
		"redis+sentinel://one,two:26380/shop/5": "redis://one:26379 {  } 5",
	} {
		l, err := parseURL(url, credentials{})
		must(t, err)
		if got := fmt.Sprintf("%s {%s  %s} %d", l.label(l.endpoints[0]), l.user, l.password, l.db); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}

func TestBadURLsAreNotQuoted(t *testing.T) {
	for url, want := range map[string]string{
		"redis://app:secret":           "malformed",
		"redis://cache/secret":         "not a number",
		"redis://cache?auth=secret":    "unknown parameter",
		"redis://:secret@one,two":      "several hosts",
		"https://app:secret@cache/rdb": "not supported",
	} {
		_, err := parseURL(url, credentials{})
		if wantError(t, err, want); strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%s: the error shows the password: %v", url, err)
		}
	}
}
