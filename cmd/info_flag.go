package cmd

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/livescan"
)

// infoFlag sets a saved INFO beside a dump.
type infoFlag struct{ path string }

func (f *infoFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "info", "", "the saved output of INFO from the dump's server, as a `file`: adds its RSS, buffers and maxmemory")
}

// apply gives the sources what the file says about their server.
func (f *infoFlag) apply(s *sources) error {
	if f.path == "" {
		return nil
	}
	if len(s.shards) != 1 || len(s.saved) > 0 {
		return errors.New("--info describes one server, so it needs exactly one dump. For a fleet, save a report of each dump with its own --info, and scan the reports together")
	}
	info, err := f.read()
	if err != nil {
		return fmt.Errorf("--info: %w", err)
	}
	open := s.shards[0]
	s.shards[0] = func() (keyspace.Source, error) {
		source, err := open()
		if err != nil {
			return nil, err
		}
		if source.Origin().Live {
			source.Close()
			return nil, errors.New("--info goes with a dump: a live scan asks the server for its INFO")
		}
		return informed{source, info}, nil
	}
	return nil
}

func (f *infoFlag) read() (map[string]string, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return nil, cannotRead(f.path, err)
	}
	defer file.Close()
	info, err := livescan.ParseInfo(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	return info, nil
}

// informed is a dump whose server's INFO is known.
type informed struct {
	keyspace.Source
	info map[string]string
}

func (i informed) Origin() keyspace.Origin { return livescan.WithSavedInfo(i.Source.Origin(), i.info) }
