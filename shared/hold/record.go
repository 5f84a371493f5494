package hold

import (
	"path/filepath"
	"time"

	"omx/shared/jsonl"
	"omx/shared/userdir"
)

// Record is one request that was held. It has no text of the user's.
type Record struct {
	Thread       string    `json:"thread"`
	Start        time.Time `json:"start"`
	Milliseconds int64     `json:"ms"`
}

func recordsPath() (string, error) {
	folder, err := userdir.State("usage")
	return filepath.Join(folder, "holds-v1.jsonl"), err
}

// Save adds a record to those in the user's state folder.
func Save(record Record) error {
	path, err := recordsPath()
	if err != nil {
		return err
	}
	return jsonl.Append(path, record)
}

// Read returns the saved records, oldest first.
func Read() ([]Record, error) {
	path, err := recordsPath()
	if err != nil {
		return nil, err
	}
	return jsonl.ReadAll[Record](path)
}
