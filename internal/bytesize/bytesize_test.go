package bytesize

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]int64{
		"512": 512, "1gb": 1 << 30, "1G": 1e9, "1.5 GiB": 3 << 29, " 10 MB ": 10 << 20, "0.1k": 100, "2\u00a0kb": 2048,
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "mb", "-1", "1,5gb", "1e3", "10 furlongs", "9999999999tb"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %d, want an error", text, got)
		}
	}
}

func TestFormat(t *testing.T) {
	for bytes, want := range map[int64]string{
		0: "0 B", 1023: "1023 B", 1024: "1.00 KiB", 10_239: "10.0 KiB", 1<<20 - 1: "1.00 MiB", -3 << 29: "-1.50 GiB", 640 << 30: "640 GiB",
	} {
		if got := Format(bytes); got != want {
			t.Errorf("Format(%d) = %s, want %s", bytes, got, want)
		}
	}
}
