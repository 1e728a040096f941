package savings

// Kind names a sort of change. Its values are part of the JSON interface.
type Kind string

// The kinds of change.
const (
	HashPacking     Kind = "hash-packing"
	EntityHash      Kind = "entity-hash"
	SplitHash       Kind = "split-hash"
	RaiseLimit      Kind = "raise-limit"
	Reload          Kind = "reload"
	ShorterNames    Kind = "shorter-names"
	CompressValues  Kind = "compress-values"
	CompressLists   Kind = "compress-lists"
	SortedSetToList Kind = "zset-to-list"
	DropExpired     Kind = "drop-expired"
	DropIdle        Kind = "drop-idle"
	OtherServer     Kind = "other-server"
)

// Report is the part of a result that tells of savings.
type Report struct {
	// Savings are ranked by their bytes.
	Savings []Saving `json:"savings"`
	// SavingsTotal is what the savings marked InTotal free when all are made.
	SavingsTotal Total `json:"savings_total"`
}

// Total is the effect of changes that touch different keys.
type Total struct {
	Changes int   `json:"changes"`
	Bytes   int64 `json:"bytes"`
	// Keys is how many fewer keys there would be.
	Keys    int64 `json:"keys_removed"`
	Sampled bool  `json:"sampled,omitempty"`
}

// Saving is one change, priced as if it were the only one made.
type Saving struct {
	Kind Kind `json:"kind"`
	// Family is the pattern of the keys that change, or * for a change to the server.
	Family string `json:"family"`
	// Bytes is the drop in used_memory, keyspace tables included.
	Bytes int64 `json:"bytes"`
	// InTotal is unset for a question, and where a change in the total touches the same keys.
	InTotal bool `json:"in_total"`
	// Sampled marks a figure that is extrapolated.
	Sampled bool `json:"sampled,omitempty"`
	// Summary says what to do, in one line.
	Summary string `json:"summary"`
}
