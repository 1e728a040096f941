package accuracy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// A recording is two files: NAME.rdb.zst, and NAME.json.zst with a list of Answers.
const dumpSuffix, answersSuffix = ".rdb.zst", ".json.zst"

// Record keeps a dump and its loaders' answers in a folder.
func Record(dir, dump string, outcomes []Outcome) error {
	var answers []*Answers
	for _, outcome := range outcomes {
		answers = append(answers, outcome.Answers)
	}
	answersJSON, err := json.Marshal(answers)
	if err != nil {
		return err
	}
	dumpBytes, err := os.ReadFile(dump)
	if err != nil {
		return err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err != nil {
		return err
	}
	name := filepath.Join(dir, strings.TrimSuffix(filepath.Base(dump), ".rdb"))
	if err := os.WriteFile(name+dumpSuffix, encoder.EncodeAll(dumpBytes, nil), 0o644); err != nil {
		return err
	}
	return os.WriteFile(name+answersSuffix, encoder.EncodeAll(answersJSON, nil), 0o644)
}

// RecordedDumps lists the dumps that are recorded in a folder.
func RecordedDumps(dir string) ([]string, error) {
	return filepath.Glob(filepath.Join(dir, "*"+dumpSuffix))
}

// RecordedAnswers reads what the servers said about a recorded dump.
func RecordedAnswers(dump string) (answers []*Answers, err error) {
	file, err := os.Open(strings.TrimSuffix(dump, dumpSuffix) + answersSuffix)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoder, err := zstd.NewReader(file)
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	err = json.NewDecoder(decoder).Decode(&answers)
	return answers, err
}
