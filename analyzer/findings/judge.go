package findings

import (
	"cmp"
	"math"
	"slices"
)

// Input is what findings are made from. Its sums are as read, not yet scaled.
type Input struct {
	Options Options
	State   *State
	// Time is that of the data, in Unix seconds, or 0.
	Time int64
	// Weight is the number of keys that each key read stands for.
	Weight   float64
	Families []Family
	// These are scaled already.
	Servers []Server
	Spread  Spread
}

// Family is the keys that share a pattern.
type Family struct {
	Pattern string
	Sum
	// Data is the bytes of names and values, and Values those of the values alone.
	Data, Values int64
	Expiring     Sum
	Tally        *Tally
}

// judge gathers the findings of one input.
type judge struct {
	Input
	levels   levels
	all      Sum // of the families
	findings []Finding
}

// Judge returns everything that is wrong.
func Judge(in Input) Report {
	j := &judge{Input: in, levels: in.Options.levels(), findings: []Finding{}}
	for _, f := range in.Families {
		j.all.add(f.Sum)
	}
	for i := range in.Servers {
		j.server(&in.Servers[i])
	}
	j.spikes()
	j.expiredButHeld()
	j.tags()
	for i := range in.Families {
		f := &in.Families[i]
		j.tinyKeys(f)
		j.missingTTLs(f)
		for _, mark := range f.Tally.Marks {
			j.mark(f, mark)
		}
	}
	return Report{Findings: ranked(j.findings), FindingNotes: j.notes(), Expiry: j.horizons()}
}

// ranked orders the ids by their worst finding, and the findings of each by
// severity and then by what is at stake.
func ranked(findings []Finding) []Finding {
	urgency := func(f Finding) int { return slices.Index([]Severity{Critical, Warning, Info}, f.Severity) }
	stake := func(f Finding) int64 { return cmp.Or(f.Evidence.Waste, f.Evidence.Bytes) }
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(urgency(a), urgency(b)), cmp.Compare(stake(b), stake(a)))
	})
	first := map[string]int{}
	for i, f := range slices.Backward(findings) {
		first[f.ID] = i
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(first[a.ID], first[b.ID]) })
	return findings
}

// found adds a finding about keys, whose figures are estimates if they were sampled.
func (j *judge) found(id string, severity Severity, evidence Evidence, message Phrase, remedy string) *Finding {
	j.findings = append(j.findings, Finding{id, severity, message, evidence, say(remedy), j.Weight > 1})
	return &j.findings[len(j.findings)-1]
}

func (j *judge) scale(n int64) int64 {
	if j.Weight <= 1 {
		return n
	}
	return int64(math.Round(float64(n) * j.Weight))
}

func (j *judge) scaled(sum Sum) Sum { return Sum{j.scale(sum.Keys), j.scale(sum.Bytes)} }

// about marks a figure that was scaled.
func (j *judge) about(figure Phrase) Phrase {
	if j.Weight > 1 {
		return append(words("~"), figure...)
	}
	return figure
}

func (j *judge) keys(n int64) Phrase     { return j.about(amount(plural(n, "key"))) }
func (j *judge) size(bytes int64) Phrase { return j.about(size(bytes)) }

// notable reports whether scaled bytes are worth anyone's time.
func (j *judge) notable(bytes int64) bool {
	return bytes >= j.levels[minWaste] && bytes >= j.levels.of(minShare, j.scale(j.all.Bytes))
}

func (j *judge) notes() []string {
	notes, s := []string{}, j.State
	heat := func(b *ByTTL) bool { return len(b.WithTTL.Weights)+len(b.WithoutTTL.Weights) > 0 }
	switch {
	case j.all.Keys == 0:
		return notes
	case s.SharedKeys > 0:
		notes = append(notes, say("Hot and cold leave out {} with a shared small integer, whose counter or clock is shared too.",
			j.keys(j.scale(s.SharedKeys))).String())
	case !heat(&s.Frequency) && !heat(&s.Idle):
		notes = append(notes, "Hot and cold keys are unknown: the source has neither LFU counters nor idle times, "+
			"which a dump holds only under an LFU or LRU maxmemory-policy.")
	}
	if j.Time == 0 {
		notes = append(notes, "Expiry is not judged: the dump does not say when it was saved. Give the time with --now.")
	}
	return notes
}
