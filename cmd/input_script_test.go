package cmd

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	// bytes FILE TEXT appends a text with Go's escapes to a file.
	scriptCommands["bytes"] = func(ts *testscript.TestScript, _ bool, args []string) {
		text, err := strconv.Unquote(`"` + args[1] + `"`)
		ts.Check(err)
		old, _ := os.ReadFile(ts.MkAbs(args[0]))
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), append(old, text...), 0o666))
	}
	// flip OFFSET FROM TO copies a file with one bit changed.
	scriptCommands["flip"] = func(ts *testscript.TestScript, _ bool, args []string) {
		at, err := strconv.Atoi(args[0])
		ts.Check(err)
		data := []byte(ts.ReadFile(args[1]))
		data[at] ^= 1
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), data, 0o666))
	}
	// holds FOLDER NAME... wants just these names in a folder, hidden ones included.
	scriptCommands["holds"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if names := namesIn(ts.MkAbs(args[0])); !slices.Equal(names, args[1:]) {
			ts.Fatalf("%s holds %q", args[0], names)
		}
	}
	// pack gzip|tar|zip FROM TO
	scriptCommands["pack"] = func(ts *testscript.TestScript, _ bool, args []string) {
		var packed bytes.Buffer
		ts.Check(packInto(&packed, args[0], ts.ReadFile(args[1])))
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), packed.Bytes(), 0o666))
	}
}

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func packInto(out io.Writer, kind, data string) (err error) {
	var archive io.Closer
	switch kind {
	case "tar":
		w := tar.NewWriter(out)
		archive, out, err = w, w, w.WriteHeader(&tar.Header{Name: "dump.rdb", Size: int64(len(data))})
	case "zip":
		w := zip.NewWriter(out)
		archive = w
		out, err = w.Create("dump.rdb")
	default:
		w := gzip.NewWriter(out)
		archive, out = w, w
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, data)
	return errors.Join(err, archive.Close())
}
