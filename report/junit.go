package report

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/rdbcost/rdbcost/analyzer/budget"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
	Notes   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// WriteJUnit writes a verdict as JUnit XML, with a suite for each rule and a
// case for each limit. JUnit has no warnings: one passes, with its text as output.
func WriteJUnit(w io.Writer, verdict *budget.Verdict) error {
	suites := junitSuites{junitCounts: junitCounts{Name: "rdbcost check"}}
	for _, rule := range verdict.Rules {
		suite := junitSuite{junitCounts: junitCounts{Name: Printable(rule.Name), Tests: len(rule.Checks)}, Notes: strings.Join(verdict.Notes, "\n")}
		for _, check := range rule.Checks {
			testCase := newJUnitCase(rule, check)
			if testCase.Failure != nil {
				suite.Failures++
			}
			if testCase.Skipped != nil {
				suite.Skipped++
			}
			suite.Cases = append(suite.Cases, testCase)
		}
		suites.Tests, suites.Failures = suites.Tests+suite.Tests, suites.Failures+suite.Failures
		suites.Suites = append(suites.Suites, suite)
	}
	text, err := xml.MarshalIndent(suites, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	return err
}

func newJUnitCase(rule budget.RuleVerdict, check budget.Check) junitCase {
	testCase := junitCase{Class: Printable(rule.Name), Name: limitTitle(check)}
	switch check.Status {
	case budget.Skipped:
		testCase.Skipped = &junitOutcome{Message: skippedGrowth}
	case budget.Pass:
		actual, allowed, headroom := limitFigures(check)
		testCase.Output = Say("actual {}, allowed {}, headroom {}", actual, allowed, headroom).String()
	case budget.Warn:
		testCase.Output = plainText(breach(rule, check))
	case budget.Fail:
		item := breach(rule, check)
		testCase.Failure = &junitOutcome{Message: Printable(item.Text.String()), Detail: plainText(item)}
	}
	return testCase
}

func plainText(item Item) string {
	var text strings.Builder
	_ = Terminal{}.Write(&text, Document{Sections: []Section{{Blocks: []Block{List{item}}}}}) // a Builder takes all
	return text.String()
}
