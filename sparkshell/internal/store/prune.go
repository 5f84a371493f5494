package store

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"omx/shared/safefile"
	"omx/shared/sparkshell"
)

const (
	// MaxBytes is the most that the logs in one home take up together.
	MaxBytes = 500_000_000
	keptDays = 7
)

// logFile is a log, and its name in its home.
type logFile struct {
	fs.FileInfo
	name string
}

// prune removes the logs in a home that have expired, and the oldest ones that do
// not fit in room. It spares the current log. What it cannot remove, the next run may.
func prune(home *safefile.Dir, current string, room int64) {
	expiry := time.Now().AddDate(0, 0, -keptDays)
	logs := logsIn(home, sparkshell.Version1)
	projects, _ := home.List(sparkshell.Logs)
	for _, entry := range projects {
		if !entry.IsDir() {
			continue
		}
		folder := path.Join(sparkshell.Logs, entry.Name())
		own := logsIn(home, folder)
		if info, err := entry.Info(); err == nil && len(own) == 0 && info.ModTime().Before(expiry) {
			_ = home.Root().Remove(folder)
		}
		logs = append(logs, own...)
	}
	slices.SortFunc(logs, func(a, b logFile) int { return b.ModTime().Compare(a.ModTime()) })
	for _, log := range logs {
		if log.name == current {
			continue
		}
		room -= log.Size()
		if room < 0 || log.ModTime().Before(expiry) {
			_ = home.Root().Remove(log.name)
		}
	}
}

func logsIn(home *safefile.Dir, folder string) []logFile {
	entries, _ := home.List(folder)
	var logs []logFile
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), logSuffix); !ok || !IsID(id) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			logs = append(logs, logFile{info, path.Join(folder, entry.Name())})
		}
	}
	return logs
}
