package cmd

import (
	"errors"
	"strconv"
	"time"
)

// moment is a flag that takes a point in time. It holds Unix seconds, or 0 if not set.
type moment int64

func (m *moment) Set(text string) error {
	if text == "now" {
		*m = moment(time.Now().Unix())
		return nil
	}
	const year5138 = 1e11 // anything later is milliseconds
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && 0 < seconds && seconds < year5138 {
		*m = moment(seconds)
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			*m = moment(t.Unix())
			return nil
		}
	}
	return errors.New("use now, a date such as 2027-01-31 or 2027-01-31T14:00:00Z, or Unix seconds")
}

func (m moment) String() string {
	if m == 0 {
		return ""
	}
	return time.Unix(int64(m), 0).UTC().Format(time.RFC3339)
}

func (moment) Type() string { return "time" }
