package cmd

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
)

// keyRow is a row by column, without its unknown values.
type keyRow map[string]string

// keyRows reads a listing back with the format's usual library.
func keyRows(t *testing.T, code exitCode, format string, args ...string) (rows []keyRow) {
	t.Helper()
	output := bytes.NewReader(stdoutOf(t, code, append([]string{"keys", "--format", format}, args...)...))
	var objects []map[string]any
	switch format {
	case "csv":
		lines := checked(csv.NewReader(output).ReadAll())
		for _, line := range lines[1:] {
			object := map[string]any{}
			for i, column := range lines[0] {
				object[column] = line[i]
			}
			objects = append(objects, object)
		}
	case "jsonl":
		decoder := json.NewDecoder(output)
		for decoder.UseNumber(); decoder.More(); {
			objects = append(objects, nil)
			checked(0, decoder.Decode(&objects[len(objects)-1]))
		}
	default:
		for _, object := range checked(parquet.Read[any](output, output.Size())) {
			objects = append(objects, object.(map[string]any))
		}
	}
	for _, object := range objects {
		row := keyRow{}
		for column, value := range object {
			if value != nil && value != "" {
				row[column] = fmt.Sprint(value)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

var keyFormats = []string{"csv", "jsonl", "parquet"}

var awkwardNames = []string{
	"", "plain", "a,b", `say "hi"`, `"`, "two\r\nlines", " padded ", `back\slash`, `\x41`, "A", "\xff\x00", "键:1", "\u202eevil",
	"=1+1", "+1", "-1", "@x", `=a,"b"`, "a…z",
}

// fileOfNames writes a dump with no checksum, of strings with short names.
func fileOfNames(t *testing.T, names []string) string {
	dump := []byte("REDIS0011\xfa\x09redis-ver\x057.2.0\xfe\x00")
	for _, name := range names {
		dump = append(append(append(dump, 0, byte(len(name))), name...), 1, 'v')
	}
	path := filepath.Join(t.TempDir(), `a "b",c.rdb`)
	checked(0, os.WriteFile(path, append(dump, 0xff, 0, 0, 0, 0, 0, 0, 0, 0), 0o666))
	return path
}

func TestKeysGivesEveryNameBackInOrder(t *testing.T) {
	dump := fileOfNames(t, awkwardNames)
	for _, format := range keyFormats {
		var names []string
		for _, row := range keyRows(t, 0, format, dump) {
			names = append(names, string(keyspace.Unescape(row["key"])))
			if row["type"] != "string" || row["source"] != dump || format == "csv" && strings.IndexAny(row["key"], "=+-@") == 0 {
				t.Errorf("%s: %q", format, row)
			}
		}
		if !slices.Equal(names, awkwardNames) {
			t.Errorf("%s lists %q", format, names)
		}
	}
}

func TestKeysFormatsAgree(t *testing.T) {
	skipIfShort(t, "it reads the demo dump several times")
	args := []string{demoDump, "--min-bytes", "200"}
	want := keyRows(t, 0, "csv", args...)
	for _, format := range keyFormats[1:] {
		if got := keyRows(t, 0, format, args...); len(got) < 1000 || !slices.EqualFunc(got, want, maps.Equal) {
			t.Errorf("%s has %d rows, which differ from the %d of CSV", format, len(got), len(want))
		}
	}
}

// keyTotal is the total of a scan without its keyspace tables.
func keyTotal(t *testing.T, args ...string) analyzer.Sum {
	scan := jsonOf[struct {
		Total  analyzer.Sum
		Ledger []analyzer.LedgerRow
	}](t, 0, "scan", args...)
	if last := scan.Ledger[len(scan.Ledger)-1]; last.Part == analyzer.TablesRow {
		scan.Total.Bytes -= last.Bytes
	}
	return scan.Total
}

func TestKeysAddUpToTheScan(t *testing.T) {
	skipIfShort(t, "it reads the demo dump several times")
	for _, args := range [][]string{{demoDump}, {demoDump, "--target", "valkey-9.1", "--type", "hash", "--min-bytes", "400"}} {
		var sum analyzer.Sum
		for _, row := range keyRows(t, 0, "csv", args...) {
			sum.Add(analyzer.Sum{Keys: 1, Bytes: checked(strconv.ParseInt(row["bytes"], 10, 64))})
		}
		if want := keyTotal(t, args...); sum != want || sum.Keys == 0 {
			t.Errorf("%q: rows sum to %v, and the scan to %v", args, sum, want)
		}
	}
}

func TestPartialKeysAreMarked(t *testing.T) {
	cut := fileOfNames(t, []string{"first", "second"})
	checked(0, os.Truncate(cut, checked(os.Stat(cut)).Size()-10))
	args := []string{"--allow-partial", cut, fileOfNames(t, []string{"third"})}
	for format, want := range map[string]string{"csv": "first [partial] third", "jsonl": "first [partial] third", "parquet": "first third"} {
		var got []string
		for _, row := range keyRows(t, 4, format, args...) {
			got = append(got, row["key"]+strings.TrimPrefix(row["type"], "string"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s lists %q", format, got)
		}
	}
	output := bytes.NewReader(stdoutOf(t, 4, append([]string{"keys", "--format", "parquet"}, args...)...))
	if partial, _ := checked(parquet.OpenFile(output, output.Size())).Lookup("rdbcost.partial"); partial != "true" {
		t.Errorf("rdbcost.partial is %q", partial)
	}
}

func TestKeysMatchTheServer(t *testing.T) {
	server, ctx := testserver.Start(t, "redis-7.2", ""), t.Context()
	for _, command := range [][]any{
		{"SET", "far", "v", "PXAT", int64(1) << 60}, {"SET", "count", 12345}, {"HSET", "h", "f", strings.Repeat("v", 70)},
		{"RPUSH", "l", "a", "bcd"}, {"SADD", "s", 1, 2, 3}, {"ZADD", "z", 1.5, "m"},
	} {
		checked(server.Do(ctx, command...).Result())
	}
	dump := filepath.Join(t.TempDir(), "dump.rdb")
	checked(0, server.SaveAs(dump))
	for _, source := range []string{dump, server.URL()} {
		rows := keyRows(t, 0, "csv", source)
		for _, row := range rows {
			key := row["key"]
			want := fmt.Sprintln(server.Type(ctx, key).Val(), server.ObjectEncoding(ctx, key).Val(), server.MemoryUsage(ctx, key, 0).Val(),
				strings.TrimPrefix(fmt.Sprint(server.Do(ctx, "PEXPIRETIME", key).Val()), "-1"))
			if got := fmt.Sprintln(row["type"], row["encoding"], row["memory_usage"], row["expires_at"]); got != want {
				t.Errorf("%s in %s is %q, and on the server %q", key, source, got, want)
			}
		}
		if len(rows) != 6 {
			t.Errorf("%s has %d rows", source, len(rows))
		}
	}
}

func TestDocumentedQueriesRunInDuckDB(t *testing.T) {
	skipIfShort(t, "it runs DuckDB some twenty times")
	if _, err := exec.LookPath("duckdb"); err != nil {
		testserver.Missing(t, "duckdb")
	}
	dir := t.TempDir()
	for _, format := range keyFormats {
		stdoutOf(t, 0, "keys", demoDump, "-o", filepath.Join(dir, "keys."+format))
	}
	answer := func(query string) string {
		duckdb := exec.Command("duckdb", "-init", os.DevNull, "-csv", "-noheader", "-c", query)
		duckdb.Dir = dir
		rows, err := duckdb.Output()
		if err != nil || len(rows) == 0 {
			t.Fatalf("%s gave no rows: %v", query, err)
		}
		return strings.TrimSpace(string(rows))
	}
	var answers []string
	for _, block := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(string(checked(os.ReadFile("../docs/keys.md"))), -1) {
		want := answer(block[1])
		answers = append(answers, want)
		for _, format := range []string{"csv", "jsonl"} {
			if got := answer(strings.Replace(block[1], "FROM 'keys.parquet'", "FROM 'keys."+format+"'", 1)); got != want {
				t.Errorf("%son %s gave\n%s\nand on Parquet\n%s", block[1], format, got, want)
			}
		}
	}
	total := keyTotal(t, demoDump)
	if want := fmt.Sprintf("%s,%d,%d", demoDump, total.Keys, total.Bytes); answers[0] != want || answers[len(answers)-1] != "false" {
		t.Errorf("the totals are %s, want %s; partial is %s", answers[0], want, answers[len(answers)-1])
	}
}
