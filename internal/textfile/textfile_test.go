package textfile

import (
	"crypto/rand"
	"strings"
	"testing"
)

func TestReadDecodes(t *testing.T) {
	for _, saved := range []string{"aé", "\xef\xbb\xbfaé", "\xff\xfea\x00\xe9\x00", "\xfe\xff\x00a\x00\xe9"} {
		text, err := Read(strings.NewReader(saved), int64(len(saved)))
		if string(text) != "aé" || err != nil {
			t.Errorf("Read(%q) = %q, %v", saved, text, err)
		}
	}
}

func TestReadRefusesEndlessInput(t *testing.T) {
	if _, err := Read(rand.Reader, 1024); err == nil || !strings.Contains(err.Error(), "1.00 KiB") {
		t.Errorf("got %v, want an error that names the limit", err)
	}
}
