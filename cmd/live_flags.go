package cmd

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdbcost/rdbcost/internal/textfile"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/livescan"
)

// liveFlags say how to reach and read a running server.
type liveFlags struct {
	user, passwordFile, sentinelPasswordFile string
	tlsCA, tlsCert, tlsKey, tlsServerName    string
	replica, touch                           bool
	rate, sample                             uint32
	timeout                                  time.Duration
}

func (f *liveFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.user, "user", "", "log in to a server as this ACL `user`")
	flags.StringVar(&f.passwordFile, "password-file", "", "read a server's password from this `file` (default: $REDISCLI_AUTH)")
	flags.StringVar(&f.sentinelPasswordFile, "sentinel-password-file", "", "read the Sentinels' own password from this `file`")
	flags.StringVar(&f.tlsCA, "tls-ca", "", "verify a server against the CA in this PEM `file` (default: the system's)")
	flags.StringVar(&f.tlsCert, "tls-cert", "", "present the client certificate in this PEM `file`")
	flags.StringVar(&f.tlsKey, "tls-key", "", "read that certificate's key from this PEM `file`")
	flags.StringVar(&f.tlsServerName, "tls-server-name", "", "expect this `name` in a server's certificate (default: the URL's host)")
	flags.BoolVar(&f.replica, "replica", false, "read each shard from one of its replicas")
	flags.BoolVar(&f.touch, "touch", false, "read values even where that resets idle times, as before Redis 7.2")
	flags.Uint32Var(&f.rate, "rate", 0, "read at most this many `keys` a second; 0 lifts all limits (default: a quarter of a server's time)")
	flags.Uint32Var(&f.sample, "sample", 0, "estimate from this many random `keys` of the servers")
	flags.DurationVar(&f.timeout, "timeout", livescan.DefaultTimeout, "give up on a server that is silent for this `long`")
}

// files are the inputs that the flags name.
func (f *liveFlags) files() []string {
	return []string{f.passwordFile, f.sentinelPasswordFile, f.tlsCA, f.tlsCert, f.tlsKey}
}

func (f *liveFlags) options(cmd *cobra.Command) (options livescan.Options, err error) {
	options = livescan.Options{User: f.user, Replica: f.replica, Touch: f.touch, Rate: int(f.rate), Timeout: f.timeout}
	switch {
	case f.timeout <= 0:
		return options, errors.New("--timeout must be above 0, such as 30s")
	case f.sample == 0 && cmd.Flags().Changed("sample"):
		return options, errors.New("--sample must be above 0: leave it out to read every key")
	case f.rate == 0 && cmd.Flags().Changed("rate"):
		options.Rate = livescan.Unlimited
	}
	if options.Password, err = readPassword(f.passwordFile); err != nil {
		return options, err
	}
	options.Password = cmp.Or(options.Password, os.Getenv("REDISCLI_AUTH"), os.Getenv("VALKEYCLI_AUTH"))
	if options.SentinelPassword, err = readPassword(f.sentinelPasswordFile); err != nil {
		return options, err
	}
	options.TLS, err = f.tlsConfig()
	return options, err
}

// readSecret reads a small text file.
func readSecret(path string) ([]byte, error) {
	const limit = 4 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	defer file.Close()
	text, err := textfile.Read(file, limit)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return text, nil
}

func readPassword(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	text, err := readSecret(path)
	password := strings.Trim(string(text), "\r\n")
	if err == nil && (password == "" || strings.ContainsAny(password, "\r\n")) {
		err = fmt.Errorf("%s must hold a password alone, on one line", path)
	}
	return password, err
}

// tlsConfig is nil where no flag asks for one.
func (f *liveFlags) tlsConfig() (*tls.Config, error) {
	if cmp.Or(f.tlsCA, f.tlsCert, f.tlsKey, f.tlsServerName) == "" {
		return nil, nil
	}
	config := &tls.Config{ServerName: f.tlsServerName}
	if f.tlsCA != "" {
		pem, err := readSecret(f.tlsCA)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--tls-ca: %s holds no PEM certificate", f.tlsCA)
		}
	}
	if f.tlsCert != "" || f.tlsKey != "" {
		// One file may hold both.
		certificate, certErr := readSecret(cmp.Or(f.tlsCert, f.tlsKey))
		key, keyErr := readSecret(cmp.Or(f.tlsKey, f.tlsCert))
		pair, pairErr := tls.X509KeyPair(certificate, key)
		if err := cmp.Or(certErr, keyErr, pairErr); err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// addServer adds a shard for each node behind a URL.
func (s *sources) addServer(url string) error {
	options, err := s.flags.live.options(s.output.cmd)
	if err != nil {
		return err
	}
	options.Progress = &s.progress.done
	nodes, err := livescan.Open(s.output.cmd.Context(), url, options)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		s.closers = append(s.closers, node)
		s.shards = append(s.shards, func() (keyspace.Source, error) { return node, s.sample(node) })
		s.progress.total.Add(node.Keys())
	}
	if sample := int64(s.flags.live.sample); sample > 0 {
		s.progress.total.Store(min(sample, s.progress.total.Load()))
	}
	s.progress.inKeys = true
	return nil
}

// sample applies --sample to a node. One weight scales a whole report, so every
// shard gives the same share of its keys.
func (s *sources) sample(node *livescan.Source) error {
	if s.flags.live.sample == 0 {
		return nil
	}
	var nodes, population int64
	for _, closer := range s.closers {
		if other, ok := closer.(*livescan.Source); ok {
			nodes, population = nodes+1, population+other.Keys()
		}
	}
	if int(nodes) < len(s.shards)+len(s.saved) {
		return errors.New("--sample draws keys from live servers, and cannot be combined with files")
	}
	node.Sample(float64(s.flags.live.sample) / float64(population))
	return nil
}
