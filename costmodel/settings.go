package costmodel

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rdbcost/rdbcost/internal/bytesize"
	"github.com/rdbcost/rdbcost/keyspace"
)

// setting is a numeric directive that bears on memory.
type setting uint8

const (
	hashEntries setting = iota
	hashValue
	zsetEntries
	zsetValue
	intsetEntries
	setEntries
	setValue
	listSize
	listDepth
	streamNodeBytes
	streamNodeEntries
	arraySlice
	arraySparse
	maxmemory
	numSettings
)

var settings = [numSettings]struct {
	name           string
	initial, least int64
}{
	hashEntries:       {name: "hash-max-listpack-entries", initial: 512},
	hashValue:         {name: "hash-max-listpack-value", initial: 64},
	zsetEntries:       {name: "zset-max-listpack-entries", initial: 128},
	zsetValue:         {name: "zset-max-listpack-value", initial: 64},
	intsetEntries:     {name: "set-max-intset-entries", initial: 512},
	setEntries:        {name: "set-max-listpack-entries", initial: 128},
	setValue:          {name: "set-max-listpack-value", initial: 64},
	listSize:          {name: "list-max-listpack-size", initial: -2, least: math.MinInt32},
	listDepth:         {name: "list-compress-depth"},
	streamNodeBytes:   {name: "stream-node-max-bytes", initial: 4096},
	streamNodeEntries: {name: "stream-node-max-entries", initial: 100},
	arraySlice:        {name: "array-slice-size", initial: 4096, least: 1},
	arraySparse:       {name: "array-sparse-kmax", initial: 10},
	maxmemory:         {name: "maxmemory"},
}

const (
	policySetting  = "maxmemory-policy"
	clusterSetting = "cluster-enabled"
	defaultPolicy  = "noeviction"
)

var policies = []string{
	defaultPolicy, "allkeys-lru", "allkeys-lfu", "allkeys-lrm", "allkeys-random",
	"volatile-lru", "volatile-lfu", "volatile-lrm", "volatile-random", "volatile-ttl",
}

// SettingNames lists the directives that the model knows, under their listpack names.
func SettingNames() []string {
	var names []string
	for _, s := range settings {
		names = append(names, s.name)
	}
	return append(names, policySetting, clusterSetting)
}

// SettingName returns a directive's name in lower case, with listpack for ziplist.
func SettingName(directive string) string {
	return strings.Replace(strings.ToLower(directive), "ziplist", "listpack", 1)
}

// IsSetting reports whether the model knows a directive, by any of its names.
func IsSetting(directive string) bool { return slices.Contains(SettingNames(), SettingName(directive)) }

// config is the value of every setting.
type config struct {
	values  [numSettings]int64
	policy  string
	cluster bool
}

func defaultConfig() config {
	c := config{policy: defaultPolicy}
	for i, s := range settings {
		c.values[i] = s.initial
	}
	return c
}

func (c *config) apply(directives map[string]string) error {
	// Backwards, so that a listpack name overrides its ziplist alias.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(directives))) {
		if err := c.set(SettingName(name), strings.ToLower(strings.TrimSpace(directives[name]))); err != nil {
			return fmt.Errorf("setting %s: %w", name, err)
		}
	}
	return nil
}

func (c *config) set(name, value string) (err error) {
	switch i := slices.Index(SettingNames(), name); {
	case i < 0:
		return fmt.Errorf("it is not one that bears on memory: use one of %s", strings.Join(SettingNames(), ", "))
	case name == policySetting:
		c.policy = value
		return oneOf(value, policies...)
	case name == clusterSetting:
		c.cluster = value == "yes"
		return oneOf(value, "yes", "no")
	default:
		if c.values[i], err = strconv.ParseInt(value, 10, 64); err != nil {
			c.values[i], err = bytesize.Parse(value)
		}
		if err == nil && c.values[i] < settings[i].least {
			return fmt.Errorf("%s is below the least value, %d", value, settings[i].least)
		}
		return err
	}
}

func oneOf(value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%q is not one of %s", value, strings.Join(allowed, ", "))
	}
	return nil
}

// changes returns the settings that differ from the defaults, cluster mode aside.
func (c *config) changes() map[string]string {
	changed := map[string]string{}
	for i, s := range settings {
		if c.values[i] != s.initial {
			changed[s.name] = strconv.FormatInt(c.values[i], 10)
		}
	}
	if c.policy != defaultPolicy {
		changed[policySetting] = c.policy
	}
	if len(changed) == 0 {
		return nil
	}
	return changed
}

// tracksAccess reports whether each key needs an object of its own to note its use in.
func (c *config) tracksAccess() bool {
	return c.values[maxmemory] > 0 && (strings.HasSuffix(c.policy, "-lru") || strings.HasSuffix(c.policy, "-lfu"))
}

// pricingSettings leaves out the size of maxmemory, in which the shards of a
// fleet may differ: it bears on prices only by being set.
func pricingSettings(all map[string]string) map[string]string {
	pricing := maps.Clone(all)
	if name := settings[maxmemory].name; pricing[name] != "" {
		pricing[name] = "set"
	}
	return pricing
}

// Limit is a setting and its value. The name is as the release spells it, and
// empty if the release has no such setting.
type Limit struct {
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

// Limits are the thresholds that choose encodings.
type Limits struct {
	HashEntries, HashValue Limit
	ZSetEntries, ZSetValue Limit
	IntsetEntries          Limit
	SetEntries, SetValue   Limit
	// ListSize is a node's most entries or, if negative, its size: -1 for 4 KiB to -5 for 64 KiB.
	ListSize, ListCompressDepth Limit
}

// Limits returns the server's thresholds.
func (s *Server) Limits() Limits {
	return Limits{
		s.limit(hashEntries), s.limit(hashValue), s.limit(zsetEntries), s.limit(zsetValue), s.limit(intsetEntries),
		s.limit(setEntries), s.limit(setValue), s.limit(listSize), s.limit(listDepth),
	}
}

var ziplistNames = map[setting]string{
	hashEntries: "hash-max-ziplist-entries", hashValue: "hash-max-ziplist-value",
	zsetEntries: "zset-max-ziplist-entries", zsetValue: "zset-max-ziplist-value",
	listSize: "list-max-ziplist-size",
}

func (s *Server) limit(which setting) Limit {
	switch {
	case !s.smallSet && (which == setEntries || which == setValue):
		return Limit{}
	case s.packed == keyspace.Ziplist && ziplistNames[which] != "":
		return Limit{ziplistNames[which], s.config.values[which]}
	}
	return Limit{settings[which].name, s.config.values[which]}
}

// Maxmemory returns the memory limit, 0 for none, and the eviction policy.
func (s *Server) Maxmemory() (limit int64, policy string) {
	return s.config.values[maxmemory], s.config.policy
}
