package handover

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"omx/shared/codex/rollout"
)

const (
	// lookBack is how much of a log is read: several context windows.
	lookBack = 16 << 20
	// Budget is the size of the longest hand-over, in bytes.
	Budget = 800
)

// AfterCompaction returns what the session's log shows of its work, in at most room bytes,
// or "". Commands from before the session was last resumed died with their Codex.
func (s Session) AfterCompaction(resumed time.Time, room int) string {
	const mostRunning, leastForFiles = 3, 150
	ended, running, isWhole := rollout.Skim(s.Transcript, lookBack)
	var lines []string
	add := func(line string) {
		if len(line) < room-leastForFiles {
			lines, room = append(lines, line), room-len(line)-1
		}
	}
	if check, _ := failingCheck(ended); check != nil {
		add("Last failing check, not passed since: " + s.describeFailure(check))
	}
	running = slices.DeleteFunc(running, func(a *rollout.Action) bool { return a.Started.Before(resumed) })
	listed := len(lines)
	for _, action := range slices.Backward(running[max(len(running)-mostRunning, 0):]) {
		add(fmt.Sprintf("Still running as session %s: %s", inert(action.Process, 20), s.describeCommand(action)))
	}
	if others := len(running) - (len(lines) - listed); others > 0 {
		line := fmt.Sprintf("Other commands still running: %d", others)
		lines, room = append(lines, line), room-len(line)-1
	}
	if files := changedFiles(ended); len(files) > 0 {
		heading := "Files changed by this session's patches, latest first: "
		if !isWhole {
			heading = "Files changed by this session's recent patches: "
		}
		lines = slices.Insert(lines, 0, heading+s.listFiles(files, room-len(heading)))
	}
	return strings.Join(lines, "\n")
}
