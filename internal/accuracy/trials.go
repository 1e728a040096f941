package accuracy

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rdbcost/rdbcost/internal/testserver"
)

// Trial is data that one server writes and others load.
type Trial struct {
	Data    Data
	Writer  Setup
	Loaders []Setup
}

// Name is fit for a file or a subtest.
func (t Trial) Name() string {
	return strings.ReplaceAll(t.Data.Name+"-"+t.Writer.String(), " ", "-")
}

// Installed returns those of Releases that are on this machine.
func Installed() []string {
	return slices.DeleteFunc(slices.Clone(Releases), func(release string) bool {
		_, err := testserver.Program(release, "server")
		return err != nil
	})
}

// loadsDumpsOf reports whether a release is newer than the writer and loads its format.
// Valkey parted from Redis at 7.2.
func loadsDumpsOf(release, writer string) bool {
	if release == testserver.Debian {
		return loadsDumpsOf("redis-7.0", writer)
	}
	if strings.HasPrefix(release, "valkey") && strings.HasPrefix(writer, "redis") {
		return writer <= "redis-7.2"
	}
	return release != writer && since(release, writer)
}

func newerThan(writer string, releases []string) (setups []Setup) {
	for _, release := range releases {
		if loadsDumpsOf(release, writer) {
			setups = append(setups, Setup{Release: release})
		}
	}
	return setups
}

// lastOfTheirFormat are the writers whose dumps newer releases must convert.
var lastOfTheirFormat = []string{"redis-6.2", "redis-7.0", "redis-7.2", "redis-7.4", "valkey-9.0"}

// BoundaryTrials has each release load its own dumps under each set of settings,
// and those of older releases.
func BoundaryTrials(releases []string) (trials []Trial) {
	for _, data := range Boundaries {
		for _, release := range releases {
			if !data.Fits(release) {
				continue
			}
			plain := Setup{Release: release}
			loaders := []Setup{plain, {Release: release, Settings: Lowered}, {Release: release, Settings: Raised}, {Release: release, Settings: Cluster}}
			if slices.Contains(lastOfTheirFormat, release) {
				loaders = append(loaders, newerThan(release, releases)...)
			}
			trials = append(trials, Trial{data, plain, loaders})
			if data.Since == nil || slices.Equal(data.Since, withFieldTTLs) {
				trials = append(trials, Trial{data, Setup{Release: release, Settings: Raised}, []Setup{plain}})
			}
		}
	}
	return trials
}

// TotalTrials has each release load each kind of data as it wrote it, and as the
// oldest packaged release to take it did. The kinds that inCluster and raised
// accept are tried in cluster mode, and as stored under raised limits.
func TotalTrials(releases []string, inCluster, raised func(Data) bool) (trials []Trial) {
	for _, data := range Kinds {
		for _, release := range releases {
			if !data.Fits(release) {
				continue
			}
			plain, node := Setup{Release: release}, Setup{Release: release, Settings: Cluster}
			own := Trial{data, plain, []Setup{plain}}
			if data.Since == nil && release == "redis-6.2" || slices.Contains(data.Since, release) {
				own.Loaders = append(own.Loaders, newerThan(release, releases)...)
			}
			if inCluster(data) {
				own.Loaders = append(own.Loaders, node)
			}
			trials = append(trials, own)
			if inCluster(data) && since(release, "redis-7.4", "valkey-8.0") { // these save each slot's counts
				trials = append(trials, Trial{data, node, []Setup{{Release: release, Settings: Cluster, AsStored: true}}})
			}
			if raised(data) {
				writer := Setup{Release: release, Settings: Raised, AsStored: true}
				trials = append(trials, Trial{data, writer, []Setup{writer}})
			}
		}
	}
	return trials
}

// Outcome is what one loader of a trial said, and how the model fared.
type Outcome struct {
	*Answers
	*Comparison
}

// Run writes the trial's dump into a folder, and has each loader load it at
// least the given number of times.
func (t Trial) Run(dir string, seed uint64, loads int) (dump string, outcomes []Outcome, err error) {
	dump = filepath.Join(dir, t.Name()+".rdb")
	if err := t.Data.write(t.Writer, dump, seed); err != nil {
		return "", nil, fmt.Errorf("writing %s: %w", t.Name(), err)
	}
	for _, loader := range t.Loaders {
		outcome, err := loader.try(dump, loads)
		if err != nil {
			return "", nil, fmt.Errorf("loading %s into %s: %w", t.Name(), loader, err)
		}
		outcomes = append(outcomes, outcome)
	}
	return dump, outcomes, nil
}

// try loads a dump at least the given number of times, and goes on while a limit
// is missed: a server's luck averages out, and a fault of the model stays.
func (s Setup) try(dump string, loads int) (Outcome, error) {
	const mostLoads = 30
	prediction, err := Predict(dump, s.Options())
	if err != nil {
		return Outcome{}, err
	}
	answers := &Answers{Setup: s}
	for load := 1; ; load++ {
		if err := answers.load(dump, prediction.Names); err != nil {
			return Outcome{}, err
		}
		if c := prediction.Compare(answers); load >= loads && (c.Err() == nil || load >= mostLoads) {
			return Outcome{answers, c}, nil
		}
	}
}
