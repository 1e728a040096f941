package cmd

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Any redis.conf gives either a price or an error that names the file.
func FuzzConfigFlag(f *testing.F) {
	for _, text := range []string{
		"", "hash-max-ziplist-entries 0\r\nMAXMEMORY '1 GB'\nmaxmemory-policy allkeys-lfu", "cluster-enabled yes # six shards",
		"list-max-listpack-size -2147483648\nlist-compress-depth 9223372036854775807", "list-max-listpack-size 0",
		"stream-node-max-bytes 1\nzset-max-listpack-entries 9223372036854775807\nset-max-intset-entries -1",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(strings.ReplaceAll(text, "\x00", "")), "include") {
			t.Skip("it could name any file of this machine")
		}
		path := filepath.Join(t.TempDir(), "redis.conf")
		checked(0, os.WriteFile(path, []byte(text), 0o666))
		for _, data := range []string{"hash --field-bytes 5", "list", "set --integers", "zset", "stream"} {
			var stdout, stderr bytes.Buffer
			args := strings.Fields("model --target redis-6.2,valkey-9.1 --keys 9 --name-bytes 9 --elements 200 --value-bytes 9 --format json --type " + data)
			code := Run(t.Context(), append(args, "--config", path), nil, &stdout, &stderr)
			if code != 0 && !strings.Contains(stderr.String(), "redis.conf") || strings.Contains(stdout.String(), `": -`) {
				t.Errorf("exit code %d: %s%s", code, &stderr, &stdout)
			}
		}
	})
}
