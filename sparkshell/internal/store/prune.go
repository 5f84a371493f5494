package store

import (
	"io/fs"
	"slices"
	"strings"
	"time"

	"omx/shared/safefile"
)

const (
	// MaxBytes is the most that the logs of one project take up together.
	MaxBytes = 500_000_000
	keptDays = 7
)

// prune removes the logs that have expired, and the oldest ones that do not fit
// in room. It spares the current log. What it cannot remove, the next run may.
func prune(dir *safefile.Dir, currentID string, room int64, now time.Time) {
	expiry := now.AddDate(0, 0, -keptDays)
	for _, log := range newestFirst(dir) {
		id := strings.TrimSuffix(log.Name(), logSuffix)
		if id == currentID {
			continue
		}
		room -= log.Size()
		if room < 0 || log.ModTime().Before(expiry) {
			_ = dir.Root().Remove(logName(id))
		}
	}
}

func newestFirst(dir *safefile.Dir) []fs.FileInfo {
	entries, _ := dir.List(logDir)
	var logs []fs.FileInfo
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), logSuffix); !ok || !IsID(id) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			logs = append(logs, info)
		}
	}
	slices.SortFunc(logs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return logs
}
