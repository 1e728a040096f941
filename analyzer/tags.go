package analyzer

// Tags weighs the hash tags of every key, whatever the filter.
type Tags struct{}

func (t *Tags) add(tag []byte, slot int, bytes int64) {}

func (t *Tags) merge(other *Tags) {}

func (t *Tags) validate() error { return nil }
