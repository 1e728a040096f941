// Package livescan reads a running Redis or Valkey deployment into the same
// records as a dump. It only reads, keeps every command short, and leaves idle
// times and LFU counters as they were.
package livescan

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9/logging"
	"golang.org/x/sync/errgroup"
)

// Options tune a scan. The zero value is safe on a production server.
type Options struct {
	// User and Password apply where the URL has none.
	User, Password string
	// SentinelPassword is for Sentinels that share no password with their servers.
	SentinelPassword string
	// TLS configures a rediss:// URL. By default the system's roots verify the server.
	TLS *tls.Config
	// Replica reads each shard from one of its replicas.
	Replica bool
	// Touch reads values even where that resets their idle times.
	Touch bool
	// Rate caps the keys a second over all shards. At 0 only the scan's share
	// of each server's time is capped, and at Unlimited nothing is.
	Rate int
	// Timeout bounds each wait for a server, and how long faults are retried.
	Timeout time.Duration
	// Progress, if not nil, counts the keys that have been read.
	Progress *atomic.Int64
}

// Unlimited is the Options.Rate that lifts all limits.
const Unlimited = -1

// DefaultTimeout applies where Options.Timeout is 0.
const DefaultTimeout = 10 * time.Second

// deployment is what the shards behind one URL share.
type deployment struct {
	*location
	options Options
	keyRate *rateLimit
}

var silenceClientLog = sync.OnceFunc(logging.Disable)

// Open finds the shards behind a URL and returns a source for each.
func Open(ctx context.Context, url string, options Options) ([]*Source, error) {
	location, err := parseURL(url, credentials{options.User, options.Password})
	if err != nil {
		return nil, err
	}
	if options.TLS != nil && !location.tls {
		return nil, errors.New("TLS settings were given, but the URL is not encrypted: use rediss://")
	}
	silenceClientLog()
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	d := &deployment{location: location, options: options, keyRate: &rateLimit{perSecond: options.Rate}}

	shards, err := d.findShards(ctx)
	if err != nil {
		return nil, err
	}
	sources := make([]*Source, len(shards))
	var group errgroup.Group
	for i, shard := range shards {
		group.Go(func() error {
			n, err := d.chooseNode(ctx, shard)
			if err == nil {
				sources[i] = &Source{shard: shard, node: n, origin: n.origin()}
			} else if shard.slots != nil {
				err = fmt.Errorf("%w\nEvery shard of a cluster is read, at the address that CLUSTER NODES gives for it", err)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return sources, nil
}
