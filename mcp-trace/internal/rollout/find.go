// Package rollout reads the session logs that Codex keeps under its home folder,
// in every format that it has written them in.
package rollout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// File is one thread's log.
type File struct {
	Path string
	Name string // without extensions, and so the same after compression or archiving
}

// Find lists the logs in a Codex home folder, oldest first.
func Find(home string) ([]File, error) {
	var files []File
	seen := make(map[string]bool)
	for _, folder := range []string{"sessions", "archived_sessions"} {
		// The final separator lets the folder itself be a link.
		err := filepath.WalkDir(filepath.Join(home, folder)+string(os.PathSeparator), func(path string, entry fs.DirEntry, err error) error {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			if err != nil {
				return err
			}
			name, ok := strings.CutSuffix(strings.TrimSuffix(entry.Name(), ".zst"), ".jsonl")
			if ok && strings.HasPrefix(name, "rollout-") && !entry.IsDir() && !seen[name] {
				seen[name] = true
				files = append(files, File{path, name})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, nil
}

// IsThread reports whether the file is named for the thread.
func (f File) IsThread(id string) bool { return strings.HasSuffix(f.Name, "-"+id) }

// Day returns the local date on which the thread began, or "" if the name has none.
func (f File) Day() string {
	day, _, _ := strings.Cut(strings.TrimPrefix(f.Name, "rollout-"), "T")
	if len(day) != len("2006-01-02") {
		return ""
	}
	return day
}
