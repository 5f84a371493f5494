// Package activity finds the logs that Codex keeps of a team's workers, and reads from
// them what each is doing, what it has cost, and what has gone wrong.
package activity

import (
	"os"
	"time"

	"omx/shared/codex"
	"omx/shared/codex/rollout"
)

// Session is a Codex session that a person could see in a pane, and so no subagent's.
type Session struct {
	Path   string
	Thread string
	Dir    string
	Prompt string // the first; empty if there has been none yet
}

// Finder finds the sessions that have been active since a time.
type Finder struct {
	Since time.Time
	seen  map[string]bool
}

// Find offers each session to take, again and again until take reports that it is done with it.
func (f *Finder) Find(take func(Session) (done bool)) {
	home, err := codex.Home()
	if err != nil {
		return
	}
	if f.seen == nil {
		f.seen = make(map[string]bool)
	}
	files, _ := rollout.List(home) // a worker without a log is known by its pane
	for _, file := range files {
		if f.seen[file.Name] {
			continue
		}
		if info, err := os.Stat(file.Path); err != nil || info.ModTime().Before(f.Since) {
			f.seen[file.Name] = true
			continue
		}
		if head, err := rollout.ReadHead(file.Path); err == nil && head.Dir != "" {
			f.seen[file.Name] = head.Parent != "" || take(Session{file.Path, head.Thread, head.Dir, firstPrompt(file.Path)})
		}
	}
}

func firstPrompt(path string) string {
	for record, err := range rollout.Forward(path, 0) {
		if err != nil {
			break
		}
		if item, ok := record.Item(); ok && item.Kind == rollout.ItemPrompt {
			return item.Text
		}
	}
	return ""
}
