package findings

import (
	"slices"

	"github.com/rdbcost/rdbcost/keyspace"
)

// marked is a family's keys with one sign, scaled.
type marked struct {
	*judge
	Mark
	family *Family
	// read counts the keys before scaling.
	read int64
}

func (j *judge) mark(f *Family, mark Mark) {
	m := marked{j, mark, f, mark.Keys}
	m.Sum, m.Extra = j.scaled(mark.Sum), j.scale(mark.Extra)
	[numSigns]func(marked){
		signBigString: marked.bigStrings, signBigCollection: marked.bigCollections, signHeavy: marked.heavyCollections,
		signLongName: marked.longNames, signUpgraded: marked.upgraded, signNearUpgrade: marked.nearUpgrade,
		signEmpty: marked.emptyValues, signHot: marked.hot, signHotExpiring: marked.hotExpiring, signCold: marked.cold,
		signPending: marked.pending,
	}[mark.Sign](m)
}

func (m marked) evidence(limit, waste int64) Evidence {
	return Evidence{
		Family: m.family.Pattern, Key: keyspace.Escape(m.Key), DB: m.DB, Setting: m.Limit.Name,
		Keys: m.Keys, Bytes: m.Bytes, Waste: waste, Measured: m.Most, Limit: limit,
	}
}

// key names the worst key.
func (m marked) key() Phrase {
	switch name := literal(keyspace.Escape(m.Key)); {
	case len(m.Key) == 0:
		return say("one key in {}", literal(m.family.Pattern))
	case m.DB != 0:
		return say("{} in database {}", name, count(int64(m.DB)))
	default:
		return name
	}
}

// subject names the keys: "12 keys in cart:*".
func (m marked) subject() Phrase { return say("{} in {}", m.keys(m.Keys), literal(m.family.Pattern)) }

// choose returns the sentence about one key or that about several.
func (m marked) choose(one, several Phrase) Phrase {
	if m.Keys == 1 {
		return one
	}
	return several
}

func criticalIf(serious bool) Severity {
	if serious {
		return Critical
	}
	return Warning
}

func (m marked) bigStrings() {
	limit := min(m.levels[bigString], m.levels[hugeString])
	m.found("big-string", criticalIf(m.Most > m.levels[hugeString]), m.evidence(limit, 0),
		m.choose(say("{} is a string of {}.", m.key(), size(m.Most)),
			say("{} are strings over {}, {} in all. The longest is {}, at {}.", m.subject(), size(limit), m.size(m.Bytes), m.key(), size(m.Most))),
		"Every read sends the whole value. Compress or split it, read parts with 'GETRANGE', and delete with 'UNLINK'.")
}

const bigCollectionRemedy = "Reading or freeing a big key at once blocks the server. Read in pages ('HSCAN', 'SSCAN', 'ZSCAN', " +
	"short ranges), delete with 'UNLINK', and trim or split it."

func (m marked) bigCollections() {
	limit := min(m.levels[bigElements], m.levels[hugeElements])
	m.found("big-collection", criticalIf(m.Most > m.levels[hugeElements]), m.evidence(limit, 0),
		m.choose(say("{} has {} elements and holds {}.", m.key(), count(m.Most), size(m.Bytes)),
			say("{} have over {} elements, and hold {}. {} has the most, {}.", m.subject(), count(limit), m.size(m.Bytes), m.key(), count(m.Most))),
		bigCollectionRemedy)
}

func (m marked) heavyCollections() {
	limit := m.levels[bigBytes]
	m.found("big-collection", Warning, m.evidence(limit, 0),
		m.choose(say("{} holds {}.", m.key(), size(m.Most)),
			say("{} hold over {} each, {} in all. The largest is {}, at {}.", m.subject(), size(limit), m.size(m.Bytes), m.key(), size(m.Most))),
		bigCollectionRemedy)
}

func (m marked) longNames() {
	if limit := m.levels[longName]; m.notable(m.Extra) {
		m.found("long-names", Info, m.evidence(limit, m.Extra),
			say("Names over {} take {} in {}. The longest has {}.", size(limit), m.size(m.Extra), m.subject(), size(m.Most)),
			"A name is stored in full and sent with every command. Replace the long part, such as a URL or a query, by a hash of it.")
	}
}

// limit is the setting behind an encoding: "hash-max-listpack-value (64)".
func (m marked) limit() Phrase { return say("{} ({})", literal(m.Limit.Name), count(m.Limit.Value)) }

// limitHolds reports whether the data agrees with the limit that was assumed.
func (m marked) limitHolds() bool { return !slices.Contains(m.State.Raised, m.Limit.Name) }

func (m marked) upgraded() {
	if m.limitHolds() && m.notable(m.Extra) {
		m.found("encoding-upgrade", Warning, m.evidence(m.Limit.Value, m.Extra),
			m.choose(say("{} is just over {}, at {}, which costs {} more than a compact encoding.", m.key(), m.limit(), count(m.Most), size(m.Extra)),
				say("{} are just over {}, at up to {}. They hold {}, which is {} more than in a compact encoding.",
					m.subject(), m.limit(), count(m.Most), m.size(m.Bytes), m.size(m.Extra))),
			"Bring the keys back under the limit, or raise it. A key converts back only when it is written anew or reloaded.")
	}
}

func (m marked) nearUpgrade() {
	if m.limitHolds() && m.notable(m.Extra) {
		m.found("encoding-near-limit", Info, m.evidence(m.Limit.Value, m.Extra),
			say("{} close to {}, with up to {} entries. Passing it would add {} to {}.",
				m.choose(say("{} is", m.key()), say("{} are", m.subject())), m.limit(), count(m.Most), m.size(m.Extra), m.size(m.Bytes)),
			"If these keys still grow, cap or split them, or raise the limit before they pass it.")
	}
}

func (m marked) emptyValues() {
	// A few cached misses in a large family are normal.
	const usualShare = 0.1
	if m.Keys < m.levels[emptyKeys] || float64(m.read) < usualShare*float64(m.family.Keys) {
		return
	}
	severity, lasting := Info, Phrase{}
	if m.Extra > 0 {
		severity, lasting = Warning, say(", and {} of them never expire", m.about(count(m.Extra)))
	}
	evidence := m.evidence(m.levels[emptyKeys], 0)
	evidence.Measured = m.Keys
	m.found("empty-values", severity, evidence,
		say("{}, {} of the family, hold an empty or null value. They take {}{}.", m.subject(), share(m.read, m.family.Keys), m.size(m.Bytes), lasting),
		"If these are cached misses, give them a short TTL, and reject ids that cannot exist before the cache. If they are flags, one set holds them for less.")
}

func (m marked) hot() {
	// A family is hot if most of its keys are, and they are more than a few.
	const few = 10
	evidence := m.evidence(m.levels[hotCounter], 0)
	message := m.choose(say("{} is hot: its LFU counter is {} of 255.", m.key(), count(m.Most)),
		say("{}, {} of the family, are hot. The hottest is {}, with an LFU counter of {} of 255.",
			m.subject(), share(m.read, m.family.Keys), m.key(), count(m.Most)))
	if m.read >= few && m.read > m.family.Keys/2 {
		m.found("hot-family", Info, evidence, message, "Cache these keys in the client ('CLIENT TRACKING'), or read them from replicas.")
	} else {
		m.found("hot-key", Info, evidence, message,
			"One key is served by one core of one shard. Cache it in the client ('CLIENT TRACKING'), read it from replicas, or keep copies under several names.")
	}
}

func (m marked) hotExpiring() {
	soon := period(m.levels[expiringSoon])
	m.found("hot-key-expiring", Warning, m.evidence(m.levels[hotCounter], 0),
		m.choose(say("{} is hot and expires within {}.", m.key(), soon),
			say("{} are hot and expire within {}. The hottest is {}.", m.subject(), soon, m.key())),
		"If it is a cache entry, all its readers will miss at once. Refresh it before it expires, or let one client rebuild it under a lock.")
}

func (m marked) cold() {
	if limit := m.levels[coldIdle]; m.notable(m.Bytes) {
		m.found("cold-data", Info, m.evidence(limit, 0),
			say("Nothing has touched {} for {} or more. That is {}, {} of the family.", m.subject(), period(limit), m.size(m.Bytes),
				share(m.Bytes, m.scale(m.family.Bytes))),
			"Give such keys a TTL, or move them to cheaper storage.")
	}
}

func (m marked) pending() {
	limit := m.levels[pendingEntries]
	m.found("stream-pending", Warning, m.evidence(limit, 0),
		m.choose(say("{} has {} entries that were delivered and never acknowledged.", m.key(), count(m.Most)),
			say("{} are streams with over {} entries pending, {} in all. {} has the most, {}.",
				m.subject(), count(limit), m.about(count(m.Extra)), m.key(), count(m.Most))),
		"Trimming does not free them. Find the stalled consumer with 'XPENDING', take over with 'XAUTOCLAIM', and 'XACK' what is done.")
}
