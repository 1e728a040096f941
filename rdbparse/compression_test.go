package rdbparse_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

var codecs = []string{"gzip", "zstd", "lz4"}

func compress(codec string, data []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch codec {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zstd":
		w = must(zstd.NewWriter(&out, zstd.WithEncoderLevel(zstd.SpeedFastest)))
	default:
		frames := lz4.NewWriter(&out)
		_ = frames.Apply(lz4.BlockSizeOption(lz4.Block64Kb)) // a valid size
		w = frames
	}
	must(w.Write(data))
	must(0, w.Close())
	return out.Bytes()
}

func TestCompression(t *testing.T) {
	data := readFile(t, "testdata/redis-8.8.rdb")
	want := mustRead(t, data)
	for _, codec := range codecs {
		t.Run(codec, func(t *testing.T) {
			equal(t, must(pull(iotest.OneByteReader(bytes.NewReader(compress(codec, data))))), want)
			// Parallel compressors write several frames.
			equal(t, mustRead(t, slices.Concat(compress(codec, data[:999]), compress(codec, data[999:]))), want)
		})
	}
	equal(t, mustRead(t, slices.Concat([]byte("VCS\x01\x01\x00\x01"), compress("lz4", data))), want)
	equal(t, mustRead(t, slices.Concat([]byte("\x50\x2a\x4d\x18\x04\x00\x00\x00size"), compress("zstd", data))), want)
}

func TestCompressionTools(t *testing.T) {
	data := readFile(t, "../testdata/demo.rdb")
	if testing.Short() {
		data = readFile(t, "testdata/redis-8.8.rdb")
	}
	want := mustRead(t, data).origin
	for _, line := range []string{"gzip", "zstd", "zstd --long=27", "lz4", "lz4 -l", "lz4 -B4 -BD -BX"} {
		t.Run(line, func(t *testing.T) {
			words := strings.Fields(line)
			if _, err := exec.LookPath(words[0]); err != nil {
				t.Skip(err)
			}
			tool := exec.Command(words[0], append(words[1:], "-c")...)
			tool.Stdin = bytes.NewReader(data)
			equal(t, mustRead(t, must(tool.Output())).origin, want)
		})
	}
}

func TestDamagedCompression(t *testing.T) {
	t.Parallel()
	data := readFile(t, "testdata/redis-7.2.rdb")
	want := mustRead(t, data)
	_, step := sweep()
	for _, codec := range codecs {
		packed := compress(codec, data)
		for at := 4; at < len(packed); at++ {
			if at > 20 && at < len(packed)-20 && at%(7*step) != 0 {
				continue
			}
			if _, err := pull(bytes.NewReader(packed[:at])); err == nil || !strings.Contains(err.Error(), "ends early") {
				t.Errorf("%s cut to %d of %d: %v", codec, at, len(packed), err)
			}
			// Some bytes of a header, such as gzip's time, mean nothing.
			changed := bytes.Clone(packed)
			changed[at] ^= 4
			if dump, err := pull(bytes.NewReader(changed)); err == nil {
				equal(t, dump, want)
			}
		}
	}
}

func TestZstdWindowLimit(t *testing.T) {
	const window256MiB = "\x28\xb5\x2f\xfd\x00\x90" + "\x09\x00\x00R"
	_, err := pull(strings.NewReader(window256MiB))
	wantDamage(t, err, "beyond the limit of 128 MiB: pipe the file in through zstd -dc --long=31")
}
