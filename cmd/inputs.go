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

	"github.com/rdbcost/rdbcost/rdbparse"
)

const stdinArg = "-"

// input is one file, standard input or URL among a command's sources.
type input struct {
	arg   string
	isURL bool
	info  os.FileInfo // nil for a URL, and where standard input is no file
}

func (in input) label() string {
	switch {
	case in.arg == stdinArg:
		return "standard input"
	case in.isURL:
		return "a URL" // which may hold a password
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
			switch {
			case twin < 0:
			case inputs[twin].arg == in.arg:
				return nil, fmt.Errorf("%s is given twice, and the keys of the same source would count twice", in.label())
			default:
				return nil, fmt.Errorf("%s and %s are the same source, whose keys would count twice", inputs[twin].label(), in.label())
			}
			inputs = append(inputs, in)
		}
	}
	return inputs, nil
}

func expand(arg string, stdin os.FileInfo) ([]input, error) {
	if arg == stdinArg {
		if stdin != nil && stdin.Mode()&fs.ModeCharDevice != 0 {
			return nil, errors.New("nothing is piped to standard input: try redis-cli --rdb - | rdbcost scan -")
		}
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
	case strings.EqualFold(filepath.Ext(arg), ".dfs"):
		// The summary file of such a snapshot would pass for a dump with no keys.
		return nil, fmt.Errorf("%s: %w", arg, rdbparse.ErrDragonfly)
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

// folder is the names in a folder that are not hidden. Those of subfolders end in a slash.
type folder []string

func (f folder) named(pattern string) folder {
	syntax := regexp.MustCompile("(?i)" + pattern)
	return slices.DeleteFunc(slices.Clone(f), func(name string) bool { return !syntax.MatchString(name) })
}

// unfinishedDump is the name that a server saves under, until the dump is whole.
const unfinishedDump = `^temp-\d+(\.\d+)?\.rdb$`

// expandFolder lists a folder's dumps or, if it has none, its saved reports.
func expandFolder(dir string) (inputs []input, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, cannotRead(dir, err)
	}
	var all folder
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case entry.IsDir():
			all = append(all, name+"/")
		default:
			all = append(all, name)
		}
	}
	names, err := all.sources()
	if err != nil {
		return nil, fmt.Errorf("%s %w", dir, err)
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		if err != nil {
			return nil, cannotRead(path, err)
		}
		inputs = append(inputs, input{arg: path, info: info})
	}
	return inputs, nil
}

// sources picks the files to read. An error continues a sentence about the folder.
func (f folder) sources() (folder, error) {
	const getADump = "get a full dump with BGSAVE or `redis-cli --rdb dump.rdb`"
	if len(f.named(`\.aof\.manifest$|\.\d+\.base\.(rdb|aof)$`)) > 0 {
		return nil, errors.New("is an append-only folder, whose base file lacks every write since the last rewrite: " +
			getADump + ", or name the .base.rdb file to read it as it is")
	}
	// A dump that is packed in another way is listed too: an error is better than a missing shard.
	dumps, unfinished := f.named(`\.rdb(\.(gz|zst|zstd|lz4|xz|bz2|zip))?$`), f.named(unfinishedDump)
	dumps = slices.DeleteFunc(dumps, func(name string) bool { return slices.Contains(unfinished, name) })
	switch reports := f.named(`\.json$`); {
	case len(dumps) > 0:
		return dumps, nil
	case len(unfinished) > 0:
		return nil, fmt.Errorf("holds only %s, a dump that is still being written: wait for the save to finish", unfinished[0])
	case len(f.named(`\.aof$|^appendonlydir/$`)) > 0:
		return nil, errors.New("holds append-only files and no dump: " + getADump)
	case len(f.named(`\.dfs$`)) > 0:
		return nil, fmt.Errorf("holds no dump: %w", rdbparse.ErrDragonfly)
	case len(reports) > 0:
		return reports, nil
	}
	return nil, errors.New("holds no dump (*.rdb, *.rdb.gz, *.rdb.zst, *.rdb.lz4) and no saved report (*.json); subfolders are not searched")
}
