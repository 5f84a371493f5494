// Package rollout reads the logs that Codex keeps of its threads, in every
// format that it has written them in.
//
// [List], [Find] and [Current] give a log's path. [Forward], [Backward] and
// [Follow] give its lines as [Record] values, which are decoded only on demand.
// A [Tracker] turns records into what the agent did, the same for direct calls
// and for code mode. A [Meter] turns them into what each request cost.
package rollout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/shared/codex"
)

const (
	liveFolder     = "sessions"
	archivedFolder = "archived_sessions"
	dayLayout      = "2006/01/02"
	idLength       = 36
)

// File is one log. A thread has one, and one more for each time it was reverted.
type File struct {
	Path string
	Name string // without extensions, and so the same after compression or archiving
}

func fileAt(path string, entry fs.DirEntry) (File, bool) {
	name, isLog := strings.CutSuffix(strings.TrimSuffix(entry.Name(), ".zst"), ".jsonl")
	return File{path, name}, isLog && strings.HasPrefix(name, "rollout-") && !entry.IsDir()
}

// IsThread reports whether the file is one of the thread's. The file of a revert
// is named THREAD_ID, with a new id.
func (f File) IsThread(id string) bool {
	return strings.HasSuffix(f.Name, "-"+id) || strings.Contains(f.Name, "-"+id+"_")
}

// Day returns the local date on which the file began, or "" if its name has none.
func (f File) Day() string {
	day, _, _ := strings.Cut(strings.TrimPrefix(f.Name, "rollout-"), "T")
	if len(day) != len(time.DateOnly) {
		return ""
	}
	return day
}

// List returns the logs in a Codex home folder, archived ones too, oldest first.
func List(home string) ([]File, error) { return ListSince(home, time.Time{}) }

// ListSince is List for the logs that began on or after a local day. It does not open the folders of earlier days.
func ListSince(home string, day time.Time) ([]File, error) {
	var files []File
	firstDay, firstFolder := day.Format(time.DateOnly), dayFolder(home, day)
	live := filepath.Join(home, liveFolder) + string(os.PathSeparator)
	seen := make(map[string]bool)
	visit := func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		earlier := strings.HasPrefix(path, live) && path < firstFolder && !strings.HasPrefix(firstFolder, path)
		if entry.IsDir() && earlier && !day.IsZero() {
			return fs.SkipDir
		}
		file, isLog := fileAt(path, entry)
		if isLog && !seen[file.Name] && (day.IsZero() || file.Day() >= firstDay) {
			seen[file.Name] = true
			files = append(files, file)
		}
		return nil
	}
	for _, folder := range []string{liveFolder, archivedFolder} {
		// The final separator lets the folder itself be a link.
		if err := filepath.WalkDir(filepath.Join(home, folder)+string(os.PathSeparator), visit); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, nil
}

// Latest returns at most count logs that began in the last days and are not archived, newest first.
func Latest(days, count int) (files []File) {
	home, err := codex.Home()
	if err != nil {
		return nil
	}
	// Logs are filed by local date, in a time zone that may be ahead of ours.
	for back := -1; back <= days && len(files) < count; back++ {
		folder := dayFolder(home, time.Now().AddDate(0, 0, -back))
		entries, _ := os.ReadDir(folder) // most days have no folder
		for _, entry := range slices.Backward(entries) {
			if file, ok := fileAt(filepath.Join(folder, entry.Name()), entry); ok && len(files) < count {
				files = append(files, file)
			}
		}
	}
	return files
}

// Find returns the path of the log that id names in Codex's home folder, or ""
// if there is none. For a thread's id, that is the thread's first log.
func Find(id string) string {
	home, err := codex.Home()
	began, dated := TimeOf(id)
	if err != nil || !dated {
		return ""
	}
	// Logs are filed by local date, in a time zone that may not be ours.
	folders := []string{dayFolder(home, began), dayFolder(home, began.AddDate(0, 0, -1)), dayFolder(home, began.AddDate(0, 0, 1))}
	for _, folder := range append(folders, filepath.Join(home, archivedFolder)) {
		if path := lastIn(folder, func(f File) bool { return strings.HasSuffix(f.Name, id) }); path != "" {
			return path
		}
	}
	return ""
}

// Current returns the path of the log that a thread writes now, or "" if there is
// none. It differs from Find's after a revert, and looks at each day since the thread began.
func Current(thread string) string {
	home, err := codex.Home()
	began, dated := TimeOf(thread)
	if err != nil || !dated {
		return ""
	}
	isThread := func(f File) bool { return f.IsThread(thread) }
	for day := time.Now().UTC().AddDate(0, 0, 1); day.After(began.AddDate(0, 0, -2)); day = day.AddDate(0, 0, -1) {
		if path := lastIn(dayFolder(home, day), isThread); path != "" {
			return path
		}
	}
	return lastIn(filepath.Join(home, archivedFolder), isThread)
}

// CallerDir returns the folder in which the thread that runs this process as a
// shell command began, or "" if it has no log.
func CallerDir() string {
	head, _ := ReadHead(Find(os.Getenv("CODEX_THREAD_ID"))) // without a log, the head is empty
	return head.Dir
}

func dayFolder(home string, day time.Time) string {
	return filepath.Join(home, liveFolder, day.Format(dayLayout))
}

func lastIn(folder string, wanted func(File) bool) string {
	entries, _ := os.ReadDir(folder) // most days have no folder
	for _, entry := range slices.Backward(entries) {
		if file, ok := fileAt(filepath.Join(folder, entry.Name()), entry); ok && wanted(file) {
			return file.Path
		}
	}
	return ""
}

// TimeOf reads the time with which a version 7 UUID starts.
func TimeOf(id string) (time.Time, bool) {
	if len(id) != idLength || id[14] != '7' {
		return time.Time{}, false
	}
	milliseconds, err := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return time.UnixMilli(milliseconds).UTC(), err == nil
}
