package findings

import (
	"math"
	"time"
)

// horizons are the ends of the spans of time left, in seconds.
var horizons = [...]struct {
	label string
	end   int64
}{
	{Expired, -1}, {"1m", minute}, {"10m", 10 * minute}, {"1h", hour}, {"6h", 6 * hour}, {"1d", day}, {"7d", 7 * day},
	{"30d", 30 * day}, {Later, math.MaxInt64},
}

const numHorizons = len(horizons)

// The labels of the horizons that are no length of time.
const (
	Expired = "expired"
	Later   = "later"
	Never   = "never"
)

// horizonOf counts the ends that lie before a time left. It has no branch to
// mispredict, since TTLs come in no order.
func horizonOf(left int64) (index int) {
	for i := range numHorizons - 1 {
		index += int(uint64(horizons[i].end-left) >> 63)
	}
	return index
}

// Horizon is the keys that expire within some time, and not within the one before.
type Horizon struct {
	Within string `json:"within"`
	Sum
	// Freed is the bytes of this horizon and all earlier ones. It is 0 for Never.
	Freed int64 `json:"freed_bytes"`
}

// horizons add up to the keys. What rounding or a shard without a time leaves
// over counts as Later.
func (j *judge) horizons() []Horizon {
	if j.Time == 0 {
		return nil
	}
	var expiring, read, before Sum
	for _, f := range j.Families {
		expiring.add(f.Expiring)
	}
	var rows []Horizon
	for i, sum := range j.State.Horizons {
		if read.add(sum); horizons[i].label == Later {
			read = expiring
		}
		freed := j.scaled(read)
		rows, before = append(rows, Horizon{horizons[i].label, freed.less(before), freed.Bytes}), freed
	}
	return append(rows, Horizon{Within: Never, Sum: j.scaled(j.all).less(before)})
}

func (j *judge) expiredButHeld() {
	var expiring int64
	for _, sum := range j.State.Horizons {
		expiring += sum.Keys
	}
	held := j.State.Horizons[0]
	if held.Keys == 0 || held.Keys < j.levels.of(expiredShare, expiring) || !j.notable(held.Bytes) {
		return
	}
	j.found("expired-held", Warning, Evidence{Keys: held.Keys, Bytes: held.Bytes},
		say("{} of the keys with a TTL had expired and were still held: {} in {}.", share(held.Keys, expiring), size(held.Bytes), j.keys(held.Keys)),
		"The server removes keys more slowly than they expire. Raise 'active-expire-effort', or run a full 'SCAN', which drops those it meets.")
}

func (j *judge) spikes() {
	// A few keys of a sample may share a second by chance.
	const leastSampled = 10
	least := j.levels[spikeKeys]
	if j.Weight > 1 {
		least = max(int64(float64(least)/j.Weight), leastSampled)
	}
	for _, s := range j.State.Calendar.spikes(max(least, 1)) {
		sum, family := j.scaled(s.Sum), j.witnessOf(s)
		span, among := words("in the same second"), Phrase{}
		if s.last > s.first {
			span = say("within {}", period(s.last-s.first+1))
		}
		if family != "" {
			among = say(" Keys of {} are among them.", literal(family))
		}
		j.found("expiry-spike", Warning, Evidence{Family: family, Keys: sum.Keys, Bytes: sum.Bytes, At: s.first},
			say("About {} keys holding {} expire {}, {} after the data was taken ({}).{}", count(sum.Keys), size(sum.Bytes), span,
				period(max(s.first-j.Time, 0)), amount(time.Unix(s.first, 0).UTC().Format("2006-01-02 15:04:05 UTC")), among),
			"Their misses will reach the database together: a cache avalanche. Add a random spread, such as 10%, to each TTL.",
		).Estimated = true
	}
}

// witnessOf returns the family with the most TTLs among those known to have a key in a spike.
func (j *judge) witnessOf(s spike) (pattern string) {
	var most int64
	for _, f := range j.Families {
		if second := f.Tally.Witness.Second; s.first <= second && second <= s.last && f.Expiring.Keys > most {
			pattern, most = f.Pattern, f.Expiring.Keys
		}
	}
	return pattern
}
