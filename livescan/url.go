package livescan

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

const (
	serverPort   = "6379"
	sentinelPort = "26379"
	allDatabases = -1
)

var hostSyntax = lazyRegexp(`^([\pL\pN._-]*|\[[[:xdigit:]:.]+(%\w+)?\])(?::(\d{1,5}))?$`)

// endpoint is where one server listens.
type endpoint struct{ network, address string }

func tcpEndpoint(host, port string) endpoint { return endpoint{"tcp", net.JoinHostPort(host, port)} }

func (e endpoint) host() string {
	host, _, _ := net.SplitHostPort(e.address)
	return host
}

type credentials struct{ user, password string }

// location is a parsed URL.
type location struct {
	credentials
	endpoints []endpoint // several only for Sentinels
	tls       bool
	sentinel  bool
	service   string // the name under which Sentinels know the primary
	db        int
}

// parseURL reads
//
//	redis[s]://[[user]:password@]host[:port][/db]
//	redis[s]+sentinel://[[user]:password@]host[:port][,host[:port]...][/service[/db]]
//	unix://[[user]:password@]/path[?db=N]
//
// Unlike net/url it takes a password as people paste it, unescaped, and its
// errors quote nothing, since any part of a malformed URL may be the password.
func parseURL(text string, fallback credentials) (*location, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
	scheme, sentinel := strings.CutSuffix(strings.ToLower(scheme), "+sentinel")
	l := &location{credentials: fallback, sentinel: sentinel, db: allDatabases}
	rest, query, _ := strings.Cut(l.cutCredentials(rest), "?")

	var err error
	switch scheme {
	case "unix", "redis+unix":
		l.endpoints = []endpoint{{"unix", unescape(rest)}}
	case "rediss", "valkeys":
		l.tls = true
		fallthrough
	case "redis", "valkey":
		err = l.parseAddress(rest)
	default:
		err = fmt.Errorf("%s:// is not supported: use redis://, rediss://, redis+sentinel:// or unix://, or pipe a dump to -", scheme)
	}
	return l, cmp.Or(err, l.parseQuery(query))
}

func (l *location) cutCredentials(text string) (rest string) {
	beforeQuery, _, _ := strings.Cut(strings.ReplaceAll(text, "&", "?"), "?password=")
	at := strings.LastIndexByte(beforeQuery, '@')
	if at < 0 || text[0] == '/' {
		return text
	}
	first, password, both := strings.Cut(text[:at], ":")
	switch {
	case both:
		l.user, l.password = cmp.Or(unescape(first), l.user), cmp.Or(unescape(password), l.password)
	case l.password == "": // as redis-cli reads it
		l.password = unescape(first)
	default:
		l.user = cmp.Or(unescape(first), l.user)
	}
	return text[at+1:]
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (l *location) parseAddress(text string) error {
	hosts, path, _ := strings.Cut(text, "/")
	defaultPort := serverPort
	if l.sentinel {
		defaultPort = sentinelPort
		l.service, path, _ = strings.Cut(path, "/")
		l.service = unescape(l.service)
	} else if strings.Contains(hosts, ",") {
		return errors.New("the URL names several hosts: one node of a cluster is enough, and Sentinels need redis+sentinel://")
	}
	for host := range strings.SplitSeq(hosts, ",") {
		parts := hostSyntax().FindStringSubmatch(host)
		if parts == nil {
			return errors.New("the URL's address is malformed: write it like redis://user:password@host:6379")
		}
		name := cmp.Or(strings.Trim(parts[1], "[]"), "127.0.0.1")
		l.endpoints = append(l.endpoints, tcpEndpoint(name, cmp.Or(parts[3], defaultPort)))
	}
	if path = strings.TrimSuffix(path, "/"); path != "" {
		return l.parseDatabase(path)
	}
	return nil
}

func (l *location) parseDatabase(text string) error {
	db, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return errors.New("the URL's database is not a number: write it like redis://host:6379/2")
	}
	l.db = int(db)
	return nil
}

func (l *location) parseQuery(query string) error {
	for parameter := range strings.SplitSeq(query, "&") {
		switch name, value, _ := strings.Cut(parameter, "="); name {
		case "":
		case "db":
			if err := l.parseDatabase(value); err != nil {
				return err
			}
		case "user", "username":
			l.user = unescape(value)
		case "password":
			l.password = unescape(value)
		default:
			return errors.New("the URL has an unknown parameter: it takes db, username and password, and flags set the rest")
		}
	}
	return nil
}

// label names a server for people, without credentials.
func (l *location) label(at endpoint) string {
	switch {
	case at.network == "unix":
		return "unix://" + at.address
	case l.tls:
		return "rediss://" + at.address
	}
	return "redis://" + at.address
}
