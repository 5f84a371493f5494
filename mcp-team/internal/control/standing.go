package control

import (
	"maps"
	"slices"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/repo"
	"omx/mcp-team/internal/team"
	"omx/mcp-team/internal/workspace"
)

// standing is how much of a team's work the leader's checkout has. It is asked of git each time.
type standing struct {
	repo.Standing
	repo    *repo.Repo
	board   team.Board
	hasWork bool // the team has changed something
}

// standingOf counts a person's commits on the team branch as the team's.
func standingOf(j *job.Job, board team.Board) (*standing, error) {
	found, err := j.Repo.Standing(board.Head)
	if err != nil {
		return nil, err
	}
	s := &standing{found, j.Repo, board, board.Head != j.Repo.Base}
	tip, err := j.Repo.Tip()
	if err != nil || tip.Commit == "" {
		return s, err
	}
	if behind, err := j.Repo.Contains(board.Head, tip.Commit); behind || err != nil {
		return s, err
	}
	byHand, err := j.Repo.Standing(tip.Commit)
	if descends, _ := j.Repo.Contains(tip.Commit, board.Head); descends && len(byHand.Missing) == 0 {
		s.Standing = byHand
	}
	maps.Copy(s.Missing, byHand.Missing)
	s.hasWork = true
	return s, err
}

func (s *standing) isIntegrated() bool {
	hasWork := s.hasWork
	for _, task := range s.board.Tasks {
		if task.Status == team.Completed && len(task.InSubmodule) > 0 {
			if !s.hasSubmoduleFiles(task) {
				return false
			}
			hasWork = true
		}
	}
	return hasWork && len(s.Missing)+len(s.StaleSubmodules) == 0
}

func (s *standing) hasTask(task team.Task) bool {
	switch {
	case !s.hasSubmoduleFiles(task):
		return false
	case task.Commit == "":
		return true
	case task.Status != team.Completed: // a person may have merged its branch
		return task.Status == team.Failed && s.repo.HasWork(task.Commit)
	}
	movedStale := func(submodule string) bool { return s.repo.Moves(task.Commit, submodule) }
	return !s.Missing[task.Commit] && !slices.ContainsFunc(s.StaleSubmodules, movedStale)
}

func (s *standing) hasSubmoduleFiles(task team.Task) bool {
	return len(task.InSubmodule) < team.MaxInSubmodule && workspace.HasSaved(s.repo.Top, task.Saved, task.InSubmodule)
}
