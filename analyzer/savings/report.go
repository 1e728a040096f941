package savings

import "github.com/rdbcost/rdbcost/costmodel"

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
	// Servers is set under Options.Compare.
	Servers []Comparison `json:"servers,omitempty"`
	// SavingsShown is how many of Savings a report for people has room for.
	SavingsShown int `json:"-"`
}

// Total is the effect of changes that touch different keys. It is not quite
// their sum, since a keyspace table shrinks only by halves.
type Total struct {
	Changes int   `json:"changes"`
	Bytes   int64 `json:"bytes"`
	// Keys is how many fewer keys there would be.
	Keys      int64 `json:"keys_removed"`
	Sampled   bool  `json:"sampled,omitempty"`
	Estimated bool  `json:"estimated,omitempty"`
}

// Saving is one change, priced as if it were the only one made.
type Saving struct {
	Kind Kind `json:"kind"`
	// Family is the pattern of the keys that change. Where several families do,
	// it is a pattern that covers them, and Families lists the largest.
	Family   string   `json:"family"`
	Families []string `json:"families,omitempty"`
	// Bytes is the drop in used_memory, keyspace tables included.
	Bytes int64 `json:"bytes"`
	// Keys counts the keys that change, and HeldBytes is what they hold now,
	// with their part of any table that shrinks.
	Keys      int64 `json:"keys"`
	HeldBytes int64 `json:"held_bytes"`
	// InTotal is unset for a question, and where a change in the total touches the same keys.
	InTotal bool `json:"in_total"`
	// Question marks a change that only the application's owner can judge possible.
	Question bool `json:"question,omitempty"`
	// Sampled marks a figure that is extrapolated, and Estimated one that rests
	// on an assumption about the keys.
	Sampled   bool `json:"sampled,omitempty"`
	Estimated bool `json:"estimated,omitempty"`
	// Summary says what to do, in one line, and Costs what it takes or gives up,
	// in sentences.
	Summary string   `json:"summary"`
	Costs   []string `json:"costs"`
	Recipe  Recipe   `json:"recipe"`
}

// Scheme is how a recipe finds the hash that holds an id.
type Scheme string

// The schemes.
const (
	// Div has the key <bucket_prefix><id div fields_per_hash> and the field <id mod fields_per_hash>.
	Div Scheme = "div"
	// CRC32 has the key <bucket_prefix><crc32(id) mod buckets> and the field <id>.
	CRC32 Scheme = "crc32"
)

// Recipe is a change in a form that a program can follow. Each kind sets the
// fields that it needs, and names are escaped.
type Recipe struct {
	// An id is what is left of a name without IDPrefix and IDSuffix.
	IDPrefix string `json:"id_prefix,omitempty"`
	IDSuffix string `json:"id_suffix,omitempty"`

	Scheme Scheme `json:"scheme,omitempty"`
	// No key's name starts with BucketPrefix or KeyPrefix.
	BucketPrefix string `json:"bucket_prefix,omitempty"`
	KeyPrefix    string `json:"key_prefix,omitempty"`
	// Key and Field spell out the new place of a value, for people.
	Key   string `json:"key,omitempty"`
	Field string `json:"field,omitempty"`
	// FieldsPerHash is a mean under CRC32.
	FieldsPerHash int64 `json:"fields_per_hash,omitempty"`
	Buckets       int64 `json:"buckets,omitempty"`
	// Fields are those of an entity's hash, one for each of Saving.Families.
	Fields []string `json:"fields,omitempty"`
	// FieldTTLs means that keys' TTLs move to their fields, and SkipsExpiring
	// that keys with a TTL stay as they are.
	FieldTTLs     bool `json:"field_ttls,omitempty"`
	SkipsExpiring bool `json:"skips_expiring,omitempty"`

	Settings []costmodel.Limit `json:"settings,omitempty"`
	// Codec compresses the values of at least MinBytes. Codecs has what each would save.
	Codec    Codec           `json:"codec,omitempty"`
	MinBytes int64           `json:"min_bytes,omitempty"`
	Codecs   map[Codec]int64 `json:"codecs,omitempty"`

	IdleSeconds int64  `json:"idle_seconds,omitempty"`
	Target      string `json:"target,omitempty"`

	// Before and After are one read, as it is and as it would be. Commands make
	// the change. Names in them are inert in a shell and in redis-cli.
	Before   string   `json:"before,omitempty"`
	After    string   `json:"after,omitempty"`
	Commands []string `json:"commands,omitempty"`
}

// Comparison is the same keys, just loaded by another server.
type Comparison struct {
	Profile string `json:"profile"`
	Bytes   int64  `json:"bytes"`
	// Change is negative where that server needs less.
	Change int64 `json:"change_bytes"`
	// CanLoad says whether it reads the dumps. It is nil if no source is one.
	CanLoad *bool `json:"can_load,omitempty"`
}
