package atomicfile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestOldFileSurvivesUntilTheNewOneIsWhole(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "report"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.Symlink("report", link)); err != nil {
		t.Fatal(err)
	}
	ended, end := context.WithCancel(t.Context())
	end()
	for _, c := range []struct {
		ctx     context.Context
		failure error
		want    string
	}{{t.Context(), io.ErrUnexpectedEOF, "old"}, {ended, nil, "old"}, {t.Context(), nil, "new"}} {
		err := Write(c.ctx, link, func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, c.failure)
		})
		got, _ := os.ReadFile(path)
		if string(got) != c.want || (err == nil) != (c.want == "new") {
			t.Errorf("file holds %q after error %v, want %q", got, err, c.want)
		}
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("mode became %v", info.Mode())
	}
}
