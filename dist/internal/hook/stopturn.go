package hook

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"omx/shared/cmdline"
	"omx/shared/codex/rollout"
	"omx/shared/jsondoc"
	"omx/shared/safefile"
	"omx/shared/userdir"
	"omx/shared/worktree"
)

// Codex obeys any number of blocks, so these are the only limits.
const (
	maxIdleContinuations = 3 // in a row, with no change to the tree
	maxContinuations     = 20
)

const (
	countsFolder   = "turns" // in the user's cache folder, which the sandbox cannot write
	countsVersion  = 1
	countsKeptFor  = 30 * 24 * time.Hour
	maxCountsBytes = 4 << 10
)

// turn is the turn that wants to end.
type turn struct {
	session    string
	began      time.Time
	plansOnly  bool
	onlyTalked bool // its log shows that it used no tool
	actions    []*rollout.Action
	count      turnCount
}

// turnCount is what is stored between a session's Stop events.
type turnCount struct {
	Version       int       `json:"v"`
	Turn          string    `json:"turn"`
	Began         time.Time `json:"began"`
	Stopped       time.Time `json:"stopped"` // at the latest event
	Continuations int       `json:"continuations"`
	Idle          int       `json:"idle"`
	Tree          string    `json:"tree"` // at the latest continuation
}

func readTurn(e event) *turn {
	t := &turn{session: e.SessionID, count: loadCount(e.SessionID)}
	sameTurn := t.count.Turn == e.TurnID && (e.TurnID != "" || e.Continued)
	if !sameTurn {
		// The turn's id holds its time. Without that, all since the last turn counts.
		began, dated := rollout.TimeOf(e.TurnID)
		if !dated {
			began = t.count.Stopped
		}
		t.count = turnCount{Version: countsVersion, Turn: e.TurnID, Began: began}
	}
	t.began = t.count.Began

	settings, _ := rollout.LatestSettings(e.Transcript)
	t.plansOnly = e.PermissionMode == "plan" || settings.Mode == "plan"
	sawStart := false
	tracker, ended, err := rollout.Recent(e.Transcript, rollout.LookBack, func(record *rollout.Record) bool {
		sawStart = rollout.IsTurnStart(record)
		return sawStart
	})
	if err == nil {
		t.actions = slices.Concat(ended, tracker.Running())
		t.onlyTalked = sawStart && len(t.actions) == 0
	}
	return t
}

// changedFiles reports whether the turn wrote, moved or deleted a file of the tree.
// What the person edited between two turns does not count.
func (t *turn) changedFiles(tree worktree.Tree) bool {
	return !tree.Modified.Before(t.began) || slices.ContainsFunc(t.actions, movesOrDeletes)
}

// movesOrDeletes finds the changes that leave no file with a new time.
func movesOrDeletes(action *rollout.Action) bool {
	if action.Tool == rollout.ToolPatch {
		return !action.Failed
	}
	removers := []string{"rm", "mv", "unlink", "git rm", "git mv", "git clean"}
	return slices.ContainsFunc(cmdline.DescribeScript(action.Command), func(command cmdline.Command) bool {
		return slices.Contains(removers, command.Program) || slices.Contains(removers, command.Name)
	})
}

func (t *turn) ranGoalCommand() bool {
	return slices.ContainsFunc(t.actions, func(action *rollout.Action) bool {
		return strings.Contains(action.Command, " goal start") || strings.Contains(action.Command, " goal complete")
	})
}

// carryOn counts one more continuation. If there is to be none, it says why.
func (t *turn) carryOn(tree string) (limit string) {
	if tree == t.count.Tree {
		t.count.Idle++
	} else {
		t.count.Idle = 0
	}
	t.count.Tree = tree
	switch {
	case t.count.Idle >= maxIdleContinuations:
		return fmt.Sprintf("The agent was sent back %d times and changed no file, so the turn ends unfinished.", maxIdleContinuations)
	case t.count.Continuations >= maxContinuations:
		return fmt.Sprintf("The agent was sent back %d times, so the turn ends unfinished.", maxContinuations)
	}
	t.count.Continuations++
	if err := t.save(); err != nil {
		return "The agent was not sent back, because omx could not count how often it was: " + err.Error()
	}
	return ""
}

func (t *turn) mayBeLastContinuation() bool {
	return t.count.Idle+1 == maxIdleContinuations || t.count.Continuations == maxContinuations
}

func loadCount(session string) (count turnCount) {
	folder, _ := userdir.Cache(countsFolder)
	dir, err := safefile.Open(folder)
	if err != nil {
		return count
	}
	defer dir.Close()
	data, _ := dir.Read(session+".json", maxCountsBytes)
	if jsondoc.Unmarshal(data, &count) != nil || count.Version != countsVersion {
		return turnCount{}
	}
	return count
}

func (t *turn) save() error {
	folder, err := userdir.Cache(countsFolder)
	if err != nil {
		return err
	}
	dir, err := safefile.Create(folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	name := t.session + ".json"
	if _, err := dir.Root().Lstat(name); errors.Is(err, os.ErrNotExist) {
		removeOldCounts(dir)
	}
	t.count.Stopped = time.Now()
	data, err := jsondoc.Marshal(t.count)
	if err != nil {
		return err
	}
	return dir.Root().WriteFile(name, data, 0o600)
}

func removeOldCounts(dir *safefile.Dir) {
	entries, _ := dir.List(".")
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > countsKeptFor {
			_ = dir.Root().Remove(entry.Name())
		}
	}
}
