package analyzer

import "github.com/rdbcost/rdbcost/analyzer/findings"

// FindingsReport lets Result embed the findings under a name of their own.
type FindingsReport = findings.Report

func (s *summary) findings(r *Result) findings.Report { return findings.Report{} }
