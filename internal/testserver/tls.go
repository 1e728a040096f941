package testserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Certificates are the PEM files of a private CA and of one certificate that
// it issued, good for a server on 127.0.0.1 and for a client.
type Certificates struct{ CA, Cert, Key string }

// NewCertificates writes a fresh CA and certificate.
func NewCertificates(t testing.TB) Certificates {
	t.Helper()
	dir := t.TempDir()
	write := func(name, kind string, der []byte, err error) string {
		must(t, err)
		path := filepath.Join(dir, name)
		must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	ca, caKey := newIdentity(t, "test CA")
	ca.IsCA, ca.BasicConstraintsValid, ca.KeyUsage = true, true, x509.KeyUsageCertSign
	leaf, leafKey := newIdentity(t, "test node")
	leaf.IPAddresses = []net.IP{net.IPv4(127, 0, 0, 1)}

	var files Certificates
	der, err := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	files.CA = write("ca.pem", "CERTIFICATE", der, err)
	der, err = x509.CreateCertificate(rand.Reader, leaf, ca, leafKey.Public(), caKey)
	files.Cert = write("cert.pem", "CERTIFICATE", der, err)
	der, err = x509.MarshalPKCS8PrivateKey(leafKey)
	files.Key = write("key.pem", "PRIVATE KEY", der, err)
	return files
}

func newIdentity(t testing.TB, name string) (*x509.Certificate, *ecdsa.PrivateKey) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	now := time.Now()
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: now.Add(-time.Hour), NotAfter: now.Add(time.Hour)}, key
}

// StartTLS is StartNode for a server whose port takes only TLS, from clients
// with a certificate. Its URL is "rediss://" + Addr().
func StartTLS(t testing.TB, release string, files Certificates, args ...string) *Node {
	t.Helper()
	return startOnFreePort(t, release, "", func(port string) []string {
		return append([]string{
			"--tls-port", port, "--tls-ca-cert-file", files.CA, "--tls-cert-file", files.Cert, "--tls-key-file", files.Key,
		}, args...)
	})
}
