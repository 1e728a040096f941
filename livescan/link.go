package livescan

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// link is a client for one database of one server. Every command goes through
// its send method, which paces and retries.
type link struct {
	client  *redis.Client
	label   string
	timeout time.Duration
	pacer   *pacer
	// asking reaches keys in slots that a cluster node is still importing.
	asking bool
	// established is false until the server has answered. A wrong address
	// or password then fails at once.
	established bool
	close       func()
}

// dial prepares a link, which lasts until it is closed or ctx ends. onConnect,
// if not nil, runs on every new connection.
func (d *deployment) dial(ctx context.Context, at endpoint, as credentials, db int, onConnect func(context.Context, *redis.Conn) error) *link {
	timeout := d.options.Timeout
	client := redis.NewClient(&redis.Options{
		Network: at.network, Addr: at.address, TLSConfig: d.tlsConfig(at), DB: db, OnConnect: onConnect,
		Username: as.user, Password: as.password, AuthEmptyPassword: true,
		Protocol: 2, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
		// The client would retry a pipeline by its first reply alone, and multiply each time-out.
		MaxRetries: -1, DialerRetries: 1,
		DialTimeout: timeout, ReadTimeout: timeout, WriteTimeout: timeout,
		// A pool stops dialling for a second after as many failures as its size.
		PoolSize: 4 * unlimitedWorkers, PipelinePoolSize: -1,
	})
	// Only closing the client interrupts a read.
	forget := context.AfterFunc(ctx, func() { _ = client.Close() })
	return &link{
		client: client, label: d.label(at), timeout: timeout, pacer: newPacer(Unlimited),
		close: func() { forget(); _ = client.Close() },
	}
}

func (d *deployment) tlsConfig(at endpoint) *tls.Config {
	if !d.tls {
		return nil
	}
	config := &tls.Config{}
	if d.options.TLS != nil {
		config = d.options.TLS.Clone()
	}
	if config.ServerName == "" {
		config.ServerName = at.host()
		// Clusters announce bare addresses, under a certificate for the name that clients are given.
		if isIP(at.host()) && d.reachedByName() {
			config.ServerName = d.endpoints[0].host()
		}
	}
	return config
}

func (l *location) reachedByName() bool {
	return !l.sentinel && l.endpoints[0].network == "tcp" && !isIP(l.endpoints[0].host())
}

func isIP(host string) bool { return net.ParseIP(host) != nil }

// send runs commands as one pipeline. A server's refusal of a single command
// stays in that command; the error is for a server that cannot be used.
func (l *link) send(ctx context.Context, commands ...redis.Cmder) error {
	var firstFault time.Time
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		if err := l.pacer.wait(ctx); err != nil {
			return err
		}
		start := time.Now()
		err := l.attempt(ctx, commands)
		if err == nil {
			l.pacer.observe(start, time.Since(start))
			return nil
		}
		if firstFault.IsZero() {
			firstFault = time.Now()
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !l.established || !mayPass(err) || time.Since(firstFault) > l.timeout {
			return l.fault(err)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (l *link) attempt(ctx context.Context, commands []redis.Cmder) error {
	pipeline := l.client.Pipeline()
	for _, command := range commands {
		command.SetErr(nil)
	}
	if l.asking {
		asking := redis.NewStatusCmd(ctx, "asking")
		for _, command := range commands {
			_ = pipeline.BatchProcess(ctx, asking, command) // only queues
		}
	} else {
		_ = pipeline.BatchProcess(ctx, commands...)
	}
	if _, err := pipeline.Exec(ctx); err != nil && !isReply(err) {
		return err
	}
	for _, command := range commands {
		if err := command.Err(); err != nil && (isBusy(err) || hasCode(err, "NOAUTH", "WRONGPASS")) {
			return err
		}
	}
	return nil
}

// do sends one command that has to succeed.
func (l *link) do(ctx context.Context, command redis.Cmder) error {
	if err := l.send(ctx, command); err != nil {
		return err
	}
	return l.refusal(command)
}

// fetch sends one command about a key, and reports whether the key was still
// there, with the same type, to answer it.
func (l *link) fetch(ctx context.Context, command redis.Cmder) (ok bool, err error) {
	if err := l.send(ctx, command); err != nil {
		return false, err
	}
	if err := command.Err(); err == nil || isGone(err) || hasCode(err, "WRONGTYPE", "NOGROUP") {
		return err == nil, nil
	}
	return false, l.refusal(command)
}

// refusal is the server's error reply to a command, if any, as a message for people.
func (l *link) refusal(command redis.Cmder) error {
	if command.Err() == nil {
		return nil
	}
	return fmt.Errorf("%s: the server refused %s: %s", l.label, strings.ToUpper(command.Name()), replyText(command.Err()))
}

func (l *link) fault(err error) error {
	var unverified *tls.CertificateVerificationError
	var network net.Error
	hint := ""
	switch {
	case hasCode(err, "NOAUTH"):
		return fmt.Errorf("%s: %w", l.label, errNeedsPassword)
	case isReply(err):
		return fmt.Errorf("%s: %s", l.label, replyText(err))
	case errors.As(err, &unverified):
		hint = " (see --tls-ca and --tls-server-name)"
	case errors.As(err, &network) && network.Timeout():
		hint = fmt.Sprintf(" (no answer in %s: see --timeout)", l.timeout)
		if !l.established && strings.HasPrefix(l.label, "rediss://") {
			hint += " (if the server has no TLS, use redis://)"
		}
	case l.established || !isHangUp(err):
	case strings.HasPrefix(l.label, "redis://"):
		hint = " (if the server wants TLS, use rediss://)"
	case strings.HasPrefix(l.label, "rediss://"):
		hint = " (if the server wants a client certificate, see --tls-cert)"
	}
	return fmt.Errorf("%s: %w%s", l.label, err, hint)
}

var errNeedsPassword = errors.New("the server wants a password: put it in REDISCLI_AUTH, a --password-file or the URL")

// replyText drops the arguments that a server echoes, which may hold a password.
func replyText(err error) string {
	text, _, _ := strings.Cut(err.Error(), ", with args")
	return text
}

func isReply(err error) bool {
	var reply redis.Error
	return errors.As(err, &reply)
}

// hasCode reports whether err is an error reply that starts with one of the codes.
func hasCode(err error, codes ...string) bool {
	var reply redis.Error
	if !errors.As(err, &reply) {
		return false
	}
	code, _, _ := strings.Cut(reply.Error(), " ")
	return slices.Contains(codes, code)
}

func isBusy(err error) bool {
	return hasCode(err, "LOADING", "BUSY", "TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN") || redis.IsMaxClientsError(err)
}

// isGone reports whether a key has vanished or migrated.
func isGone(err error) bool {
	return errors.Is(err, redis.Nil) || hasCode(err, "MOVED", "ASK") || redis.HasErrorPrefix(err, "no such key")
}

func isHangUp(err error) bool {
	var operation *net.OpError
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.As(err, &operation) && operation.Op != "dial"
}

func mayPass(err error) bool {
	return !errors.Is(err, errReplaced) && (!isReply(err) || isBusy(err))
}
