package signature

import (
	"bytes"
	"encoding/base64"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rdbcost/rdbcost/internal/testserver"
)

func parsePair(t *testing.T, privateFile, publicFile []byte) (PrivateKey, PublicKey) {
	t.Helper()
	private, privateErr := ParsePrivateKey(privateFile)
	public, publicErr := ParsePublicKey(publicFile)
	must(t, errors.Join(privateErr, publicErr))
	return private, public
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryChangeIsCaught(t *testing.T) {
	privateFile, publicFile, err := NewKeyPair()
	must(t, err)
	windows := func(file []byte) []byte {
		return append([]byte("\ufeff"), bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n"))...)
	}
	private, public := parsePair(t, windows(privateFile), windows(publicFile))
	content := []byte("rules:\n- max_keys: 1\n")
	signature := private.Sign(content)
	must(t, public.Verify(content, windows(signature)))
	for i := range content {
		changed := bytes.Clone(content)
		changed[i] ^= 1
		if public.Verify(changed, signature) == nil || public.Verify(content[:i], signature) == nil {
			t.Errorf("a change or a cut at byte %d passed", i)
		}
	}
	for i := range len(signature) - 1 {
		if public.Verify(content, signature[:i]) == nil {
			t.Errorf("%d bytes of the signature passed", i)
		}
	}
	if err := public.Verify(windows(content)[3:], signature); err == nil || !strings.Contains(err.Error(), "CRLF") {
		t.Errorf("got %v, want a refusal that names line endings", err)
	}
}

func TestOpenSSLSharesKeysAndSignatures(t *testing.T) {
	if version, _ := exec.Command("openssl", "version").Output(); !bytes.HasPrefix(version, []byte("OpenSSL 3")) {
		testserver.Missing(t, "OpenSSL 3")
	}
	t.Chdir(t.TempDir())
	openssl := func(args string) []byte {
		output, err := exec.Command("openssl", strings.Fields(args)...).Output()
		if err != nil {
			t.Fatalf("openssl %s: %v", args, err)
		}
		return output
	}
	privateFile, publicFile, err := NewKeyPair()
	must(t, err)
	private, public := parsePair(t, privateFile, publicFile)
	content := []byte("approved")
	raw, err := base64.StdEncoding.AppendDecode(nil, private.Sign(content))
	must(t, err)
	for name, file := range map[string][]byte{"key": privateFile, "key.pub": publicFile, "file": content, "raw": raw} {
		must(t, os.WriteFile(name, file, 0o600))
	}
	openssl("pkeyutl -verify -rawin -pubin -inkey key.pub -in file -sigfile raw")
	must(t, public.Verify(content, openssl("pkeyutl -sign -rawin -inkey key -in file")))

	_, err = ParsePrivateKey(openssl("genpkey -algorithm ed25519"))
	must(t, err)
	if _, err = ParsePrivateKey(openssl("genpkey -algorithm x25519")); err == nil {
		t.Error("a key of another algorithm was accepted")
	}
}
