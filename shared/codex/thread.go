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

// Thread is what the first line of a rollout says.
type Thread struct {
	Dir string `json:"cwd"` // where the thread began; its commands may run elsewhere

	// Base is the start of another thread's rollout, which a fork refers to and does not copy.
	Base struct {
		ThreadID string `json:"thread_id"`
		Bytes    int64  `json:"end_byte_offset"`
	} `json:"history_base"`
}

// ThreadDir returns the folder in which the thread that runs this process as a
// shell command began, or "" if it has no rollout.
func ThreadDir() string {
	return ReadThread(FindRollout(os.Getenv("CODEX_THREAD_ID"))).Dir
}

// FindRollout returns the path of a thread's rollout, or "" if there is none.
func FindRollout(id string) string {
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
				return filepath.Join(folder, entry.Name())
			}
		}
	}
	return ""
}

// ReadThread describes a rollout's thread. It is zero if the file cannot be read.
func ReadThread(rollout string) Thread {
	file, err := os.Open(rollout)
	if err != nil {
		return Thread{}
	}
	defer file.Close()
	var first struct {
		Thread Thread `json:"payload"`
	}
	if err := json.UnmarshalDecode(jsontext.NewDecoder(io.LimitReader(file, 1<<20)), &first); err != nil {
		return Thread{}
	}
	first.Thread.Dir = PathOf(first.Thread.Dir)
	return first.Thread
}
