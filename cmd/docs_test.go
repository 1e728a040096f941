package cmd

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A console block is a command and its output, in which a line of … stands for any lines.
func TestDocumentedScreensAreReal(t *testing.T) {
	t.Chdir("..")
	screens := regexp.MustCompile("(?s)```console\n\\$ rdbcost ([^\n]*)\n(.*?)```")
	for _, page := range []string{"README.md", "docs/diff.md"} {
		screen := screens.FindStringSubmatch(string(checked(os.ReadFile(page))))
		rest, _ := outputOf(t, 0, strings.Fields(screen[1])...)
		for part := range strings.SplitSeq(screen[2], "…\n") {
			var found bool
			if _, rest, found = strings.Cut(rest, part); !found {
				t.Fatalf("%s shows what the command does not print:\n%s", page, part)
			}
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	links, punctuation := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w\n# -]`)
	for _, page := range append(checked(filepath.Glob("../docs/*.md")), "../README.md") {
		for _, link := range links.FindAllStringSubmatch(string(checked(os.ReadFile(page))), -1) {
			path := page
			if link[1] != "" {
				path = filepath.Join(filepath.Dir(page), link[1])
			}
			text, err := os.ReadFile(path)
			anchors := strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(string(text), "")), " ", "-")
			if err != nil || link[2] != "" && !strings.Contains(anchors, "#-"+link[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}
