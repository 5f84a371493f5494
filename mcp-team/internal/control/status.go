package control

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/shared/page"
)

// Status is a team as a leader sees it. Blockers come before all that needs nobody.
type Status struct {
	JobID      string      `json:"jobId"`
	Status     team.Status `json:"status"`
	Elapsed    string      `json:"elapsedSeconds"`
	Blockers   []string    `json:"blockers,omitempty"`
	Warnings   []string    `json:"warnings,omitempty"`
	Supervisor string      `json:"supervisor"`
	Counts     team.Counts `json:"counts"`
	Workers    []Worker    `json:"workers,omitempty"`
	Branch     string      `json:"branch,omitempty"`
	// Integrated is true only if the team has work, and the leader's checkout has all of it.
	Integrated *bool   `json:"integrated,omitzero"`
	Unread     int     `json:"unreadMessages,omitzero"` // the leader's
	Result     *Result `json:"result,omitzero"`

	Name  string       `json:"-"`
	Tasks []TaskResult `json:"-"`
}

// Result is how a job ended.
type Result struct {
	Status      team.Status  `json:"status"`
	TeamName    string       `json:"teamName"`
	TaskResults []TaskResult `json:"taskResults"` // failed tasks first
	Duration    float64      `json:"duration"`    // in seconds
	WorkerCount int          `json:"workerCount"`
	page.More
}

// TaskResult is a task in short. The operation read-task has all of it.
type TaskResult struct {
	TaskID     string      `json:"taskId"`
	Status     team.Status `json:"status"`
	Summary    string      `json:"summary"`
	Conflicts  []string    `json:"conflicts,omitempty"`
	Integrated *bool       `json:"integrated,omitzero"` // absent if it changed no file
	Branch     string      `json:"branch,omitempty"`    // has the work of a task that is not completed
	Worktree   string      `json:"worktree,omitempty"`  // has it, if no branch does yet
	LeftOut    []string    `json:"leftOut,omitempty"`   // files that no commit has
	Saved      string      `json:"saved,omitempty"`     // the folder with copies of those

	Subject   string   `json:"-"`
	Owner     string   `json:"-"`
	BlockedBy []string `json:"-"`
}

// Look returns a job's status, with the task results from offset on. For a
// person's command it also replaces a dead supervisor.
func Look(ctx context.Context, caller Caller, j *job.Job, offset int) (Status, error) {
	var revived bool
	var failure error
	if caller.CommandLine && caller.mayLead("") == nil {
		revived, failure = revive(ctx, j)
	}
	board, err := j.Board()
	if err != nil {
		return Status{}, err
	}
	status := describe(ctx, j, board, offset)
	if revived {
		status.Supervisor = supervisorRestarted
	}
	if failure != nil {
		status.Blockers = append(status.Blockers, failure.Error())
	}
	return status, nil
}

func describe(ctx context.Context, j *job.Job, board team.Board, offset int) Status {
	status := Status{
		JobID: j.ID, Name: j.Name, Status: board.Status(), Supervisor: supervisorState(j, board.Facts),
		Counts: board.Counts(), Unread: len(board.Mail),
	}
	if status.Supervisor == supervisorDead {
		status.Blockers = []string{"the supervisor is dead, so nothing moves; wait starts another"}
	}
	if status.Supervisor != supervisorEnded {
		status.Blockers = append(status.Blockers, board.Blockers()...)
		status.Workers = describeWorkers(ctx, j, board)
		status.Warnings = board.Warnings
	}
	var standing *standing
	if j.Repo != nil {
		var err error
		standing, err = standingOf(j, board)
		if err != nil {
			status.Blockers = append(status.Blockers, "could not ask git what is integrated: "+err.Error())
		} else {
			status.Branch, status.Integrated = j.Repo.Branch(), new(standing.isIntegrated())
		}
	}
	end := j.StartedAt
	for _, task := range board.Tasks {
		status.Tasks = append(status.Tasks, describeTask(j, task, standing))
		if task.CompletedAt.After(end) {
			end = task.CompletedAt
		}
	}
	if status.Status == team.Running {
		end = time.Now()
	} else {
		status.Result = resultOf(status, offset)
		status.Result.Duration, status.Result.WorkerCount = float64(end.Sub(j.StartedAt).Milliseconds())/1000, len(board.Workers)
	}
	status.Elapsed = fmt.Sprintf("%.1f", end.Sub(j.StartedAt).Seconds())
	return status
}

func describeTask(j *job.Job, task team.Task, standing *standing) TaskResult {
	result := TaskResult{
		TaskID: task.ID, Status: task.Status, Summary: team.Gist(cmp.Or(task.Error, task.Result)),
		Conflicts: page.Fit(task.Conflicts, 1000), Branch: task.Branch, LeftOut: page.Fit(task.LeftOut, 2000), Saved: task.Saved,
		Subject: task.Subject, Owner: task.Owner, BlockedBy: task.BlockedBy,
	}
	if standing == nil {
		return result
	}
	if task.Commit != "" || len(task.InSubmodule) > 0 {
		result.Integrated = new(standing.hasTask(task))
	}
	if task.Status == team.Failed && task.Branch == "" && task.Folder != "" && j.Workspace(task.Folder).Exists() {
		result.Worktree = j.Workspace(task.Folder).Dir
	}
	return result
}

func resultOf(status Status, offset int) *Result {
	tasks := slices.Clone(status.Tasks)
	slices.SortStableFunc(tasks, func(a, b TaskResult) int { return cmp.Compare(b.Status, a.Status) }) // "failed" sorts after "completed"
	result := &Result{Status: status.Status, TeamName: status.Name}
	result.TaskResults, result.More = page.List(tasks, max(offset, 0), page.ListBudget)
	return result
}
