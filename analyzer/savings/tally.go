package savings

import (
	"errors"
	"slices"
)

// Tally is what savings need to know about the keys of one tracked pattern.
type Tally struct {
	Places places `json:"places,omitzero"`
	// Lasting keys have no TTL and Expiring ones do. Neither includes the Expired.
	Lasting  *cohort `json:"lasting,omitempty"`
	Expiring *cohort `json:"expiring,omitempty"`
	Expired  removal `json:"expired,omitzero"`
	Idle     removal `json:"idle,omitzero"`
	// Reload is what the keys hold beyond what a load would give them.
	Reload      gain         `json:"reload,omitzero"`
	Collections *collections `json:"collections,omitempty"`

	// Entities samples the strings' names, short of their last word.
	Entities lowest[uint32] `json:"entities,omitempty"`
	// Large counts the strings worth compressing, and Drawn says which of the
	// State's samples are among them.
	Large gain           `json:"large,omitzero"`
	Drawn lowest[uint64] `json:"drawn,omitempty"`
}

// cohort is keys that are alike in having a TTL or not.
type cohort struct {
	Strings stringKeys `json:"strings,omitzero"`
	// OtherNames and OtherBytes are those of the keys of other types.
	OtherNames lengths `json:"other_names,omitzero"`
	OtherBytes int64   `json:"other_bytes,omitempty"`
}

// Merge adds other's keys. It shares no memory with other afterwards.
func (t *Tally) Merge(other *Tally) {
	t.Places.merge(&other.Places)
	if other.Lasting != nil {
		made(&t.Lasting).merge(other.Lasting)
	}
	if other.Expiring != nil {
		made(&t.Expiring).merge(other.Expiring)
	}
	t.Expired.merge(other.Expired)
	t.Idle.merge(other.Idle)
	t.Reload.merge(other.Reload)
	if other.Collections != nil {
		made(&t.Collections).merge(other.Collections)
	}
	t.Entities.merge(other.Entities, entitySample)
	t.Large.merge(other.Large)
	t.Drawn.merge(other.Drawn, valueSample)
}

func (c *cohort) merge(other *cohort) {
	c.Strings.merge(&other.Strings)
	c.OtherNames.merge(&other.OtherNames)
	c.OtherBytes += other.OtherBytes
}

// Validate checks a tally that was read from a file.
func (t *Tally) Validate() error {
	if slices.Contains([]bool{
		t.Places.valid(), t.Lasting.valid(), t.Expiring.valid(), t.Expired.valid(), t.Idle.valid(), t.Reload.valid(),
		t.Collections.valid(), t.Entities.valid(entitySample), t.Large.valid(), t.Drawn.valid(valueSample),
	}, false) {
		return errors.New("a family's figures for savings are out of range")
	}
	return nil
}

func (c *cohort) valid() bool {
	return c == nil || c.Strings.valid() && c.OtherNames.valid(longName) && inRange(c.OtherBytes)
}

// stringsOf returns the strings of a cohort, which may be nil.
func stringsOf(c *cohort) *stringKeys {
	if c == nil {
		return &stringKeys{}
	}
	return &c.Strings
}
