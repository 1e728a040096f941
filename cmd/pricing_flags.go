package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/redisconf"
	"github.com/rdbcost/rdbcost/keyspace"
)

// pricingFlags choose the server that the data is priced for.
type pricingFlags struct {
	target    string
	allocator string
	config    string
	set       []string

	// files are those that options read.
	files []string
}

func (p *pricingFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.target, "target", "", "price the data as this `release` would hold it after loading, such as redis-8.8")
	completeWith(cmd, "target", costmodel.Profiles())
	flags.StringVar(&p.config, "config", "", "price the data as loaded under this redis.conf `file`")
	flags.StringArrayVar(&p.set, "set", nil, "price the data as loaded under this `name=value`; repeatable")
	choiceFlag(cmd, &p.allocator, "allocator", "the server's `allocator`", costmodel.Allocators()...)
}

// options reads the config file and checks each setting where it was given.
func (p *pricingFlags) options() (costmodel.Options, error) {
	target, err := profileName(p.target)
	if err != nil {
		return costmodel.Options{}, err
	}
	options := costmodel.Options{Target: target, Allocator: p.allocator}
	settings, err := p.settings()
	switch {
	case err != nil:
		return options, err
	case p.config != "":
		// A file is a whole configuration: what it leaves out is at its default.
		options.Settings = costmodel.DefaultSettings()
	case len(settings) > 0:
		options.Settings = map[string]string{}
	}
	for _, s := range settings {
		if _, err := costmodel.Resolve(keyspace.Origin{}, costmodel.Options{Settings: map[string]string{s.Name: s.Value}}); err != nil {
			return options, fmt.Errorf("%s: %w", s.Place, err)
		}
		options.Settings[costmodel.SettingName(s.Name)] = s.Value
	}
	return options, nil
}

// profileName gives every spelling of a target one name, so that reports merge.
func profileName(target string) (string, error) {
	if target == "" {
		return "", nil
	}
	server, err := costmodel.Resolve(keyspace.Origin{}, costmodel.Options{Target: target})
	if err != nil {
		return "", fmt.Errorf("--target: %w", err)
	}
	spec := server.Spec()
	return cmp.Or(strings.Replace(spec.StandsInFor, " ", "-", 1), spec.Profile), nil
}

// settings are those of the file and then those of --set: the last wins.
func (p *pricingFlags) settings() (settings []redisconf.Setting, err error) {
	if p.config != "" {
		var wanted []string
		for _, name := range costmodel.SettingNames() {
			wanted = append(wanted, name, strings.Replace(name, "listpack", "ziplist", 1))
		}
		config, err := redisconf.Load(p.config, wanted)
		if err != nil {
			return nil, fmt.Errorf("--config: %w", err)
		}
		settings, p.files = config.Settings, config.Files
	}
	for _, pair := range p.set {
		name, value, found := strings.Cut(pair, "=")
		if !found { // as redis.conf and CONFIG SET have it
			name, value, found = strings.Cut(strings.TrimSpace(pair), " ")
		}
		if !found {
			return nil, errors.New("--set takes name=value, such as hash-max-listpack-entries=512")
		}
		settings = append(settings, redisconf.Setting{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value), Place: "--set"})
	}
	return settings, nil
}
