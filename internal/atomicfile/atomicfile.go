// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what fill writes, unless fill fails or
// ctx ends first. The old file's permissions stay, and so does a symbolic link
// to it. A device or pipe cannot be replaced, so it is simply written to.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	if isSpecial(path) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return describe(path, err)
		}
		return errors.Join(fill(writer{file, path}), describe(path, file.Close()))
	}
	temp, target, err := createBeside(path)
	if err != nil {
		return describe(path, err)
	}
	defer discard(temp)
	// fill may be blocked on input for good, while the program exits.
	defer context.AfterFunc(ctx, func() { discard(temp) })()

	if err := errors.Join(fill(writer{temp, path}), ctx.Err()); err != nil {
		return err
	}
	if err := cmp.Or(temp.Sync(), temp.Close()); err != nil {
		return describe(path, err)
	}
	return describe(path, os.Rename(temp.Name(), target))
}

// Check finds out early what would keep Write from starting.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", path)
	}
	if isSpecial(path) {
		return nil
	}
	temp, _, err := createBeside(path)
	if err == nil {
		discard(temp)
	}
	return describe(path, err)
}

func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

// createBeside makes an empty file that can be renamed to target, the file that path leads to.
func createBeside(path string) (temp *os.File, target string, err error) {
	mode := fs.FileMode(0o666)
	old, err := os.Stat(path)
	switch {
	case err == nil && old.Mode()&0o222 == 0:
		return nil, "", errors.New("it is read-only") // which a rename would pass over
	case err == nil:
		mode = old.Mode().Perm()
	case !errors.Is(err, fs.ErrNotExist):
		return nil, "", err
	}
	target = follow(path)
	dir, _ := filepath.Split(target)
	temp, err = os.OpenFile(dir+".rdbcost-"+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil && old != nil {
		_ = temp.Chmod(mode) // undoes the umask, where the file system has modes
	}
	return temp, target, err
}

// follow returns where a chain of links ends, whether or not a file is there.
// It cleans no path, since ".." after a linked folder is not that link's parent.
func follow(path string) string {
	for {
		next, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(next) {
			next = dir + next
		}
		path = next
	}
}

func discard(temp *os.File) {
	_ = temp.Close()
	_ = os.Remove(temp.Name())
}

type writer struct {
	file *os.File
	path string
}

func (w writer) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, describe(w.path, err)
}

// describe names the file that the user asked for, not the temporary one.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
