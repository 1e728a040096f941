// Package redact replaces names by keyed hashes, so that a report can be passed on.
//
// The key keeps a reader from testing guesses, such as a list of e-mail
// addresses. Under one key a name has the same hash in every report. Commands
// use it through their redactFlag.
package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
)

// Hasher holds a key. It is safe for concurrent use.
type Hasher struct{ key []byte }

// New returns a hasher with the given secret key.
func New(key string) *Hasher { return &Hasher{[]byte(key)} }

// Name returns what stands for a key's name: its family and a hash, as in
// session:*#3fa9c1d2e4b70a11.
func (h *Hasher) Name(family, name []byte) []byte {
	return hex.AppendEncode(append(family[:len(family):len(family)], '#'), h.sum("name", name)[:8])
}

// Word returns what stands for one word of a pattern, as in ~kqzvbmwe.
func (h *Hasher) Word(word string) string {
	letters := h.sum("word", []byte(word))[:8]
	for i, b := range letters {
		letters[i] = 'a' + b%26
	}
	return "~" + string(letters)
}

// Fingerprint tells keys apart without giving them away.
func (h *Hasher) Fingerprint() string { return hex.EncodeToString(h.sum("fingerprint", nil)[:4]) }

func (h *Hasher) sum(purpose string, text []byte) []byte {
	mac := hmac.New(sha256.New, h.key)
	mac.Write([]byte(purpose))
	mac.Write(text)
	return mac.Sum(nil)
}
