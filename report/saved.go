package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/rdbcost/rdbcost/analyzer"
)

// WriteSaved writes the result of a scan as JSON. The state, which only
// rdbcost reads, takes one line at the end: indented it would be many times
// the size of the rest.
func WriteSaved(w io.Writer, result *analyzer.Result) error {
	state, err := json.Marshal(result.State)
	if err != nil {
		return err
	}
	views := *result
	views.State = nil
	var text bytes.Buffer
	if err := WriteJSON(&text, views); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s,\n  \"state\": %s\n}\n", bytes.TrimSuffix(text.Bytes(), []byte("\n}\n")), state)
	return err
}
