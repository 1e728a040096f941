package findings

import (
	"regexp"
	"sync"
)

func (j *judge) tinyKeys(f *Family) {
	// The longest mean value that is tiny: such values fit in a listpack.
	const tinyValue = 64
	all, overhead := j.scaled(f.Sum), j.scale(f.Bytes-f.Data)
	if all.Keys < j.levels[tinyKeys] || f.Values > tinyValue*f.Keys || f.Data >= f.Bytes/2 {
		return
	}
	j.found("tiny-keys", Info,
		Evidence{Family: f.Pattern, Keys: all.Keys, Bytes: all.Bytes, Waste: overhead, Measured: all.Keys, Limit: j.levels[tinyKeys]},
		say("{} has {} with values of {} on average. Overhead is {} of their {}.",
			literal(f.Pattern), j.keys(all.Keys), size(f.Values/f.Keys), share(overhead, all.Bytes), j.size(all.Bytes)),
		"Keep many values in one small hash, where they share the cost of a key.")
}

// lockWord finds lock in lock:*, job_lock_* and orderLock:*, but not in block or locked.
var lockWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`((^|[^A-Za-z])(?i:locks?|mutex|redlock)|[a-z](Lock|Mutex))([^a-zA-Z]|[A-Z][a-z]|$)`)
})

func (j *judge) missingTTLs(f *Family) {
	// A lock holds no more than a token: its key is mostly name and overhead.
	const largestLock = 256
	lasting := j.scaled(f.less(f.Expiring))
	evidence := Evidence{Family: f.Pattern, Keys: lasting.Keys, Bytes: lasting.Bytes}
	switch {
	case lasting.Keys == 0:
	case lasting.Bytes <= largestLock*lasting.Keys && lockWord().MatchString(f.Pattern):
		j.found("lock-without-ttl", Warning, evidence,
			say("{} looks like a lock, and has {} without a TTL.", literal(f.Pattern), j.keys(lasting.Keys)),
			"If its holder dies, the lock is never released. Take it and set its TTL in one command: 'SET key token NX PX 30000'.")
	// The bare wildcard gathers keys that have nothing to do with each other.
	case f.Pattern != "*" && lasting.Keys >= j.levels[strayKeys] && f.Expiring.Keys >= max(j.levels.of(ttlShare, f.Keys), 1):
		j.found("missing-ttl", Warning, evidence,
			say("{} has {} without a TTL, holding {}, though {} have one.",
				literal(f.Pattern), j.keys(lasting.Keys), j.size(lasting.Bytes), j.about(count(j.scale(f.Expiring.Keys)))),
			"Look for a write that drops the TTL ('SET' without 'KEEPTTL') or recreates an expired key. 'rdbcost keys --ttl none' lists them.")
	}
}
