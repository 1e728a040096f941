package findings

import "strconv"

// Spread is how all keys, whatever the filter, fall into slots. It is scaled.
type Spread struct {
	Bytes   int64
	Cluster bool
	Tags    []Tag
}

// Tag is the keys that share a hash tag.
type Tag struct {
	Name string // escaped, without braces
	Slot int
	Sum
	Estimated bool
}

func (j *judge) tags() {
	least := max(j.levels.of(tagShare, j.Spread.Bytes/int64(max(len(j.Servers), 1))), j.levels[minWaste])
	severity, verb := Warning, "puts"
	if !j.Spread.Cluster {
		severity, verb = Info, "would, in a cluster, put"
	}
	for _, t := range j.Spread.Tags {
		// One key alone is a big key, whatever its tag.
		if t.Keys < 2 || t.Bytes < least {
			continue
		}
		j.found("hash-tag-skew", severity, Evidence{Tag: t.Name, Keys: t.Keys, Bytes: t.Bytes, Measured: t.Bytes, Limit: least},
			say("The hash tag {} {} {} holding {}, {} of all memory, into slot {}.", literal("{"+t.Name+"}"), words(verb),
				j.keys(t.Keys), j.size(t.Bytes), share(t.Bytes, j.Spread.Bytes), amount(strconv.Itoa(t.Slot))),
			"No resharding can split a slot. Tag by something finer, such as one user or order, and only keys that a command uses together.",
		).Estimated = t.Estimated
	}
}
