package job

import (
	"crypto/rand"

	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/workspace"
)

// SaveLeftOut copies out of a worker's worktree all that a commit there would lack: files
// into a folder, and the commits of submodules into the leader's. It returns what it saved.
func (j *Job) SaveLeftOut(worker string, work workspace.Work, folder string) (team.Work, error) {
	own := j.Workspace(worker)
	saved := team.Work{
		LeftOut:     workspace.Names(work.LeftOut),
		InSubmodule: work.InSubmodule[:min(len(work.InSubmodule), team.MaxInSubmodule)],
	}
	if len(saved.LeftOut)+len(saved.InSubmodule) > 0 {
		saved.Saved = folder
	}
	if _, err := own.KeepSubmoduleCommits(); err != nil {
		return saved, err
	}
	return saved, own.Save(work, folder)
}

// SavedFor returns the folder for what a worker has made since it took a task. If the task has
// gone to another worker, it is a new one, so that the task's own files stay as they are.
func (j *Job) SavedFor(worker string, task team.Task) string {
	if task.Folder == worker {
		return j.SavedOf(task.ID)
	}
	return j.Saved(worker + "-" + rand.Text()[:6])
}
