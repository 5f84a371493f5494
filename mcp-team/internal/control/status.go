package control

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"omx/mcp-team/internal/job"
	"omx/mcp-team/internal/team"
	"omx/runtimecore/engine"
	"omx/shared/page"
)

// Status is a team as a leader sees it. All but Supervisor and Integrated comes from the log.
type Status struct {
	JobID      string      `json:"jobId"`
	Status     team.Status `json:"status"`
	Elapsed    string      `json:"elapsedSeconds"`
	Supervisor string      `json:"supervisor"`
	Counts     team.Counts `json:"counts"`
	Workers    []Worker    `json:"workers,omitempty"`
	Blockers   []string    `json:"blockers,omitempty"`
	Branch     string      `json:"branch,omitempty"`
	// Integrated is true only if the team has work, and the leader's HEAD reaches all of it.
	Integrated *bool   `json:"integrated,omitzero"`
	Unread     int     `json:"unreadMessages,omitzero"` // the leader's
	Result     *Result `json:"result,omitzero"`

	Name  string       `json:"-"`
	Tasks []TaskResult `json:"-"`
}

// Worker is a row of a Status.
type Worker struct {
	Name   string             `json:"name"`
	State  engine.WorkerState `json:"state"`
	Task   string             `json:"task,omitempty"`
	Unread int                `json:"unread,omitzero"`
	Agent  string             `json:"-"`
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
	status := describe(j, board, offset)
	if revived {
		status.Supervisor = supervisorRestarted
	}
	if failure != nil {
		status.Blockers = append(status.Blockers, failure.Error())
	}
	return status, nil
}

func describe(j *job.Job, board team.Board, offset int) Status {
	status := Status{
		JobID: j.ID, Name: j.Name, Status: board.Status(), Supervisor: supervisorState(j, board.Facts),
		Counts: board.Counts(), Unread: len(board.Mail),
	}
	if status.Supervisor == supervisorDead {
		status.Blockers = []string{"the supervisor is dead, so nothing moves; wait starts another"}
	}
	if status.Supervisor != supervisorEnded {
		status.Blockers = append(status.Blockers, board.Blockers()...)
		for _, w := range board.Workers {
			status.Workers = append(status.Workers, Worker{w.Name, cmp.Or(w.State, engine.Starting), w.Task, w.Unread, w.Agent})
		}
	}
	var missing map[string]bool
	if j.Repo != nil {
		var err error
		if missing, err = missingCommits(j, board.Head); err != nil {
			status.Blockers = append(status.Blockers, "could not ask git what is integrated: "+err.Error())
		} else {
			status.Branch, status.Integrated = j.Repo.Branch(), new(board.Head != j.Repo.Base && len(missing) == 0)
		}
	}
	end := j.StartedAt
	for _, task := range board.Tasks {
		result := TaskResult{
			TaskID: task.ID, Status: task.Status, Summary: page.Line(cmp.Or(task.Error, task.Result), 400),
			Conflicts: page.Fit(task.Conflicts, 1000), Subject: task.Subject, Owner: task.Owner, BlockedBy: task.BlockedBy,
		}
		if task.Commit != "" && status.Integrated != nil {
			result.Integrated = new(task.Status == team.Completed && !missing[task.Commit])
		}
		status.Tasks = append(status.Tasks, result)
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

func missingCommits(j *job.Job, head string) (map[string]bool, error) {
	if head == j.Repo.Base {
		return nil, nil
	}
	return j.Repo.Missing(head)
}

func resultOf(status Status, offset int) *Result {
	tasks := slices.Clone(status.Tasks)
	slices.SortStableFunc(tasks, func(a, b TaskResult) int { return cmp.Compare(b.Status, a.Status) }) // "failed" sorts after "completed"
	result := &Result{Status: status.Status, TeamName: status.Name}
	result.TaskResults, result.More = page.List(tasks, max(offset, 0), page.ListBudget)
	return result
}

// Listed is a job in a list.
type Listed struct {
	JobID     string      `json:"jobId"`
	TeamName  string      `json:"teamName"`
	Status    team.Status `json:"status"`
	Counts    team.Counts `json:"counts"`
	CleanedUp bool        `json:"cleanedUp"`
	StartedAt time.Time   `json:"startedAt"`
}

// List returns the newest jobs of the caller's project.
func List(caller Caller, limit int) ([]Listed, error) {
	root, err := job.Root()
	if err != nil {
		return nil, err
	}
	launches, err := job.List(root)
	var listed []Listed
	for _, launch := range launches {
		if !launch.Covers(caller.WorkDir) || len(listed) == limit {
			continue
		}
		j, err := caller.Find(launch.ID)
		if err != nil {
			return nil, err
		}
		board, err := j.Board()
		j.Close()
		if err != nil {
			return nil, err
		}
		listed = append(listed, Listed{j.ID, j.Name, board.Status(), board.Counts(), !board.ClosedAt.IsZero(), j.StartedAt})
	}
	return listed, err
}
