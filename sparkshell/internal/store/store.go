// Package store keeps the full output of condensed runs, and finds it again by id.
//
// A log is a plain file, ID.log, in the project's .omx/sparkshell/v1 or, when
// that cannot be written, in the same place under the user's temp folder.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"omx/shared/project"
	"omx/shared/safefile"
)

const (
	// logDir carries the version of the format.
	logDir    = "sparkshell/v1"
	logSuffix = ".log"
)

// place is a folder that may hold logDir. It is made only if create is set.
type place func(create bool) (*safefile.Dir, error)

// places lists where logs go, the preferred one first.
func places() []place {
	return []place{inProject, inTemp}
}

func inProject(create bool) (*safefile.Dir, error) {
	found, err := project.Find(".")
	if err != nil {
		return nil, err
	}
	if create {
		return found.Create()
	}
	return found.Open()
}

func inTemp(create bool) (*safefile.Dir, error) {
	folder := filepath.Join(os.TempDir(), tempName())
	if create {
		if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	dir, err := safefile.Open(folder)
	if err != nil {
		return nil, err
	}
	// Anyone can make a folder of this name, to read our logs or plant their own.
	if info, err := dir.Root().Stat("."); err != nil || !isOurs(info) {
		dir.Close()
		return nil, fmt.Errorf("%s belongs to another user", folder)
	}
	return dir, nil
}

func logName(id string) string {
	return path.Join(logDir, id+logSuffix)
}

// IsID reports whether text has the form of a log's id.
func IsID(text string) bool {
	return text != "" && strings.Trim(text, "0123456789abcdef") == ""
}

// Open opens the log with the given id. It creates nothing.
func Open(id string) (*os.File, error) {
	var trouble error
	for _, open := range places() {
		file, err := openIn(open, id)
		if err == nil {
			return file, nil
		}
		if trouble == nil && !errors.Is(err, fs.ErrNotExist) {
			trouble = err
		}
	}
	if trouble != nil {
		return nil, fmt.Errorf("cannot read the stored output %s: %w", id, trouble)
	}
	return nil, fmt.Errorf("no stored output has the id %s; ask from the project where the command ran, within %d days",
		id, keptDays)
}

func openIn(open place, id string) (*os.File, error) {
	dir, err := open(false)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.OpenFile(logName(id), os.O_RDONLY, 0)
}
