package keyspace

import "context"

// Source is one shard's keys: a dump, or one node of a live deployment.
type Source interface {
	// Origin describes the shard. It is known from the moment the source is
	// open; Read may add to its notes and settle its sample.
	Origin() Origin
	// Read hands each key to one of the visitors. It uses each visitor from
	// one goroutine at a time, so their number sets the parallelism.
	Read(ctx context.Context, visitors []Visitor) error
	Close() error
}

// Visitor takes keys from a source. Its error ends the read.
type Visitor interface {
	Visit(record *Record) error
}

// Flusher is a Visitor that needs the source's order. Flush follows each run
// of consecutive keys, and the calls to all visitors are made one at a time,
// in the order of those runs.
type Flusher interface {
	Flush() error
}

// VisitorFunc makes a function a Visitor.
type VisitorFunc func(record *Record) error

// Visit implements Visitor.
func (f VisitorFunc) Visit(record *Record) error { return f(record) }

// Product is the kind of server.
type Product string

// The products that identify themselves.
const (
	Redis     Product = "redis"
	Valkey    Product = "valkey"
	KeyDB     Product = "keydb"
	Dragonfly Product = "dragonfly"
)

// Origin is what a source says about the server that held its keys. A zero
// field is unknown.
type Origin struct {
	// Label names the source for people: a path, or an address with no password.
	Label   string  `json:"label"`
	Live    bool    `json:"live,omitempty"`
	Product Product `json:"product,omitempty"`
	Version string  `json:"version,omitempty"`
	Bits    int     `json:"bits,omitempty"`
	Cluster bool    `json:"cluster,omitempty"`
	// Time is the dump's ctime or the start of a live scan, in Unix seconds.
	Time       int64 `json:"time,omitempty"`
	UsedMemory int64 `json:"used_memory,omitempty"`
	// ReplicationID is shared by a primary and its replicas.
	ReplicationID string `json:"replication_id,omitempty"`

	// Magic is a dump's first nine bytes, such as REDIS0011.
	Magic string `json:"magic,omitempty"`
	// Checksum is a dump's CRC-64 in hex, once it has been read and verified.
	Checksum string `json:"checksum,omitempty"`

	// Allocator is what a live server was found to use.
	Allocator string `json:"allocator,omitempty"`
	// Config holds those of a live server's settings that bear on memory.
	Config map[string]string `json:"config,omitempty"`
	// Info holds the INFO fields that bear on memory.
	Info map[string]string `json:"info,omitempty"`
	// Population is the number of keys on the server, set only where Read
	// visited a sample of them.
	Population int64 `json:"population,omitempty"`
	// Notes say what had to be assumed, as sentences.
	Notes []string `json:"notes,omitempty"`
}
