package cmd

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// hideURLPasswords blanks the credentials in whatever looks like a URL.
func hideURLPasswords(text string) string {
	text = regexp.MustCompile(`([a-zA-Z]:/{1,3})[^\s"'/][^\s"']*@`).ReplaceAllString(text, "${1}***@")
	return regexp.MustCompile(`(?i)([?&]pass\w*=)[^\s"'&]*`).ReplaceAllString(text, "${1}***")
}

// hideTypedPasswords blanks what an argument holds between a colon and an @,
// however its URL was mistyped: cobra and the file system quote arguments in
// their errors. Key names with e-mail addresses in them stay as they are.
func hideTypedPasswords(text string, args []string) string {
	credentials := regexp.MustCompile(`(?s):/{0,3}(.+@)`)
	for _, arg := range args {
		if match := credentials.FindStringSubmatch(arg); match != nil {
			quoted := strconv.Quote(match[1])
			text = strings.NewReplacer(match[1], "***@", quoted[1:len(quoted)-1], "***@").Replace(text)
		}
	}
	return text
}

// withoutKey leaves out the argument that the command takes for a key's name, if there is one.
func withoutKey(args []string, ran *cobra.Command) []string {
	at := slices.Index(strings.Fields(ran.Use)[1:], "KEY")
	if at < 0 || strings.Contains(ran.Flags().Arg(at), ":/") {
		return args
	}
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == ran.Flags().Arg(at) })
}
