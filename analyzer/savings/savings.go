// Package savings prices changes that would save memory.
//
// While keys pass, a Collector keeps a small Tally for each tracked pattern and
// one State for all of them. Both merge exactly and in any order, and hold no
// name or value. Project then works out each change from them, through the cost
// model, and ranks those that are worth making.
package savings

import (
	"cmp"
	"time"
)

// Options shape what is gathered. The zero value is the default.
type Options struct {
	// IdleSeconds is how long a key must lie unused to be offered for dropping.
	IdleSeconds int64 `json:"idle_seconds,omitempty"`
	// Compare also prices every key on the newest Redis and Valkey.
	Compare bool `json:"compare,omitempty"`
}

// DefaultIdle applies where Options.IdleSeconds is 0.
const DefaultIdle = 30 * 24 * time.Hour

func (o Options) idleSeconds() int64 { return cmp.Or(o.IdleSeconds, int64(DefaultIdle/time.Second)) }
