package keyspace

import (
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"unicode"
	"unicode/utf8"
)

// Escape returns a name as text that is safe to show and that no other name shares.
func Escape(name []byte) string { return string(AppendEscaped(nil, name)) }

// AppendEscaped appends name with each backslash, control or bidirectional
// character, and each byte that is not valid UTF-8, written as \xHH.
func AppendEscaped(dst, name []byte) []byte {
	plainFrom := 0
	for i := 0; i < len(name); {
		if c := name[i]; ' ' <= c && c <= '~' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(name[i:])
		if needsEscape(r, size) {
			dst = append(dst, name[plainFrom:i]...)
			for _, c := range name[i : i+size] {
				dst = AppendEscapedByte(dst, c)
			}
			plainFrom = i + size
		}
		i += size
	}
	return append(dst, name[plainFrom:]...)
}

// AppendEscapedByte appends c as \xHH.
func AppendEscapedByte(dst []byte, c byte) []byte {
	return hex.AppendEncode(append(dst, `\x`...), []byte{c})
}

func needsEscape(r rune, size int) bool {
	const notInXML1, notInXML2 = 0xFFFE, 0xFFFF
	return size == 1 || r == notInXML1 || r == notInXML2 ||
		unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Unescape reverses Escape. A backslash that starts no \xHH stands for itself.
func Unescape(text string) []byte {
	name := make([]byte, 0, len(text))
	for text != "" {
		c, isEscape := escapedByte(text)
		if isEscape {
			name, text = append(name, c), text[escapeLen:]
		} else {
			name, text = append(name, text[0]), text[1:]
		}
	}
	return name
}

const escapeLen = len(`\xHH`)

// escapedByte decodes the \xHH at the start of text.
func escapedByte(text string) (byte, bool) {
	if len(text) < escapeLen || text[:2] != `\x` {
		return 0, false
	}
	var c [1]byte
	_, err := hex.Decode(c[:], []byte(text[2:escapeLen]))
	return c[0], err == nil
}

// LongestKept is as much of a name as a ranking keeps.
const LongestKept = 4096

// Keep returns a copy of a name. The end of a very long one gives way to its
// length and checksum, so that a few such keys cannot fill the memory.
func Keep(name []byte) []byte {
	kept := append([]byte{}, name[:min(len(name), LongestKept)]...)
	if len(name) > LongestKept {
		kept = fmt.Appendf(kept, "…(%d bytes, CRC-32 %08x)", len(name), crc32.ChecksumIEEE(name))
	}
	return kept
}

// Name is a key's name, or a part of one. As text it is escaped.
type Name []byte

// String returns the escaped name.
func (n Name) String() string { return Escape(n) }

// MarshalText implements encoding.TextMarshaler.
func (n Name) MarshalText() ([]byte, error) { return AppendEscaped(nil, n), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Name) UnmarshalText(text []byte) error {
	*n = Unescape(string(text))
	return nil
}
