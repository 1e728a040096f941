package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/analyzer/budget"
	"github.com/rdbcost/rdbcost/internal/signature"
)

// limitFlags say what check holds the keys to.
type limitFlags struct {
	budget, baseline, publicKey string
	key                         signature.PublicKey
	// rule is made by the flags that are named after a rule's fields.
	rule budget.Rule
}

// limits are what the flags and their files say.
type limits struct {
	budget.Budget
	baseline   *budget.Baseline
	fromReport bool
}

func (f *limitFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	field := func(flag string) func(string) error {
		return func(text string) error { return f.rule.Set(strings.ReplaceAll(flag, "-", "_"), text) }
	}
	value := func(flag, usage string) { flags.Func(flag, usage, field(flag)) }
	list := func(flag, usage string) {
		flags.Func(flag, usage, func(items string) (err error) {
			for item := range strings.SplitSeq(items, ",") {
				err = errors.Join(err, field(flag)(item))
			}
			return err
		})
	}
	pathFlag(cmd, &f.budget, "budget", "judge the rules in this YAML or JSON `file`")
	value("max-key-bytes", "fail on a key above this `size`")
	value("max-elements", "fail on a key with more than this `number` of elements")
	value("max-total-bytes", "fail on a total above this `size`")
	value("max-keys", "fail on more than this `number` of keys")
	value("max-growth", "fail on a total this `amount` above the baseline, such as 10% or 50MiB")
	flags.BoolFunc("require-ttl", "fail on a key without a TTL", field("require-ttl"))
	value("match", "apply those limits only to names that match this Redis `glob`; repeatable")
	list("type", "apply them only to these `types`, such as hash,zset")
	list("db", "apply them only to these `databases`")
	flags.BoolFunc("allow-empty", "let them pass where they apply to no key", field("allow-empty"))
	pathFlag(cmd, &f.baseline, "baseline", "measure growth from this `file`, of --write-baseline or of scan --format json")
	pathFlag(cmd, &f.publicKey, "public-key", "require the budget and baseline to be signed for the key in this `file`")
}

// pathFlag refuses an empty path, so that an unset variable cannot turn a safeguard off.
func pathFlag(cmd *cobra.Command, path *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		switch {
		case text == "":
			return errors.New("the path is empty")
		case *path != "":
			return errors.New("the flag takes one file, and is given twice")
		}
		*path = text
		return nil
	})
}

func (f *limitFlags) given() bool {
	return f.budget+f.baseline+f.publicKey != "" || f.rule.HasLimit() || !f.rule.Whole()
}

func (f *limitFlags) files() []string {
	return []string{f.budget, f.budget + ".sig", f.baseline, f.baseline + ".sig", f.publicKey}
}

func (f *limitFlags) load() (l *limits, err error) {
	switch {
	case f.budget == "" && !f.rule.HasLimit():
		return nil, errors.New("no limit is given: pass --budget FILE or a flag such as --max-key-bytes 10MiB; --init writes a first budget")
	case !f.rule.HasLimit() && (!f.rule.Whole() || f.rule.AllowEmpty):
		return nil, errors.New("--match, --type, --db and --allow-empty go with the --max-* flags, not with --budget: set them in its rules")
	case f.publicKey != "" && f.budget+f.baseline == "":
		return nil, errors.New("--public-key has nothing to verify without --budget or --baseline")
	case f.publicKey != "":
		if f.key, err = readPublicKey(f.publicKey); err != nil {
			return nil, err
		}
	}
	l = &limits{}
	if err := f.parseSigned("budget", f.budget, budget.MaxFileBytes, l.parseBudget); err != nil {
		return nil, err
	}
	if f.rule.HasLimit() {
		l.Budget = append(l.Budget, f.rule)
	}
	return l, f.parseSigned("baseline", f.baseline, analyzer.MaxSavedBytes, l.parseBaseline)
}

// parseSigned reads a file, if one is named, just once: the bytes that are
// verified are the bytes that are parsed.
func (f *limitFlags) parseSigned(role, path string, limit int64, parse func([]byte) error) error {
	if path == "" {
		return nil
	}
	content, err := readFile(role, path, limit)
	if err != nil {
		return err
	}
	if f.publicKey != "" {
		err = verifyContent(f.key, path, content)
	}
	if err == nil {
		err = parse(content)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", role, path, err)
	}
	return nil
}

func (l *limits) parseBudget(content []byte) (err error) {
	l.Budget, err = budget.Parse(content)
	return err
}

func (l *limits) parseBaseline(content []byte) (err error) {
	l.baseline, err = budget.ParseBaseline(content)
	if l.fromReport = errors.Is(err, budget.ErrSavedReport); l.fromReport {
		l.baseline, err = l.BaselineFromReport(content)
	}
	return err
}
