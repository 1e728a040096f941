// Package lzf expands the LZF compression that RDB dumps use for strings.
//
// The input is a run of tokens:
//
//	000LLLLL <L+1 bytes>           literal bytes
//	LLLddddd dddddddd              copy L+2 bytes from d+1 bytes back
//	111ddddd LLLLLLLL dddddddd     copy L+9 bytes from d+1 bytes back
//
// So 00 'a' 40 00 is "a", then four bytes from one back: "aaaaa".
package lzf

import (
	"errors"
	"slices"
)

const (
	maxLiteral  = 32
	maxCopy     = 255 + 9
	maxDistance = 1 << 13

	// slack is the room past its goal that expand may write to.
	slack = maxCopy + maxLiteral

	// MaxRatio bounds the expanded size of one compressed byte.
	MaxRatio = maxCopy / 3
)

// ErrCorrupt reports input that is not LZF, or not of the declared size.
var ErrCorrupt = errors.New("damaged LZF data")

// InputFor returns how much compressed input is sure to hold the first n bytes.
func InputFor(n int) int { return 2*n + maxLiteral + 1 }

// Decoder expands into a buffer of its own, so each result is valid until the next call.
type Decoder struct{ buf []byte }

// Expand returns the size bytes that src holds.
func (d *Decoder) Expand(src []byte, size int) ([]byte, error) {
	out, in := d.expand(src, size)
	if out != size || in != len(src) {
		return nil, ErrCorrupt
	}
	return d.buf[:size], nil
}

// Prefix returns the first n bytes that src holds, and looks no further.
func (d *Decoder) Prefix(src []byte, n int) ([]byte, error) {
	if out, _ := d.expand(src, n); out < n {
		return nil, ErrCorrupt
	}
	return d.buf[:n], nil
}

func (d *Decoder) expand(src []byte, goal int) (out, in int) {
	if len(d.buf) < goal+slack {
		d.buf = slices.Grow(d.buf[:0], goal+slack)
		d.buf = d.buf[:cap(d.buf)]
	}
	return expand(d.buf[:goal+slack], 0, src)
}

// expand appends whole tokens to dst[:out] until only the slack of dst is left,
// src runs out or a token points before the start. It returns how far it got
// in each. Copies go in fixed widths and may overshoot into the slack.
func expand(dst []byte, out int, src []byte) (int, int) {
	in := 0
	for goal := len(dst) - slack; out < goal && in+1 < len(src); {
		token := int(src[in])
		if token < maxLiteral {
			switch n := token + 1; {
			case in+1+maxLiteral <= len(src):
				*(*[maxLiteral]byte)(dst[out : out+maxLiteral]) = [maxLiteral]byte(src[in+1 : in+1+maxLiteral])
			case in+1+n <= len(src):
				copy(dst[out:], src[in+1:in+1+n])
			default:
				return out, in
			}
			out, in = out+token+1, in+token+2
			continue
		}
		n, last := token>>5+2, in+1
		if n == 9 {
			if last++; last == len(src) {
				break
			}
			n += int(src[in+1])
		}
		from := out - (token&31<<8 | int(src[last])) - 1
		switch {
		case from < 0:
			return out, in
		case n <= 16 && from+n <= out:
			*(*[16]byte)(dst[out : out+16]) = [16]byte(dst[from : from+16])
		default:
			// Where the two overlap, each round doubles the repeated pattern.
			for at := out; at < out+n; {
				at += copy(dst[at:out+n], dst[from:at])
			}
		}
		out, in = out+n, last+1
	}
	return out, in
}
