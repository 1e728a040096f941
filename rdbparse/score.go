package rdbparse

import (
	"errors"
	"strconv"

	"github.com/rdbcost/rdbcost/keyspace"
)

// exactPowersOfTen are those that a short decimal needs. A float64 holds each exactly.
var exactPowersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

func (c *cursor) parseScore(text []byte) float64 {
	if score, ok := parseShortDecimal(text); ok {
		return score
	}
	score, err := strconv.ParseFloat(string(text), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		c.failf("a score of the %s is not a number", keyspace.ZSet)
	}
	return score
}

// parseShortDecimal reads the likes of 12.5, several times as fast as strconv.
// With at most 15 digits both operands are exact, so the quotient rounds right.
func parseShortDecimal(text []byte) (float64, bool) {
	if len(text) < 3 || len(text) > len(exactPowersOfTen) {
		return 0, false
	}
	var digits int64
	point := -1
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
		case c == '.' && point < 0:
			point = i
		default:
			return 0, false
		}
	}
	if point < 0 {
		return 0, false
	}
	return float64(digits) / exactPowersOfTen[len(text)-1-point], true
}
