package livescan

import (
	"testing"
	"time"
)

// simulate returns the share of the time that a paced scan keeps a server busy,
// and the batch that it settles on.
func simulate(network time.Duration, busy func(batch int) time.Duration) (share float64, batch int) {
	p, start := newPacer(0), time.Unix(0, 0)
	p.observe(start, network)
	now, total := start, time.Duration(0)
	for range 500 {
		if p.resume.After(now) {
			now = p.resume
		}
		batch = p.nextBatch()
		p.observe(now, network+busy(batch))
		now, total = now.Add(network+busy(batch)), total+busy(batch)
	}
	return float64(total) / float64(p.resume.Sub(start)), batch
}

func TestPacerTakesAQuarterInShortBursts(t *testing.T) {
	for _, network := range []time.Duration{30 * time.Microsecond, 500 * time.Microsecond} {
		for _, perKey := range []time.Duration{time.Microsecond, 5 * time.Microsecond, 50 * time.Microsecond} {
			share, batch := simulate(network, func(batch int) time.Duration { return time.Duration(batch) * perKey })
			if took := time.Duration(batch) * perKey; share > 0.25 || share < 0.15 || took > 3*time.Millisecond {
				t.Errorf("at %s a key and %s away: share %.2f in bursts of %s", perKey, network, share, took)
			}
		}
	}
}

func TestPacerBacksOffFromASlowServer(t *testing.T) {
	share, batch := simulate(100*time.Microsecond, func(int) time.Duration { return 30 * time.Millisecond })
	if share > 0.08 || batch != smallestBatch {
		t.Errorf("share %.2f in batches of %d", share, batch)
	}
}

func TestRateLimitSpacesKeys(t *testing.T) {
	limit := rateLimit{perSecond: 1000}
	start := time.Now()
	for range 3 {
		must(t, limit.take(t.Context(), limit.trim(largestBatch)/10))
	}
	if took := time.Since(start); took < 20*time.Millisecond {
		t.Errorf("30 keys at 1,000 a second were let through in %s", took)
	}
}

func TestPacerFitsPagesToASlowNetwork(t *testing.T) {
	const perByte = 80 * time.Nanosecond // 100 Mbit/s
	p := newPacer(0)
	p.observe(time.Time{}, time.Millisecond)
	for range 50 {
		p.observe(time.Time{}, time.Millisecond+time.Duration(p.work)*perByte)
	}
	if p.rest != usualRest {
		t.Errorf("pages of %d bytes are taken for a slow server: it rests %g times", p.work, p.rest)
	}
}
