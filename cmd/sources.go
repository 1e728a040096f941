package cmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

// sourceFlags say how sources are read and priced. Every command that takes a
// SOURCE has them.
type sourceFlags struct {
	pricing pricingFlags
	live    liveFlags
	now     moment
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	f.pricing.register(cmd)
	cmd.Flags().Var(&f.now, "now", "measure TTLs of a dump from this `time` (default: when it was saved)")
	f.live.register(cmd)
}

// sources are the opened arguments of a command.
type sources struct {
	// shards hold keys: dumps, and the nodes behind URLs.
	shards []analyzer.Opener
	saved  []savedReport
	// pricing is what the flags ask for.
	pricing costmodel.Options

	flags    *sourceFlags
	output   *outputFlags
	progress progress
	closers  []io.Closer
}

type savedReport struct {
	label string
	state *analyzer.State
}

// open prepares the output, which may be none of the sources and none of the
// command's other inputs, and opens the sources. The caller must close them.
func (f *sourceFlags) open(args []string, output *outputFlags, otherInputs ...string) (*sources, error) {
	inputs, err := findInputs(args, statStream(output.cmd.InOrStdin()))
	if err != nil {
		return nil, err
	}
	s := &sources{flags: f, output: output}
	if s.pricing, err = f.pricing.options(); err != nil {
		return nil, err
	}
	paths := slices.Concat(otherInputs, f.pricing.files, f.live.files())
	for _, in := range inputs {
		paths = append(paths, in.arg)
	}
	if err := output.prepare(paths...); err != nil {
		return nil, err
	}
	for _, in := range inputs {
		if err := s.add(in); err != nil {
			s.close()
			return nil, err
		}
	}
	if slices.ContainsFunc(inputs, input.isPipe) {
		s.progress.total.Store(0)
	}
	return s, nil
}

func (s *sources) close() {
	for _, closer := range s.closers {
		closer.Close()
	}
}

func (s *sources) add(in input) error {
	if in.isURL {
		return s.addServer(in.arg)
	}
	stream := s.output.cmd.InOrStdin()
	if in.arg != stdinArg {
		file, err := os.Open(in.arg)
		if err != nil {
			return cannotRead(in.arg, err)
		}
		stream, s.closers = file, append(s.closers, file)
	}
	buffered := bufio.NewReader(counting{stream, &s.progress})
	if startsAsJSON(buffered) {
		state, err := analyzer.Load(buffered)
		if err != nil {
			return fmt.Errorf("%s: %w", in.label(), err)
		}
		s.saved = append(s.saved, savedReport{in.label(), state})
	} else {
		s.shards = append(s.shards, func() (keyspace.Source, error) { return openDump(buffered, in.label(), int64(s.flags.now)) })
	}
	if in.info != nil {
		s.progress.total.Add(in.info.Size())
	}
	return nil
}

// startsAsJSON looks for a brace past any white space and byte order mark.
func startsAsJSON(r *bufio.Reader) bool {
	const lead = " \t\r\n\x00\xef\xbb\xbf\xfe\xff"
	head, _ := r.Peek(16) // a failure comes back with the next read
	first := slices.IndexFunc(head, func(c byte) bool { return strings.IndexByte(lead, c) < 0 })
	return first >= 0 && head[first] == '{'
}

// needKeys refuses saved reports, for a command that looks at each key.
func (s *sources) needKeys() error {
	if len(s.saved) > 0 {
		return fmt.Errorf("%s is a saved report, which holds no individual keys: %s needs a dump or a live server", s.saved[0].label, s.output.cmd.Name())
	}
	return nil
}

// showProgress draws a bar on a terminal until stop is called.
func (s *sources) showProgress() (stop func()) {
	stderr := s.output.cmd.ErrOrStderr()
	if _, onTerminal := terminalWidth(stderr); !onTerminal || s.output.quiet {
		return func() {}
	}
	return s.progress.show(s.output.cmd.Context(), stderr)
}

// dump is a dump as a keyspace.Source. Its errors name it.
type dump struct {
	*rdbparse.Reader
	label string
	now   int64
}

func openDump(stream io.Reader, label string, now int64) (keyspace.Source, error) {
	reader, err := rdbparse.NewReader(stream)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, err)
	}
	return dump{reader, label, now}, nil
}

func (d dump) Origin() keyspace.Origin {
	origin := d.Reader.Origin()
	origin.Label, origin.Time = d.label, cmp.Or(d.now, origin.Time)
	return origin
}

func (d dump) Read(ctx context.Context, visitors []keyspace.Visitor) error {
	if err := d.Reader.Read(ctx, visitors); err != nil {
		return fmt.Errorf("%s: %w", d.label, err)
	}
	return nil
}

// isDamage reports whether an error leaves the keys before it standing.
func isDamage(err error) bool {
	_, ok := errors.AsType[*rdbparse.FormatError](err)
	return ok
}
