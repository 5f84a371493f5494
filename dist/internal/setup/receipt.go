package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/dist/internal/codexconfig"
	"omx/dist/internal/hooksfile"
	"omx/shared/safefile"
)

const (
	// ownFolder, in Codex's home, holds the receipt and the backups of both scopes.
	// A config.toml can hold secrets, so its copies stay out of the project.
	ownFolder      = "omx-go"
	receiptName    = "setup.json"
	receiptVersion = 1
)

// A receipt holds what uninstall cannot tell from the edited files themselves.
type receipt struct {
	Version int                     `json:"version"`
	Files   map[string]*fileReceipt `json:"files"` // by real path
}

type fileReceipt struct {
	Created bool                                `json:"created,omitzero"`
	Servers map[string]codexconfig.Registration `json:"servers,omitempty"`
	Emptied hooksfile.Emptied                   `json:"emptied,omitempty"`
}

func loadReceipt(codexHome string) (*receipt, error) {
	path := filepath.Join(codexHome, ownFolder, receiptName)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &receipt{Version: receiptVersion, Files: make(map[string]*fileReceipt)}, nil
	}
	if err != nil {
		return nil, err
	}
	var r receipt
	err = json.Unmarshal(content, &r)
	if r.Version > receiptVersion {
		return nil, fmt.Errorf("%s was written by a newer omx: use that one", path)
	}
	if err == nil && r.Files == nil {
		err = errors.New("no files are listed")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w): delete it to go on; uninstall then cannot restore replaced entries", path, err)
	}
	return &r, nil
}

// file returns the record of one file, which the caller may change.
func (r *receipt) file(path string) *fileReceipt {
	if r.Files[path] == nil {
		r.Files[path] = &fileReceipt{}
	}
	record := r.Files[path]
	if record.Servers == nil {
		record.Servers = make(map[string]codexconfig.Registration)
	}
	if record.Emptied == nil {
		record.Emptied = make(hooksfile.Emptied)
	}
	return record
}

func (r *receipt) save(dir *safefile.Dir) error {
	maps.DeleteFunc(r.Files, func(_ string, record *fileReceipt) bool {
		return record == nil || (!record.Created && len(record.Servers) == 0 && len(record.Emptied) == 0)
	})
	if len(r.Files) == 0 {
		return dir.Remove(receiptName)
	}
	content, err := json.Marshal(r, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return dir.Replace(receiptName, append(content, '\n'), 0o600)
}
