package atomicfile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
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

func writeText(t *testing.T, path, text string) error {
	return Write(t.Context(), path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func TestALinkToAMissingFileStaysALink(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.MkdirAll("deep/er", 0o777), os.Symlink("deep/er", "short"), os.Symlink("../report", "short/latest"),
		writeText(t, "short/latest", "new")); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile("deep/report"); string(got) != "new" {
		t.Errorf("the link's target holds %q", got)
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("approved", []byte("old"), 0o444), os.Symlink("loop", "loop")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"approved", "loop", ".", "missing/report", "approved/report"} {
		for _, err := range []error{Check(path), writeText(t, path, "new")} {
			if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") || strings.Contains(err.Error(), ".tmp") {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	if left, _ := os.ReadDir("."); len(left) != 2 {
		t.Errorf("the folder holds %v", left)
	}
}
