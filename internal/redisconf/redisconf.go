// Package redisconf reads chosen settings from a redis.conf or valkey.conf.
//
// It parses only the values that are asked for, so a password in the file is
// never held in a result or an error.
package redisconf

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rdbcost/rdbcost/internal/spelling"
	"github.com/rdbcost/rdbcost/internal/textfile"
)

const (
	maxFileBytes = 4 << 20
	maxFiles     = 256
)

// Setting is one directive with its value.
type Setting struct {
	Name, Value string
	// Place is the file and line, for errors.
	Place string
}

// Config is what a file and those that it includes say.
type Config struct {
	// Settings are in the order in which a server reads them: the last wins.
	Settings []Setting
	// Files are the paths that were read.
	Files []string

	wanted []string
}

// Load reads the directives named in wanted, each of which takes one value.
func Load(path string, wanted []string) (*Config, error) {
	config := &Config{wanted: append(slices.Clip(wanted), "include")}
	return config, config.load(path, nil)
}

func (c *Config) load(path string, includedBy []string) error {
	if slices.Contains(includedBy, filepath.Clean(path)) {
		return fmt.Errorf("%s includes itself", path)
	}
	if c.Files = append(c.Files, path); len(c.Files) > maxFiles {
		return fmt.Errorf("more than %d files are included", maxFiles)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := textfile.Read(file, maxFileBytes)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	settings, err := parse(path, string(text), c.wanted)
	if err != nil {
		return err
	}
	includedBy = append(slices.Clip(includedBy), filepath.Clean(path))
	for _, setting := range settings {
		if setting.Name != "include" {
			c.Settings = append(c.Settings, setting)
		} else if err := c.include(setting.Value, includedBy); err != nil {
			return fmt.Errorf("%s: include: %w", setting.Place, err)
		}
	}
	return nil
}

// include reads the files that a pattern names. A server resolves a relative
// one from its working folder, for which the first file's folder stands in.
func (c *Config) include(pattern string, includedBy []string) (err error) {
	hasWildcard := strings.ContainsAny(pattern, "*?[")
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(filepath.Dir(includedBy[0]), pattern)
	}
	paths := []string{pattern}
	if hasWildcard {
		// A missing folder means that the file was copied without its includes.
		if dirs, _ := filepath.Glob(filepath.Dir(pattern)); len(dirs) == 0 {
			return fmt.Errorf("there is no folder %s", filepath.Dir(pattern))
		}
		if paths, err = filepath.Glob(pattern); err != nil {
			return err
		}
	}
	for _, path := range paths {
		if err := c.load(path, includedBy); err != nil {
			return err
		}
	}
	return nil
}

func parse(path, text string, wanted []string) (settings []Setting, err error) {
	// Beyond a server's own syntax, this takes name=value and name: value, as
	// parameter groups and Helm charts write them.
	directive := regexp.MustCompile(`^(?:--)?["']?([a-zA-Z][\w.-]*)["']?(?:[\s\p{Zs}]*[=:][\s\p{Zs}]*|[\s\p{Zs}]+|$)`)
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		line = strings.TrimFunc(line, isBlank)
		if line == "" || line[0] == '#' {
			continue
		}
		place := fmt.Sprintf("%s, line %d", path, number)
		head := directive.FindStringSubmatch(line)
		if head == nil || strings.Contains(line, "\x00") {
			return nil, fmt.Errorf("%s: not a redis.conf directive, which is a name and its value", place)
		}
		name := strings.ReplaceAll(strings.ToLower(head[1]), "_", "-")
		if !slices.Contains(wanted, name) {
			if meant := misspelling(name, wanted); meant != "" {
				return nil, fmt.Errorf("%s: no server knows %s: did you mean %s?", place, name, meant)
			}
			continue
		}
		value, err := oneValue(line[len(head[0]):])
		if err != nil {
			return nil, fmt.Errorf("%s: %s %w", place, name, err)
		}
		settings = append(settings, Setting{Name: name, Value: value, Place: place})
	}
	return settings, nil
}

// isBlank also covers the marks that joined files and DOS editors leave.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\x1a' }

// misspelling returns the wanted name that an unknown one is a slip for, if
// any. Ignoring such a line would price the data under the default in silence.
func misspelling(name string, wanted []string) string {
	if nearest, edits := spelling.Nearest(name, wanted); edits <= 2 && len(name) >= len("maxmemory")-1 {
		return nearest
	}
	return ""
}

// oneValue reads a bare or quoted value, which a comment may follow.
func oneValue(text string) (string, error) {
	for _, quotes := range [][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"‘", "’"}} {
		inside, isQuoted := strings.CutPrefix(text, quotes[0])
		if !isQuoted {
			continue
		}
		value, rest, closed := strings.Cut(inside, quotes[1])
		if !closed {
			return "", errors.New("has a quote that is not closed")
		}
		if withoutComment(rest) != "" {
			return "", errors.New("takes one value")
		}
		return strings.ReplaceAll(value, `\\`, `\`), nil
	}
	if value := withoutComment(text); value != "" {
		return value, nil
	}
	return "", errors.New("has no value")
}

func withoutComment(text string) string {
	text, _, _ = strings.Cut(text, "#")
	return strings.TrimFunc(text, isBlank)
}
