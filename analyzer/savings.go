package analyzer

import "github.com/rdbcost/rdbcost/analyzer/savings"

// SavingsReport lets Result embed the savings under a name of their own.
type SavingsReport = savings.Report

func (s *summary) savings() (savings.Report, error) {
	return savings.Report{Savings: []savings.Saving{}}, nil
}
