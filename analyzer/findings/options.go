package findings

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdbcost/rdbcost/internal/bytesize"
)

// threshold is a figure that decides whether something is a finding.
type threshold uint8

const (
	bigString threshold = iota
	hugeString
	bigElements
	hugeElements
	bigBytes
	longName
	tinyKeys
	nearEntries
	overEntries
	overValue
	spikeKeys
	expiredShare
	ttlShare
	strayKeys
	emptyKeys
	hotCounter
	expiringSoon
	coldIdle
	pendingEntries
	tagShare
	nearLimit
	evictableShare
	fragmentedShare
	fragmentedBytes
	minWaste
	minShare
	numThresholds
)

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	// Shares are held in hundredths of a percent.
	percent = 100
	whole   = 100 * percent
)

var thresholds = [numThresholds]struct {
	name    string
	parse   func(text string) (int64, error)
	initial int64
}{
	bigString:       {"big-string", bytesize.Parse, 10 << 10},
	hugeString:      {"huge-string", bytesize.Parse, 1 << 20},
	bigElements:     {"big-elements", parseCount, 10_000},
	hugeElements:    {"huge-elements", parseCount, 1_000_000},
	bigBytes:        {"big-bytes", bytesize.Parse, 5 << 20},
	longName:        {"long-name", bytesize.Parse, 128},
	tinyKeys:        {"tiny-keys", parseCount, 100_000},
	nearEntries:     {"near-entries", parseShare, 90 * percent},
	overEntries:     {"over-entries", parseShare, 25 * percent},
	overValue:       {"over-value", parseShare, 100 * percent},
	spikeKeys:       {"spike-keys", parseCount, 1000},
	expiredShare:    {"expired-share", parseShare, 25 * percent},
	ttlShare:        {"ttl-share", parseShare, 50 * percent},
	strayKeys:       {"stray-keys", parseCount, 10},
	emptyKeys:       {"empty-keys", parseCount, 1000},
	hotCounter:      {"hot-counter", parseCount, 100},
	expiringSoon:    {"expiring-soon", parseSeconds, 5 * minute},
	coldIdle:        {"cold-idle", parseSeconds, 30 * day},
	pendingEntries:  {"pending-entries", parseCount, 1000},
	tagShare:        {"tag-share", parseShare, 10 * percent},
	nearLimit:       {"near-limit", parseShare, 80 * percent},
	evictableShare:  {"evictable-share", parseShare, 10 * percent},
	fragmentedShare: {"fragmented-share", parseShare, 50 * percent},
	fragmentedBytes: {"fragmented-bytes", bytesize.Parse, 10 << 20},
	minWaste:        {"min-waste", bytesize.Parse, 64 << 10},
	minShare:        {"min-share", parseShare, percent / 10},
}

// largestThreshold keeps the arithmetic on thresholds from overflowing.
const largestThreshold = 1 << 48

// Options are the thresholds. The zero value is the default. As JSON they are
// an object of those that differ from it.
type Options struct {
	offsets [numThresholds]int64 // from the defaults
}

// ThresholdNames lists the names that Set takes.
func ThresholdNames() []string {
	names := make([]string, numThresholds)
	for i := range thresholds {
		names[i] = thresholds[i].name
	}
	return names
}

// Set gives a threshold a value as people write it: 100KiB, 5000, 10% or 7d.
func (o *Options) Set(name, text string) error {
	t, err := thresholdNamed(name)
	if err != nil {
		return err
	}
	value, err := thresholds[t].parse(strings.TrimSpace(text))
	if err != nil {
		return err
	}
	return o.set(t, value)
}

func thresholdNamed(name string) (threshold, error) {
	i := slices.Index(ThresholdNames(), strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return 0, fmt.Errorf("unknown threshold %q: use one of %s", name, strings.Join(ThresholdNames(), ", "))
	}
	return threshold(i), nil
}

func (o *Options) set(t threshold, value int64) error {
	if value < 0 || value > largestThreshold {
		return fmt.Errorf("threshold %s is out of range", thresholds[t].name)
	}
	o.offsets[t] = value - thresholds[t].initial
	return nil
}

// levels are the values of all thresholds.
type levels [numThresholds]int64

func (o Options) levels() levels {
	values := levels(o.offsets)
	for t := range values {
		values[t] += thresholds[t].initial
	}
	return values
}

// of applies a threshold that is a share to an amount.
func (l *levels) of(share threshold, amount int64) int64 {
	return int64(min(math.Ceil(float64(amount)*float64(l[share])/whole), math.MaxInt64/2))
}

// MarshalJSON implements json.Marshaler.
func (o Options) MarshalJSON() ([]byte, error) {
	changed := map[string]int64{}
	for t, value := range o.levels() {
		if o.offsets[t] != 0 {
			changed[thresholds[t].name] = value
		}
	}
	return json.Marshal(changed)
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Options) UnmarshalJSON(text []byte) error {
	var changed map[string]int64
	if err := json.Unmarshal(text, &changed); err != nil {
		return err
	}
	for name, value := range changed {
		t, err := thresholdNamed(name)
		if err == nil {
			err = o.set(t, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func parseCount(text string) (int64, error) {
	count, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number: write it like 5000", text)
	}
	return count, nil
}

func parseShare(text string) (int64, error) {
	return parseMultiple(text, "%", percent, "a share: write it like 10% or 0.5%")
}

func parseSeconds(text string) (int64, error) {
	if duration, err := time.ParseDuration(text); err == nil {
		return int64(duration / time.Second), nil
	}
	return parseMultiple(text, "d", day, "a length of time: write it like 90s, 10m, 6h or 7d")
}

func parseMultiple(text, suffix string, unit float64, wanted string) (int64, error) {
	digits, found := strings.CutSuffix(text, suffix)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if !found || err != nil || math.IsNaN(number) {
		return 0, fmt.Errorf("%q is not %s", text, wanted)
	}
	return int64(math.Round(min(max(number*unit, -1), largestThreshold+1))), nil
}
