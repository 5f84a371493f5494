package api

import (
	"cmp"

	"omx/mcp-team/internal/team"
	"omx/shared/fault"
	"omx/shared/page"
)

// changed answers with a task after a step, unless the step failed.
func (c *Call) changed(id string, step error) (taskAnswer, error) {
	if step != nil {
		return taskAnswer{}, step
	}
	task, err := c.Tx.State.Task(id)
	return taskAnswer{OK: true, Task: task}, err
}

type claimInput struct {
	taskInput
	selfInput
	ExpectedVersion int `json:"expected_version"`
}

type nextInput struct{ selfInput }

// Claimer returns the worker to whom the request can give a task, or "".
func (r Request) Claimer() string {
	switch in := r.Input.(type) {
	case claimInput:
		return in.Worker
	case nextInput:
		return in.Worker
	}
	return ""
}

func claimTask(c *Call, in claimInput) (any, error) {
	answer, err := c.changed(in.TaskID, team.ClaimTask(c.Tx, in.TaskID, in.Worker, in.ExpectedVersion))
	answer.ClaimToken = answer.Task.Claim.Token
	return answer, err
}

// assignment is the part of a task that its worker needs.
type assignment struct {
	ID string `json:"id"`
	team.Plan
	TeamChecks []string       `json:"team_checks,omitempty"`
	After      []prerequisite `json:"after,omitempty"`
	Resumed    string         `json:"resumed,omitempty"`
	Conflicts  []string       `json:"conflicts,omitempty"`
}

type prerequisite struct {
	Subject string `json:"subject"`
	Result  string `json:"result"`
}

func nextTask(c *Call, in nextInput) (any, error) {
	var answer struct {
		Messages   []message   `json:"messages,omitempty"`
		Task       *assignment `json:"task"`
		ClaimToken string      `json:"claimToken,omitempty"`
	}
	id, err := team.NextTask(c.Tx, in.Worker)
	answer.Messages = messagesOf(c.Tx.State.Unread(in.Worker))
	if id == "" || err != nil {
		return answer, err
	}
	task, err := c.Tx.State.Task(id)
	answer.ClaimToken = task.Claim.Token
	answer.Task = &assignment{
		ID: id, Plan: task.Plan, TeamChecks: c.Launch.Checks, Resumed: task.Resumed, Conflicts: page.Fit(task.Conflicts, page.ListBudget),
	}
	for _, id := range task.BlockedBy {
		before, _ := c.Tx.State.Task(id)
		answer.Task.After = append(answer.Task.After, prerequisite{page.Line(before.Subject, 100), page.Line(before.Result, 1000)})
	}
	return answer, err
}

type transitionInput struct {
	taskInput
	To         team.Status `json:"to" required:"true"`
	ClaimToken string      `json:"claim_token" required:"true"`
	Worker     string      `json:"worker" self:"true"`
	From       team.Status `json:"from"`
	Result     string      `json:"result"`
	Error      string      `json:"error"`
}

// Report returns the claim under which the request ends a task, and how. For any other request that is "".
func (r Request) Report() (team.Holding, team.Status) {
	in, _ := r.Input.(transitionInput)
	if !in.To.Ended() || cmp.Or(in.From, team.InProgress) != team.InProgress {
		return team.Holding{}, ""
	}
	return team.Holding{TaskID: in.TaskID, Token: in.ClaimToken, Worker: in.Worker}, in.To
}

func transition(c *Call, in transitionInput) (any, error) {
	if len(in.Result)+len(in.Error) > team.MaxText {
		return nil, fault.New(fault.TooLarge, "result and error have at most %d bytes together; the task is still yours", team.MaxText)
	}
	switch holding, to := c.Report(); to {
	case team.Completed:
		refusal, err := team.Complete(c.Tx, holding, in.Result, c.Evidence)
		if refusal != nil && err == nil {
			return refused{Refusal: *refusal}, nil
		}
		answer, err := c.changed(in.TaskID, err)
		if answer.Task.Saved != "" {
			answer.Note = "The commit lacks the files in left_out and in_submodule. They are saved, and the leader is told."
		}
		return answer, err
	case team.Failed:
		return c.changed(in.TaskID, team.Fail(c.Tx, holding, team.Outcome{Result: in.Result, Error: cmp.Or(in.Error, in.Result, "no reason was given")}))
	}
	return nil, &team.Refusal{Code: "invalid_transition", Detail: "a task goes from in_progress to completed or failed"}
}

type releaseInput struct {
	taskInput
	ClaimToken string `json:"claim_token" required:"true"`
	selfInput
}

func releaseClaim(c *Call, in releaseInput) (any, error) {
	return c.changed(in.TaskID, team.Release(c.Tx, team.Holding{TaskID: in.TaskID, Token: in.ClaimToken, Worker: in.Worker}))
}
