package cmd

import (
	"errors"

	"github.com/spf13/cobra"
)

// liveFlags say how to reach and read a running server.
type liveFlags struct{}

func (f *liveFlags) register(cmd *cobra.Command) {}

// addServer adds a shard for each node behind a URL.
func (s *sources) addServer(url string) error { return errors.New("this build reads no live server") }
