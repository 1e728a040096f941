package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const stdinArg = "-"

// input is one file, standard input or URL among a command's sources.
type input struct {
	arg   string
	isURL bool
	info  os.FileInfo // nil for a URL, and where standard input is no file
}

func (in input) label() string {
	if in.arg == stdinArg {
		return "standard input"
	}
	return in.arg
}

// isPipe reports whether the input is a stream of unknown length.
func (in input) isPipe() bool { return !in.isURL && (in.info == nil || !in.info.Mode().IsRegular()) }

// findInputs turns arguments into inputs, without reading any of them.
func findInputs(args []string, stdin os.FileInfo) (inputs []input, err error) {
	for _, arg := range args {
		found, err := expand(arg, stdin)
		if err != nil {
			return nil, err
		}
		for _, in := range found {
			twin := slices.IndexFunc(inputs, func(other input) bool {
				return other.arg == in.arg || os.SameFile(other.info, in.info)
			})
			if twin >= 0 {
				return nil, fmt.Errorf("%s and %s are the same source, whose keys would count twice", inputs[twin].label(), in.label())
			}
			inputs = append(inputs, in)
		}
	}
	return inputs, nil
}

func expand(arg string, stdin os.FileInfo) ([]input, error) {
	if arg == stdinArg {
		return []input{{arg: arg, info: stdin}}, nil
	}
	if regexp.MustCompile(`^[a-zA-Z][\w+.-]+://`).MatchString(arg) {
		return []input{{arg: arg, isURL: true}}, nil
	}
	info, err := os.Stat(arg)
	switch {
	case err != nil:
		return nil, cannotRead(arg, err)
	case info.IsDir():
		return expandFolder(arg)
	}
	return []input{{arg: arg, info: info}}, nil
}

func cannotRead(arg string, err error) error {
	if errors.Is(err, fs.ErrNotExist) && regexp.MustCompile(`(?i)^(rediss?|valkeys?|unix):|:\d+(/\d*)?$|:.*@`).MatchString(arg) {
		// The argument is left out, as a mistyped URL may hold a password anywhere.
		return errors.New("a source is neither a file nor a URL: write a server as redis://host:6379, rediss://host:6379 or unix:///path")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", arg, err)
}

// expandFolder lists a folder's dumps or, if it has none, its saved reports.
func expandFolder(dir string) ([]input, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, cannotRead(dir, err)
	}
	named := func(pattern string) (paths []string) {
		syntax := regexp.MustCompile("(?i)" + pattern)
		for _, entry := range entries {
			if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && syntax.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
		return paths
	}
	if len(named(`\.aof\.manifest$|\.base\.(rdb|aof)$`)) > 0 {
		return nil, fmt.Errorf("%s is an append-only folder, whose base file lacks every write since the last rewrite: "+
			"get a full dump with BGSAVE or 'redis-cli --rdb dump.rdb', or name the .base.rdb file to read it as it is", dir)
	}
	// A server saves to temp-PID.rdb, and renames that when it is whole.
	unfinished := named(`^temp-[\d.-]+\.rdb$`)
	paths := slices.DeleteFunc(named(`\.rdb(\.(gz|zst|zstd|lz4))?$`), func(path string) bool { return slices.Contains(unfinished, path) })
	if len(paths) == 0 {
		paths = named(`\.json$`)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no dump (*.rdb, *.rdb.gz, *.rdb.zst, *.rdb.lz4) and no saved report (*.json); subfolders are not searched", dir)
	}
	inputs := make([]input, len(paths))
	for i, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, cannotRead(path, err)
		}
		inputs[i] = input{arg: path, info: info}
	}
	return inputs, nil
}
