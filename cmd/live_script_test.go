package cmd

import (
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rdbcost/rdbcost/internal/testserver"
)

func init() {
	// tls-server RELEASE starts a server that wants TLS and a client certificate,
	// and sets $ADDR and the files $CA, $CERT and $KEY.
	scriptCommands["tls-server"] = func(ts *testscript.TestScript, _ bool, args []string) {
		t := ts.Value(testKey{}).(testing.TB)
		files := testserver.NewCertificates(t)
		node := testserver.StartTLS(t, args[0], files)
		ts.Check(node.Set(t.Context(), "greeting", "hello", 0).Err())
		for name, value := range map[string]string{"ADDR": node.Addr(), "CA": files.CA, "CERT": files.Cert, "KEY": files.Key} {
			ts.Setenv(name, value)
		}
	}
	// counters-server RELEASE KEYS ARG... starts a server with so many keys, and sets $SOCKET.
	scriptCommands["counters-server"] = func(ts *testscript.TestScript, _ bool, args []string) {
		t := ts.Value(testKey{}).(testing.TB)
		server := testserver.Start(t, args[0], "", args[2:]...)
		keys, err := strconv.Atoi(args[1])
		ts.Check(err)
		_, err = server.Pipelined(t.Context(), func(pipeline redis.Pipeliner) error {
			for i := range keys {
				pipeline.Set(t.Context(), "counter:"+strconv.Itoa(i), i*1000, 0)
			}
			return nil
		})
		ts.Check(err)
		ts.Setenv("SOCKET", server.Socket)
	}
}
