package supervisor

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/workspace"
)

// lockFolder is for whatever needs a worker's folder to stay as it is. Nothing locks two at once.
func (s *supervisor) lockFolder(worker string) (unlock func()) {
	found, _ := s.folders.LoadOrStore(worker, new(sync.Mutex))
	lock := found.(*sync.Mutex)
	lock.Lock()
	return lock.Unlock
}

// makeFolder gives a worker its worktree, once. The caller has locked the folder.
func (s *supervisor) makeFolder(ctx context.Context, worker string) error {
	made, err := s.job.HasWorktree(worker)
	if err == nil && s.job.Repo != nil && !made {
		if err = s.create(ctx, worker); err == nil {
			err = s.update(ctx, func(tx *team.Tx) error { return tx.Emit(job.WorktreeMade(worker)) })
		}
	}
	if err == nil { // tmux would start the worker in the home folder instead
		_, err = os.Stat(s.job.WorkDir(worker))
	}
	return err
}

// create makes a role's worktree at the team's first commit, with its dependencies and setup.
func (s *supervisor) create(ctx context.Context, role string) error {
	own := s.job.Workspace(role)
	s.creating.Lock()
	err := ctx.Err()
	if err == nil {
		err = own.Remove()
	}
	if err == nil {
		err = retry(own.Create)
	}
	s.creating.Unlock()
	if err == nil { // the leader's folder may be one that git does not track
		err = os.MkdirAll(s.job.WorkDir(role), 0o755)
	}
	if err != nil {
		return err
	}
	if s.job.Setup == "" {
		return own.Prepare(nil)
	}
	return own.Prepare(func() error { return s.runSetup(ctx, role) })
}

// situation is what the log says of a worker's folder.
type situation struct {
	head   string    // the team's
	held   team.Task // the task that the worker holds
	former team.Task // the task whose files the folder has
}

func (s *supervisor) situationOf(worker string) (now situation, err error) {
	err = s.job.Store.View(func(tx *team.Tx) error {
		member, err := tx.State.Member(worker)
		now.head = tx.State.Facts().Head
		now.held, _ = tx.State.Task(member.Task)
		now.former, _ = tx.State.Task(member.Folder)
		return err
	})
	return now, err
}

// claim holds back the answer until the worker's worktree is ready for its task.
func (s *supervisor) claim(ctx context.Context, call api.Call, key string) (jsontext.Value, error) {
	data, err := s.runOnce(ctx, call, key)
	if err != nil || s.job.Repo == nil {
		return data, err
	}
	now, err := s.situationOf(call.Claimer())
	if err != nil || now.held.ID == "" || now.held.Claim.Prepared {
		return data, nil //nolint:nilerr // the answer says that there is no such worker
	}
	if other := now.held.Folder; other != "" && other != call.Claimer() {
		err = s.collect(ctx, other, now.held.ID)
	}
	if err == nil {
		err = s.prepare(ctx, call.Claimer(), now.held.Claim.Token)
	}
	if err != nil {
		return nil, fmt.Errorf("task %s is yours, but your worktree could not be brought up to date; mend that, and run next-task: %w", now.held.ID, err)
	}
	return data, nil
}

// collect keeps what the worker that last had a task has left of it.
func (s *supervisor) collect(ctx context.Context, worker, id string) error {
	defer s.lockFolder(worker)()
	now, err := s.situationOf(worker)
	if err != nil || now.former.ID != id || !s.job.Workspace(worker).Exists() {
		return err
	}
	s.job.Workspace(worker).Unlock()
	_, err = s.keep(ctx, worker, now)
	return err
}

// prepare leaves a worktree that has its task's files as it is. In any other it keeps
// what is there, and checks out the task's earlier work, or else the team's.
func (s *supervisor) prepare(ctx context.Context, worker, token string) error {
	defer s.lockFolder(worker)()
	now, err := s.situationOf(worker)
	if err != nil || now.held.Claim.Token != token || now.held.Claim.Prepared {
		return err
	}
	if err := s.makeFolder(ctx, worker); err != nil {
		return err
	}
	if now.held.Folder != worker {
		if err := s.changeTask(ctx, worker, now); err != nil {
			return err
		}
	}
	return s.update(ctx, func(tx *team.Tx) error {
		if task, err := tx.State.Task(now.held.ID); err != nil || task.Claim.Token != token {
			return err
		}
		return tx.Emit(team.ClaimPrepared{ID: now.held.ID})
	})
}

func (s *supervisor) changeTask(ctx context.Context, worker string, now situation) error {
	own := s.job.Workspace(worker)
	work, err := s.keep(ctx, worker, now)
	if err == nil && now.former.Folder == worker { // from here on, the folder no longer has all its files
		err = s.update(ctx, func(tx *team.Tx) error { return tx.Emit(team.FolderVacated{Worker: worker}) })
	}
	if err == nil {
		err = own.Retire(work)
	}
	if err != nil {
		return err
	}
	start, err := s.startOf(now.held, now.head)
	if err == nil {
		err = retry(func() error { return own.Reset(start) })
	}
	if err != nil {
		return err
	}
	return own.Restore(s.job.SavedOf(now.held.ID))
}

// startOf returns the commit from which a task goes on. A conflict waits until the task is reported.
func (s *supervisor) startOf(task team.Task, head string) (string, error) {
	if tip, err := s.job.Repo.Tip(); err == nil {
		if all, err := s.job.Repo.WithOwnCommits(head, tip); err == nil {
			head = all
		}
	}
	if task.Commit == "" {
		return head, nil
	}
	merged, conflicts, err := s.job.Repo.Merge(head, task.Commit, mergeMessage(task))
	if conflicts != nil {
		return task.Commit, nil
	}
	return merged, err
}

// keep commits and saves all that is in a worker's worktree, and records it as the work of
// its task if that is unfinished. The caller has locked the folder.
func (s *supervisor) keep(ctx context.Context, worker string, now situation) (workspace.Work, error) {
	own, task := s.job.Workspace(worker), now.former
	var work workspace.Work
	var commit string
	err := retry(func() (err error) {
		work, err = own.Scan()
		if err == nil {
			commit, err = own.Commit(work, "Keep the unfinished work of "+own.Branch)
		}
		return err
	})
	if err != nil {
		return work, err
	}
	kept, err := s.job.SaveLeftOut(worker, work, s.job.SavedFor(worker, task))
	if err != nil {
		return work, err
	}
	merged, err := s.job.Repo.Contains(now.head, commit)
	if err == nil && work.Branch != own.Branch {
		err = own.KeepBranch(now.head)
	}
	// Conflict markers would spoil the branch of a failed task for the person who merges it.
	endedInConflict := task.Status == team.Failed && len(task.Conflicts) > 0
	isTasks := task.Folder == worker && task.Status != team.Completed && !endedInConflict
	switch {
	case err != nil:
		return work, err
	case !isTasks && !merged:
		_, err = s.job.Repo.Keep(commit)
		return work, err
	case !isTasks:
		return work, nil
	case !merged:
		kept.Commit = commit
		kept.Branch, err = s.job.Repo.KeepTask(task.ID, commit)
		if err != nil {
			return work, err
		}
	}
	return work, s.update(ctx, func(tx *team.Tx) error { return tx.Emit(team.WorkKept{ID: task.ID, Work: kept}) })
}
