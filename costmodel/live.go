package costmodel

import "github.com/rdbcost/rdbcost/keyspace"

// reconcile corrects a key's price by what a live server reports for it.
func (m *Meter) reconcile(r *keyspace.Record) {
	// A list that was read in pages hides its nodes. Packing them afresh is off by
	// far less than a tenth, so that a wider gap means that they are compressed.
	if t := &m.tally; r.Type == keyspace.List && r.Value != nil && m.value.blocks == 0 && r.Reported < t.usage*9/10 {
		t.compressTo(r.Reported)
		return
	}
	m.tally.slack(r.Reported)
}

// compressTo takes bytes off a list's nodes until MEMORY USAGE would print reported.
func (t *tally) compressTo(reported int64) {
	saved := t.usage - reported
	// Rounding that MEMORY USAGE does not count shrinks in proportion.
	cuts := saved + times(float64(saved)/float64(t.usage), max(t.parts.Total()-t.usage, 0))
	left := cuts
	for _, part := range [...]Part{Rounding, Payload, Structure} {
		cut := min(left, t.parts[part])
		t.parts[part] -= cut
		left -= cut
	}
	t.usage, t.estimated = reported, true
	if t.trace != nil {
		t.note(Allocation{Label: "less what compression saves", Count: 1, Requested: left - cuts, Rounded: left - cuts, Reported: -saved})
	}
}

// slack books what a live server reports beyond the shape's price, unless its
// own randomness can explain that.
func (t *tally) slack(reported int64) {
	excess := reported - t.usage
	if float64(excess) <= t.noise {
		return
	}
	t.parts[Slack] += excess
	t.usage = reported
	if t.trace != nil {
		t.note(Allocation{Label: "slack", Count: 1, Size: excess, Requested: excess, Rounded: excess, Reported: excess})
	}
}

// fromReported prices a key of which only MEMORY USAGE is known. It takes away
// what the name and the object are charged, and works back from the rest.
func (m *Meter) fromReported(r *keyspace.Record) {
	t, c := &m.tally, &m.cost
	m.whatIf.sums = sums{}
	m.whatIf.keyed(m.key)
	rest := max(r.Reported-m.whatIf.usage, 0)

	*c = Cost{Encoding: r.Encoding}
	if r.Type == keyspace.String {
		m.value.text = t.reportedText(r, rest)
		t.stringKey(m.key, &m.value.text)
		c.Elements, c.LargestElement, c.LongestText = 1, m.value.text.Len, m.value.text.Len
		c.SharedValue = t.shares(&m.value.text)
	} else {
		t.keyed(m.key)
		t.reportedValue(r, rest)
	}
	// Where a string's length is known, what the server reports beyond it is slack.
	if t.estimated = true; r.String.Len == 0 || r.String.IsInt || t.usage > r.Reported {
		t.usage = r.Reported
	}
}

// reportedText returns a string that MEMORY USAGE would charge the same for.
func (t *tally) reportedText(r *keyspace.Record, rest int64) keyspace.Text {
	switch {
	case r.String.Len > 0:
		return r.String
	case r.Encoding == keyspace.Int:
		return keyspace.IntText(sharedInts)
	case r.Encoding == keyspace.Embstr && t.reports.embstrGuess:
		return keyspace.Text{Len: max(rest-2, 0)}
	case r.Encoding == keyspace.Embstr:
		return keyspace.Text{Len: min(max(rest-embstrFraming, 0), longestEmbstr)}
	}
	return keyspace.Text{Len: max(rest-(t.sdsSize(rest)-rest), longestEmbstr+1)}
}

func (t *tally) reportedValue(r *keyspace.Record, rest int64) {
	if r.Encoding.Compact() {
		t.block(r.Encoding.String(), &keyspace.Block{Format: r.Encoding, Bytes: rest}, omitted)
		return
	}
	t.parts[Payload] += rest
}
