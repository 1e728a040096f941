// Package signature signs and verifies files with Ed25519, in forms that
// OpenSSL shares. Keys are PEM: PKCS #8 for private ones, PKIX for public ones.
// A signature is one line of base64, and covers the file's bytes and nothing else.
package signature

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/hdevalence/ed25519consensus"

	"github.com/rdbcost/rdbcost/internal/textfile"
)

const (
	privateLabel = "PRIVATE KEY"
	publicLabel  = "PUBLIC KEY"
)

// PrivateKey signs.
type PrivateKey ed25519.PrivateKey

// PublicKey verifies.
type PublicKey ed25519.PublicKey

// NewKeyPair returns the contents of a new private and public key file.
func NewKeyPair() (private, public []byte, err error) {
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	privateDER, privateErr := x509.MarshalPKCS8PrivateKey(privateKey)
	publicDER, publicErr := x509.MarshalPKIXPublicKey(publicKey)
	return pem.EncodeToMemory(&pem.Block{Type: privateLabel, Bytes: privateDER}),
		pem.EncodeToMemory(&pem.Block{Type: publicLabel, Bytes: publicDER}),
		errors.Join(privateErr, publicErr)
}

// ParsePrivateKey reads a private key file.
func ParsePrivateKey(file []byte) (PrivateKey, error) {
	key, err := parseKey[ed25519.PrivateKey](file, privateLabel, x509.ParsePKCS8PrivateKey)
	return PrivateKey(key), err
}

// ParsePublicKey reads a public key file.
func ParsePublicKey(file []byte) (PublicKey, error) {
	key, err := parseKey[ed25519.PublicKey](file, publicLabel, x509.ParsePKIXPublicKey)
	return PublicKey(key), err
}

func parseKey[Key ~[]byte](file []byte, label string, parse func([]byte) (any, error)) (Key, error) {
	text, err := textfile.Decode(file)
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, fmt.Errorf("not a PEM key: expected the lines from -----BEGIN %[1]s----- to -----END %[1]s-----", label)
	}
	if block.Type != label {
		return nil, fmt.Errorf("holds a %q where a %q is needed: rdbcost keygen NAME writes NAME to sign with and NAME.pub to verify with", block.Type, label)
	}
	parsed, err := parse(block.Bytes)
	key, isEd25519 := parsed.(Key)
	if err != nil || !isEd25519 {
		return nil, errors.New("damaged, or not an Ed25519 key: rdbcost keygen makes one")
	}
	return key, nil
}

// Sign returns the contents of a signature file for content.
func (k PrivateKey) Sign(content []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(nil, ed25519.Sign(ed25519.PrivateKey(k), content)), '\n')
}

// Verify checks content against the contents of its signature file.
func (k PublicKey) Verify(content, signatureFile []byte) error {
	signature, err := parseSignature(signatureFile)
	if err != nil {
		return err
	}
	signs := func(content []byte) bool {
		return ed25519consensus.Verify(ed25519.PublicKey(k), content, signature)
	}
	switch {
	case signs(content):
		return nil
	case signs(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))):
		return errors.New("its line endings became CRLF after it was signed: mark it -text in .gitattributes and check it out again")
	}
	return errors.New("it changed after it was signed, or another key signed it")
}

func parseSignature(file []byte) ([]byte, error) {
	if len(file) == ed25519.SignatureSize { // as OpenSSL writes it
		return file, nil
	}
	text, err := textfile.Decode(file)
	if err != nil {
		return nil, err
	}
	signature, err := base64.StdEncoding.AppendDecode(nil, bytes.TrimSpace(text))
	if err != nil || len(signature) != ed25519.SignatureSize {
		return nil, errors.New("the signature file is damaged: it should be one line of 88 base64 characters")
	}
	return signature, nil
}
