package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words, in any letter case.
type choice[T ~string] struct {
	value   *T
	allowed []string
}

// choiceFlag adds a flag whose words are checked, listed in help and completed.
func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, allowed ...T) {
	flag := choice[T]{value: value}
	for _, word := range allowed {
		flag.allowed = append(flag.allowed, string(word))
	}
	cmd.Flags().Var(flag, name, usage+": "+strings.Join(flag.allowed, ", "))
	completeWith(cmd, name, flag.allowed)
}

func completeWith(cmd *cobra.Command, flag string, words []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func (c choice[T]) Set(word string) error {
	word = strings.ToLower(word)
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = T(word)
	return nil
}

func (c choice[T]) String() string { return string(*c.value) }
func (choice[T]) Type() string     { return "word" }
