package report

import (
	"encoding/json"
	"io"
)

// WriteJSON writes a result as indented JSON that ends in a newline.
func WriteJSON[T any](w io.Writer, result T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
