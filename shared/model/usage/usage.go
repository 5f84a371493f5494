// Package usage records the tokens that our own model calls use. These calls save
// no Codex session, so nothing else knows of them. A record holds no prompt or answer.
package usage

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"omx/shared/userdir"
)

// folder is in the user's state folder. It has one file of JSON Lines for each month in UTC.
const folder = "model-calls"

// Record is what one model used to answer one question, over all its steps.
type Record struct {
	Time    time.Time `json:"time"`
	Product string    `json:"product"` // "explore" or "sparkshell"
	Model   string    `json:"model"`
	Dir     string    `json:"cwd"`
	Session string    `json:"session,omitempty"` // the Codex session that asked, if one did
	Tokens  Tokens    `json:"tokens"`
}

// Tokens counts as Codex does: Input includes Cached, and Output includes Reasoning.
type Tokens struct {
	Input     int64 `json:"input"`
	Cached    int64 `json:"cached"`
	Output    int64 `json:"output"`
	Reasoning int64 `json:"reasoning"`
}

// Add stores a record. Several processes may add at once.
func Add(record Record) error {
	dir, err := userdir.State(folder)
	if err != nil {
		return err
	}
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	name := filepath.Join(dir, record.Time.UTC().Format("2006-01")+".jsonl")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// Read returns all records, oldest first. It passes over a line that a crash has torn.
func Read() ([]Record, error) {
	dir, err := userdir.State(folder)
	if err != nil {
		return nil, err
	}
	months, err := fs.Glob(os.DirFS(dir), "*.jsonl")
	if err != nil {
		return nil, err
	}
	var records []Record
	for _, month := range months {
		data, err := os.ReadFile(filepath.Join(dir, month))
		if err != nil {
			return nil, fmt.Errorf("reading the record of model calls: %w", err)
		}
		for line := range bytes.Lines(data) {
			var record Record
			if json.Unmarshal(line, &record) == nil {
				records = append(records, record)
			}
		}
	}
	slices.SortStableFunc(records, func(a, b Record) int { return a.Time.Compare(b.Time) })
	return records, nil
}
