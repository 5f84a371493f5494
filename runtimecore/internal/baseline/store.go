package baseline

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/safefile"
)

const (
	folder    = "goals/baselines"
	version   = 1
	maxStored = 256 << 20
)

type stored struct {
	Version int      `json:"v"`
	Files   Baseline `json:"files"`
}

// Encoded is a baseline as it is stored, under the hash of its content.
type Encoded []byte

// Encode returns the same bytes for the same baseline.
func (b Baseline) Encode() (Encoded, error) {
	return json.Marshal(stored{version, b}, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// ID returns the name by which a ledger refers to the baseline.
func (e Encoded) ID() string { return fmt.Sprintf("%x", sha256.Sum256(e)) }

// Save stores the baseline in a project's .omx folder, or in its seal.
func (e Encoded) Save(dir *safefile.Dir) error {
	if _, err := Load(dir, e.ID()); err == nil {
		return nil
	}
	if err := dir.MkdirPrivate(folder); err != nil {
		return err
	}
	return dir.Replace(fileOf(e.ID()), e, 0o600)
}

// Load reads a stored baseline. One that was edited counts as missing.
func Load(dir *safefile.Dir, id string) (Encoded, error) {
	content, err := dir.Read(fileOf(id), maxStored)
	if err == nil && Encoded(content).ID() != id {
		return nil, fs.ErrNotExist
	}
	return content, err
}

// Decode is the reverse of Encode.
func (e Encoded) Decode() (Baseline, error) {
	var file stored
	if err := json.Unmarshal(e, &file); err != nil {
		return nil, err
	}
	if file.Version != version {
		return nil, errors.New("a newer version of omx-runtime wrote it")
	}
	return file.Files, nil
}

func fileOf(id string) string { return folder + "/" + id + ".json" }

// Exists reports whether a baseline's file is there, without reading it.
func Exists(dir *safefile.Dir, id string) bool {
	_, err := dir.Root().Lstat(fileOf(id))
	return err == nil
}
