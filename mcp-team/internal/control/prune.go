package control

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/repo"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/workspace"
	"omx/shared/page"
)

// prune removes the caches, and the worktrees and branches whose work is safe elsewhere. It names the rest.
func (c *Cleaned) prune(j *job.Job) error {
	board, err := j.Board()
	if err != nil {
		return err
	}
	c.CleanedUpAt = board.ClosedAt
	if err := repo.RemoveAll(j.Cache("")); err != nil || j.Repo == nil {
		return err
	}
	if err := errors.Join(j.Workspace(job.QueueRole).Remove(), j.Workspace(job.TrialRole).Remove()); err != nil {
		return err
	}
	if err := j.Repo.Secure(board.Head); err != nil {
		return err
	}
	var inUse []string
	for _, worker := range board.Workers {
		own := j.Workspace(worker.Name)
		if !own.Exists() {
			continue
		}
		if err := removeWorktree(j, board, worker); err != nil {
			inUse = append(inUse, own.Branch)
			c.Kept = append(c.Kept, repo.Kept{Worktree: own.Dir, Branch: own.Branch, Reason: err.Error()})
		} else {
			c.Removed++
		}
	}
	removed, kept, err := j.Repo.PruneBranches(inUse)
	c.Removed += removed
	c.Kept = append(append(c.Kept, kept...), j.Repo.KeptInSubmodules()...)
	return errors.Join(err, c.nameSaved(j))
}

// removeWorktree saves what git does not hold and removes a worker's worktree, or says why not.
func removeWorktree(j *job.Job, board team.Board, worker team.Worker) error {
	own := j.Workspace(worker.Name)
	if used, err := j.HasWorktree(worker.Name); err != nil {
		return err
	} else if !used {
		return own.Remove()
	}
	work, err := own.Scan()
	if err != nil {
		return err
	}
	if changes := slices.Concat(work.Paths, work.Nested); len(changes) > 0 {
		return fmt.Errorf("it has uncommitted changes: %s", page.Line(strings.Join(append(changes, work.LeftOut...), ", "), 500))
	}
	var task team.Task
	for _, candidate := range board.Tasks {
		if candidate.ID == worker.Folder {
			task = candidate
		}
	}
	if _, err := j.SaveLeftOut(worker.Name, work, j.SavedFor(worker.Name, task)); err != nil {
		return err
	}
	if unknown, err := own.KeepSubmoduleCommits(); err != nil || len(unknown) > 0 {
		return errors.Join(err, errors.New("it has commits in a submodule that the checkout lacks: "+strings.Join(unknown, ", ")))
	}
	if work.Branch != own.Branch { // its HEAD may be the only way to its commits
		if _, err := j.Repo.Keep(work.Head); err != nil {
			return err
		}
	}
	return own.Remove()
}

func (c *Cleaned) nameSaved(j *job.Job) error {
	folders, _ := os.ReadDir(j.Saved("")) // it is made only when there is something to save
	for _, folder := range folders {
		path := j.Saved(folder.Name())
		files, err := workspace.FilesIn(path)
		if err != nil {
			return err
		}
		if len(files) > 0 {
			c.Kept = append(c.Kept, repo.Kept{Saved: path, Files: workspace.Names(files), Reason: "it has a worker's files that no commit holds"})
		}
	}
	return nil
}
