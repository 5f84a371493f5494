package job

import (
	"path/filepath"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/workspace"
)

// The roles of the worktrees that are no worker's.
const (
	QueueRole = "queue" // where each merge is checked
	TrialRole = "trial" // where the checks are tried once, at the start
)

// Outbox returns the folder through which a worker makes its requests.
func (j *Job) Outbox(worker string) string { return filepath.Join(j.Path, "outbox", worker) }

// Cache returns the folder of build caches with a name, or for "" the folder of them all.
func (j *Job) Cache(name string) string { return filepath.Join(j.Path, "cache", name) }

// Saved returns the folder of files that no commit holds with a name, or for "" the folder of them all.
func (j *Job) Saved(name string) string { return filepath.Join(j.Path, "saved", name) }

// SavedOf is Saved for the files of a task.
func (j *Job) SavedOf(taskID string) string { return j.Saved("task-" + taskID) }

// Workspace returns the worktree of a worker or of another role, for a job that has a Repo.
func (j *Job) Workspace(role string) workspace.Workspace {
	dir, branch := filepath.Join(j.Path, "worktrees", j.ID+"-"+role), role
	if role == QueueRole || role == TrialRole {
		branch = ""
	}
	return workspace.Workspace{Worktree: j.Repo.Worktree(dir, branch), Copy: j.Copy}
}

// WorktreeMade is the event after which a worker may have worked in its worktree.
func WorktreeMade(worker string) team.RecordWritten {
	return team.RecordWritten{Key: "worktree/" + worker, Value: []byte("true")}
}

// HasWorktree reports whether the log has WorktreeMade for a worker.
func (j *Job) HasWorktree(worker string) (made bool, err error) {
	err = j.Store.View(func(tx *team.Tx) error {
		made = tx.State.Record(WorktreeMade(worker).Key) != nil
		return nil
	})
	return made, err
}

// WorkDir returns where a role's commands start: the leader's folder, or its like in the worktree.
func (j *Job) WorkDir(role string) string {
	if j.Repo == nil {
		return j.Dir
	}
	below, _ := filepath.Rel(j.Repo.Top, j.Dir) // both are absolute
	return filepath.Join(j.Workspace(role).Dir, below)
}

// Program returns what a worker runs.
func (l Launch) Program(worker team.Member) agent.Program {
	if len(worker.Command) > 0 {
		return agent.Program{Type: worker.Agent, Command: worker.Command}
	}
	return l.Programs[worker.Agent]
}
