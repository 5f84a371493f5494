// Package workers remembers where a team's workers ran, so that their Codex
// sessions still count for the project and the leader after the team is cleaned up.
package workers

import (
	"cmp"
	"path/filepath"
	"time"

	"omx/shared/jsonl"
	"omx/shared/userdir"
)

// Launch is the start of one worker. It holds none of the team's tasks or messages.
type Launch struct {
	Time    time.Time `json:"time"`
	Team    string    `json:"team"`
	Worker  string    `json:"worker"`
	Dir     string    `json:"dir"`              // where the worker runs
	Project string    `json:"project"`          // the root of the team's project
	Leader  string    `json:"leader,omitempty"` // the Codex session that started the team, if one did
	Thread  string    `json:"thread,omitempty"` // the worker's Codex thread, if that is known
}

func path() (string, error) {
	folder, err := userdir.State("usage")
	return filepath.Join(folder, "workers-v1.jsonl"), err
}

// Record notes a launch, at this time unless it has one. Call it before the worker starts.
func Record(launch Launch) error {
	file, err := path()
	if err != nil {
		return err
	}
	launch.Time = cmp.Or(launch.Time, time.Now().UTC())
	return jsonl.Append(file, launch)
}

// Launches returns every launch, oldest first.
func Launches() ([]Launch, error) {
	file, err := path()
	if err != nil {
		return nil, err
	}
	return jsonl.ReadAll[Launch](file)
}
