package codex

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ThreadDir returns the folder in which the thread that runs this process as a
// shell command began, or "" if it has no rollout. A command may run elsewhere.
func ThreadDir() string {
	id := os.Getenv("CODEX_THREAD_ID")
	home, err := Home()
	if err != nil || len(id) != 36 {
		return ""
	}
	// The id is a version 7 UUID, which starts with the time in milliseconds.
	// Rollouts are filed by local date, in a time zone that may not be ours.
	milliseconds, err := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	if err != nil {
		return ""
	}
	for _, days := range []int{0, -1, 1} {
		date := time.UnixMilli(milliseconds).UTC().AddDate(0, 0, days)
		folder := filepath.Join(home, "sessions", date.Format("2006/01/02"))
		entries, _ := os.ReadDir(folder) // most days have no folder
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), id+".jsonl") {
				return RolloutDir(filepath.Join(folder, entry.Name()))
			}
		}
	}
	return ""
}

// RolloutDir returns the folder in which a rollout's thread began, or "" if
// that cannot be read.
func RolloutDir(rollout string) string {
	file, err := os.Open(rollout)
	if err != nil {
		return ""
	}
	defer file.Close()
	var first struct {
		Payload struct {
			Cwd string `json:"cwd"`
		} `json:"payload"`
	}
	if err := json.UnmarshalDecode(jsontext.NewDecoder(io.LimitReader(file, 1<<20)), &first); err != nil {
		return ""
	}
	return PathOf(first.Payload.Cwd)
}
