// Package bytesize reads sizes as Redis does and prints them in binary units.
package bytesize

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
)

var sizeSyntax = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+)[\s\p{Zs}]*([a-z]*)$`)

var units = map[string]int64{
	"": 1, "b": 1, "byte": 1, "bytes": 1,
	"k": 1e3, "kb": 1 << 10, "kib": 1 << 10,
	"m": 1e6, "mb": 1 << 20, "mib": 1 << 20,
	"g": 1e9, "gb": 1 << 30, "gib": 1 << 30,
	"t": 1e12, "tb": 1 << 40, "tib": 1 << 40,
}

// Parse reads a size such as 512, 1gb (2^30), 1g (10^9) or "1.5 GiB".
func Parse(text string) (int64, error) {
	parts := sizeSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil || units[parts[2]] == 0 {
		return 0, fmt.Errorf("%q is not a size: write it like 512, 10KiB or 1.5gb", text)
	}
	size, _ := new(big.Rat).SetString(parts[1]) // the syntax admits only decimals
	size.Mul(size, big.NewRat(units[parts[2]], 1))
	whole := new(big.Int).Quo(size.Num(), size.Denom())
	if !whole.IsInt64() {
		return 0, fmt.Errorf("size %q is too large", text)
	}
	return whole.Int64(), nil
}

// Format prints a size to three digits or so: 512 B, 1.50 KiB, 12.3 MiB, 640 GiB.
func Format(bytes int64) string {
	size, unit := float64(bytes), 0
	for math.Abs(size) >= 1023.5 {
		size, unit = size/1024, unit+1
	}
	decimals := 0
	switch magnitude := math.Abs(size); {
	case unit == 0:
	case magnitude < 9.995:
		decimals = 2
	case magnitude < 99.95:
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, size, [...]string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}[unit])
}

// Size is a number of bytes that can be set from a flag or a text field.
type Size int64

// Set implements flag.Value.
func (s *Size) Set(text string) error {
	bytes, err := Parse(text)
	*s = Size(bytes)
	return err
}

// String implements flag.Value.
func (s Size) String() string {
	if s == 0 {
		return "0"
	}
	return Format(int64(s))
}

// Type names the value in a command's help.
func (Size) Type() string { return "size" }
