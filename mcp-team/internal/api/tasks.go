package api

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/team"
	"omx/shared/fault"
	"omx/shared/page"
)

type taskAnswer struct {
	OK         bool      `json:"ok,omitzero"`
	Task       team.Task `json:"task"`
	ClaimToken string    `json:"claimToken,omitempty"`
}

// changed answers with a task after a step, unless the step failed.
func (c *Call) changed(step error) (taskAnswer, error) {
	if step != nil {
		return taskAnswer{}, step
	}
	task, err := c.Tx.State.Task(c.TaskID)
	return taskAnswer{OK: true, Task: task}, err
}

func readTask(c *Call) (any, error) {
	task, err := c.Tx.State.Task(c.TaskID)
	return taskAnswer{Task: task}, err
}

func listTasks(c *Call) (any, error) {
	tasks := c.Tx.State.Tasks()
	return struct {
		Count int         `json:"count"`
		Tasks []team.Task `json:"tasks"`
	}{len(tasks), tasks}, nil
}

func createTask(c *Call) (_ any, err error) {
	if c.TaskID, err = team.AddTasks(c.Tx, c.amend(team.Plan{Assignee: c.Owner, Check: c.Check})); err != nil {
		return nil, err
	}
	return readTask(c)
}

func updateTask(c *Call) (any, error) {
	for name := range c.raw.All() {
		if !slices.Contains([]string{"team_name", "task_id", "subject", "description", "blocked_by", "requires_code_change"}, name) {
			return nil, fault.New(fault.InvalidInput, "update-task cannot change %.80q, only subject, description, blocked_by and requires_code_change", name)
		}
	}
	task, err := c.Tx.State.Task(c.TaskID)
	if err == nil {
		err = team.UpdateTask(c.Tx, c.TaskID, c.amend(task.Plan))
	}
	if err != nil {
		return nil, err
	}
	return readTask(c)
}

func (c *Call) amend(plan team.Plan) team.Plan {
	plan.Subject = valueOr(c.Subject, plan.Subject)
	plan.Description = valueOr(c.Description, plan.Description)
	plan.BlockedBy = valueOr(c.BlockedBy, plan.BlockedBy)
	plan.NeedsChanges = valueOr(c.NeedsChanges, plan.NeedsChanges)
	return plan
}

func valueOr[T any](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}

// Claims reports whether the request can give its worker a task.
func (r Request) Claims() bool { return r.Name == "claim-task" || r.Name == "next-task" }

// Completes reports whether the request calls a task complete, which takes evidence.
func (r Request) Completes() bool {
	return r.Name == "transition-task-status" && r.To == team.Completed && cmp.Or(r.From, team.InProgress) == team.InProgress
}

// Holding returns the claim that the request names.
func (r Request) Holding() team.Holding {
	return team.Holding{TaskID: r.TaskID, Token: r.ClaimToken, Worker: r.Worker}
}

func claimTask(c *Call) (any, error) {
	answer, err := c.changed(team.ClaimTask(c.Tx, c.TaskID, c.Worker, c.ExpectedVersion))
	answer.ClaimToken = answer.Task.Claim.Token
	return answer, err
}

// assignment is the part of a task that its worker needs.
type assignment struct {
	ID string `json:"id"`
	team.Plan
	After []prerequisite `json:"after,omitempty"`
}

type prerequisite struct {
	Subject string `json:"subject"`
	Result  string `json:"result"`
}

func nextTask(c *Call) (any, error) {
	var answer struct {
		Messages   []message   `json:"messages,omitempty"`
		Task       *assignment `json:"task"`
		ClaimToken string      `json:"claimToken,omitempty"`
	}
	id, err := team.NextTask(c.Tx, c.Worker)
	answer.Messages = messagesOf(c.Tx.State.Unread(c.Worker))
	if id == "" || err != nil {
		return answer, err
	}
	task, err := c.Tx.State.Task(id)
	answer.Task, answer.ClaimToken = &assignment{ID: id, Plan: task.Plan}, task.Claim.Token
	for _, id := range task.BlockedBy {
		before, _ := c.Tx.State.Task(id)
		answer.Task.After = append(answer.Task.After, prerequisite{page.Line(before.Subject, 100), page.Line(before.Result, 1000)})
	}
	return answer, err
}

func transition(c *Call) (any, error) {
	if len(c.Result)+len(c.Error) > team.MaxText {
		return nil, fault.New(fault.TooLarge, "result and error have at most %d bytes together; the task is still yours", team.MaxText)
	}
	switch {
	case c.Completes():
		refusal, err := team.Complete(c.Tx, c.Holding(), c.Result, c.Evidence)
		if refusal != nil && err == nil {
			return refused{Refusal: *refusal}, nil
		}
		return c.changed(err)
	case c.To == team.Failed && cmp.Or(c.From, team.InProgress) == team.InProgress:
		return c.changed(team.Fail(c.Tx, c.Holding(), team.Outcome{Result: c.Result, Error: cmp.Or(c.Error, c.Result, "no reason was given")}))
	}
	return nil, &team.Refusal{Code: "invalid_transition", Detail: "a task goes from in_progress to completed or failed"}
}

func releaseClaim(c *Call) (any, error) { return c.changed(team.Release(c.Tx, c.Holding())) }

func readApproval(c *Call) (any, error) {
	_, err := c.Tx.State.Task(c.TaskID)
	return struct {
		Approval jsontext.Value `json:"approval"`
	}{c.Tx.State.Record("approval/" + c.TaskID)}, err
}

func writeApproval(c *Call) (any, error) {
	type verdict struct {
		TaskID string `json:"task_id"`
		Status string `json:"status"`
	}
	approval := struct {
		Verdict   verdict   `json:",embed"`
		Required  bool      `json:"required"`
		Reviewer  string    `json:"reviewer"`
		Reason    string    `json:"decision_reason"`
		DecidedAt time.Time `json:"decided_at"`
	}{Required: true}
	_, err := c.Tx.State.Task(c.TaskID)
	if err := cmp.Or(err, c.decode(&approval)); err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"pending", "approved", "rejected"}, approval.Verdict.Status) {
		return nil, fault.New(fault.InvalidInput, "status must be pending, approved or rejected")
	}
	approval.DecidedAt = c.Tx.Now
	return approval.Verdict, c.keep("approval/"+c.TaskID, approval)
}
