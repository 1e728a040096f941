package livescan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// shard is one primary with its replicas.
type shard struct {
	primary  endpoint
	replicas []endpoint
	slots    *slotSet // nil outside a cluster
}

func (d *deployment) findShards(ctx context.Context) ([]shard, error) {
	if d.sentinel {
		return d.askSentinels(ctx)
	}
	seed := d.endpoints[0]
	l := d.dial(ctx, seed, d.credentials, 0, nil)
	defer l.close()
	text, err := l.info(ctx)
	info := infoReply(text)
	switch {
	case errors.Is(err, errNeedsPassword) && d.options.SentinelPassword != "":
		return d.askSentinels(ctx)
	case err != nil:
		return nil, err
	case cmp.Or(info["redis_mode"], info["server_mode"]) == "sentinel":
		return d.askSentinel(ctx, l)
	case info["cluster_enabled"] == "1":
		return d.clusterShards(ctx, l)
	case info["role"] != "master":
		return []shard{{primary: seed, replicas: []endpoint{seed}}}, nil
	}
	found := shard{primary: seed}
	for i := range int(number(info["connected_slaves"])) {
		if replica := subfields(info["slave"+strconv.Itoa(i)]); replica["state"] == "online" {
			found.replicas = append(found.replicas, tcpEndpoint(replica["ip"], replica["port"]))
		}
	}
	return []shard{found}, nil
}

// askSentinels takes the word of the first Sentinel that answers.
func (d *deployment) askSentinels(ctx context.Context) ([]shard, error) {
	ask := func(at endpoint, as credentials) ([]shard, error) {
		l := d.dial(ctx, at, as, 0, nil)
		defer l.close()
		return d.askSentinel(ctx, l)
	}
	var faults []error
	for _, at := range d.endpoints {
		shards, err := ask(at, credentials{password: d.options.SentinelPassword})
		if errors.Is(err, errNeedsPassword) {
			shards, err = ask(at, d.credentials)
		}
		if err == nil || ctx.Err() != nil {
			return shards, err
		}
		faults = append(faults, err)
	}
	return nil, errors.Join(faults...)
}

func (d *deployment) askSentinel(ctx context.Context, l *link) ([]shard, error) {
	primaries := redis.NewMapStringStringSliceCmd(ctx, "sentinel", "masters")
	if err := l.do(ctx, primaries); err != nil {
		return nil, err
	}
	var services []string
	for _, primary := range primaries.Val() {
		services = append(services, primary["name"])
	}
	chosen := slices.Index(services, d.service)
	if d.service == "" && len(services) == 1 {
		chosen = 0
	}
	if chosen < 0 {
		slices.Sort(services)
		return nil, fmt.Errorf("%s: name one of this Sentinel's services, as in redis+sentinel://HOST/SERVICE: it watches %s",
			l.label, cmp.Or(strings.Join(services, ", "), "none"))
	}
	primary := primaries.Val()[chosen]
	found := shard{primary: tcpEndpoint(primary["ip"], primary["port"])}
	if !d.options.Replica {
		return []shard{found}, nil
	}
	replicas := redis.NewMapStringStringSliceCmd(ctx, "sentinel", "slaves", primary["name"])
	err := l.do(ctx, replicas)
	for _, replica := range replicas.Val() {
		if replica["flags"] == "slave" { // others are down or disconnected
			found.replicas = append(found.replicas, tcpEndpoint(replica["ip"], replica["port"]))
		}
	}
	return []shard{found}, err
}

// chooseNode surveys the server that a shard's keys are to be read from.
func (d *deployment) chooseNode(ctx context.Context, s shard) (*node, error) {
	candidates := []endpoint{s.primary}
	if d.options.Replica {
		candidates = s.replicas
	}
	if len(candidates) == 0 {
		return nil, fmt.Errorf("%s has no replica online: leave out --replica to read the primary", d.label(s.primary))
	}
	var faults []error
	for _, at := range candidates {
		n, err := d.survey(ctx, at)
		// A replica that is cut off is read only if the URL names it.
		if err == nil && n.isCutOff() && at != s.primary {
			err = fmt.Errorf("%s is a replica that has lost its primary, so its keys may be old or missing", d.label(at))
		}
		if err == nil || ctx.Err() != nil {
			return n, err
		}
		faults = append(faults, err)
	}
	return nil, errors.Join(faults...)
}
