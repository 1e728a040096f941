package cmd

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rdbcost/rdbcost/internal/atomicfile"
	"github.com/rdbcost/rdbcost/report"
)

type format string

const (
	formatTable    format = "table"
	formatJSON     format = "json"
	formatMarkdown format = "markdown"
	formatHTML     format = "html"
	formatCSV      format = "csv"
	formatJSONL    format = "jsonl"
	formatParquet  format = "parquet"
	formatJUnit    format = "junit"
)

var formatByExtension = map[string]format{
	".json": formatJSON, ".md": formatMarkdown, ".markdown": formatMarkdown, ".html": formatHTML, ".htm": formatHTML,
	".csv": formatCSV, ".jsonl": formatJSONL, ".ndjson": formatJSONL, ".parquet": formatParquet, ".xml": formatJUnit,
}

// outputFlags say where a command's result goes, and in what form. A command
// calls prepare before its work, and write or writeReport after.
type outputFlags struct {
	format format
	path   string
	color  string
	width  uint16
	quiet  bool

	cmd     *cobra.Command
	formats []format
}

// register adds the flags. The first format is the default.
func (o *outputFlags) register(cmd *cobra.Command, formats ...format) {
	o.cmd, o.formats, o.color = cmd, formats, "auto"
	flags := cmd.Flags()
	flags.SortFlags = false
	choiceFlag(cmd, &o.format, "format", "output `format`, else from -o's extension", formats...)
	flags.StringVarP(&o.path, "output", "o", "", "write to this `file`, whole or not at all")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "show no progress or notes on standard error")
	choiceFlag(cmd, &o.color, "color", "`when` to use colour", "auto", "always", "never")
	if slices.Contains(formats, formatTable) {
		flags.Uint16Var(&o.width, "width", 0, "fit tables to this many `columns` (default: the terminal's)")
	}
}

// prepare settles the format and refuses a file that cannot be written or
// that is one of the inputs. Empty paths are ignored, and - is standard input.
func (o *outputFlags) prepare(inputs ...string) error {
	if o.format == "" {
		implied, known := formatByExtension[strings.ToLower(filepath.Ext(o.path))]
		switch {
		case !known:
			implied = o.formats[0]
		case !slices.Contains(o.formats, implied):
			return usageError(o.cmd, fmt.Errorf("the name %s implies %s, which %s does not write: choose a --format", o.path, implied, o.cmd.Name()))
		}
		o.format = implied
	}
	if o.stream() != nil {
		return nil
	}
	if target, err := os.Stat(o.path); err == nil && target.Mode().IsRegular() {
		for _, input := range inputs {
			info, _ := os.Stat(input)
			if input == "-" {
				info = statStream(o.cmd.InOrStdin())
			}
			if os.SameFile(info, target) {
				return fmt.Errorf("%s is an input: choose another file for -o", o.path)
			}
		}
		// As in `scan -o *.rdb`, where the shell makes the first dump the output.
		if regexp.MustCompile(`(?i)\.(rdb|aof)(\.(gz|zst|zstd|lz4))?$`).MatchString(o.path) {
			return fmt.Errorf("%s is named like a dump: choose another file for -o", o.path)
		}
	}
	return atomicfile.Check(o.path)
}

// stream returns the standard stream that the output goes to, if any. Paths
// such as /dev/stdout must not be replaced, even where they lead to a file.
func (o *outputFlags) stream() io.Writer {
	if o.path == "" || o.path == "-" {
		return o.cmd.OutOrStdout()
	}
	target, _ := os.Stat(o.path)
	for _, stream := range []io.Writer{o.cmd.OutOrStdout(), o.cmd.ErrOrStderr()} {
		if os.SameFile(target, statStream(stream)) {
			return stream
		}
	}
	return nil
}

// write sends what fill writes to the output.
func (o *outputFlags) write(fill func(io.Writer) error) error {
	if stream := o.stream(); stream != nil {
		return fill(stream)
	}
	return atomicfile.Write(o.cmd.Context(), o.path, fill)
}

// writeReport writes result as JSON, or the document that view makes of it.
func writeReport[T any](o *outputFlags, result T, view func(T) report.Document) error {
	return o.write(func(w io.Writer) error {
		switch o.format {
		case formatJSON:
			return report.WriteJSON(w, result)
		case formatMarkdown:
			return report.WriteMarkdown(w, view(result))
		case formatHTML:
			return report.WriteHTML(w, view(result))
		default:
			return o.terminal().Write(w, view(result))
		}
	})
}

func (o *outputFlags) terminal() report.Terminal {
	width, onTerminal := terminalWidth(o.stream())
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 && o.stream() != nil {
		width = columns
	}
	if o.width > 0 {
		width = int(o.width)
	}
	wanted := onTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return report.Terminal{Width: width, Color: o.color == "always" || o.color == "auto" && wanted}
}

// note tells the user something beside the result, unless they asked for quiet.
func (o *outputFlags) note(message string) {
	if !o.quiet {
		tell(o.cmd.ErrOrStderr(), message)
	}
}

func terminalWidth(stream io.Writer) (width int, isTerminal bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return max(width, 0), err == nil
}

// statStream describes the file behind a stream, or returns nil.
func statStream[T any](stream T) os.FileInfo {
	file, ok := any(stream).(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}
