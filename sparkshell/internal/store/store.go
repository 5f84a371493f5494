// Package store keeps the full output of condensed runs, and finds it again by id.
//
// A log is a plain file outside the project, where no build context or archive
// picks it up. Package shared/sparkshell names the folders.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"omx/shared/sparkshell"
)

const logSuffix = ".log"

// IsID reports whether text has the form of a log's id.
func IsID(text string) bool {
	return text != "" && strings.Trim(text, "0123456789abcdef") == ""
}

// Stored is a log that is open for reading.
type Stored struct {
	*os.File
	// ProjectKey names the project in which the command ran.
	ProjectKey string
}

// Open opens the log with the given id, whichever project it is from. It creates nothing.
func Open(id string) (Stored, error) {
	var trouble error
	for from := range findPlaces().logFolders {
		file, err := from.openFile(id + logSuffix)
		if err == nil {
			return Stored{file, from.projectKey}, nil
		}
		if trouble == nil && !errors.Is(err, fs.ErrNotExist) {
			trouble = err
		}
	}
	if trouble != nil {
		return Stored{}, fmt.Errorf("no stored output with the id %s can be read: %w", id, trouble)
	}
	return Stored{}, fmt.Errorf("no stored output has the id %s; output is kept for %d days at most", id, keptDays)
}

// logFolder is a folder of one project's logs.
type logFolder struct {
	folder
	projectKey string
}

// logFolders yields this project's folders, then those of all projects. Two
// projects may have drawn the same id.
func (p places) logFolders(yield func(logFolder) bool) {
	var own []folder
	for _, home := range p.homes {
		own = append(own, folder{home, p.logs()})
	}
	own = append(own, folder{p.project, sparkshell.Version1})
	for _, home := range p.temps {
		own = append(own, folder{home, sparkshell.Version1})
	}
	for _, f := range own {
		if !yield(logFolder{f, p.projectKey}) {
			return
		}
	}
	for _, home := range p.homes {
		for _, entry := range (folder{home, sparkshell.Logs}).list() {
			other := folder{home, path.Join(sparkshell.Logs, entry.Name())}
			if entry.IsDir() && !yield(logFolder{other, entry.Name()}) {
				return
			}
		}
	}
}
