package api

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-team/internal/team"
	"omx/shared/fault"
)

type taskAnswer struct {
	OK         bool      `json:"ok,omitzero"`
	Task       team.Task `json:"task"`
	ClaimToken string    `json:"claimToken,omitempty"`
	Note       string    `json:"note,omitempty"`
}

func readTask(c *Call, in taskInput) (any, error) {
	task, err := c.Tx.State.Task(in.TaskID)
	return taskAnswer{Task: task}, err
}

func listTasks(c *Call, _ noInput) (any, error) {
	tasks := c.Tx.State.Tasks()
	return struct {
		Count int         `json:"count"`
		Tasks []team.Task `json:"tasks"`
	}{len(tasks), tasks}, nil
}

type createInput struct {
	Subject      string   `json:"subject" required:"true"`
	Description  string   `json:"description" required:"true"`
	Owner        string   `json:"owner"`
	BlockedBy    []string `json:"blocked_by"`
	Check        string   `json:"check"`
	NeedsChanges bool     `json:"requires_code_change"`
}

// Check returns the command that the request would have the team run, if any.
func (r Request) Check() string {
	in, _ := r.Input.(createInput)
	return in.Check
}

func createTask(c *Call, in createInput) (any, error) {
	id, err := team.AddTasks(c.Tx, team.Plan{
		Subject: in.Subject, Description: in.Description, Assignee: in.Owner,
		BlockedBy: in.BlockedBy, Check: in.Check, NeedsChanges: in.NeedsChanges,
	})
	if err != nil {
		return nil, err
	}
	return readTask(c, taskInput{id})
}

type updateInput struct {
	taskInput
	Subject      *string   `json:"subject"`
	Description  *string   `json:"description"`
	BlockedBy    *[]string `json:"blocked_by"`
	NeedsChanges *bool     `json:"requires_code_change"`
}

func updateTask(c *Call, in updateInput) (any, error) {
	task, err := c.Tx.State.Task(in.TaskID)
	if err != nil {
		return nil, err
	}
	plan := task.Plan
	plan.Subject = valueOr(in.Subject, plan.Subject)
	plan.Description = valueOr(in.Description, plan.Description)
	plan.BlockedBy = valueOr(in.BlockedBy, plan.BlockedBy)
	plan.NeedsChanges = valueOr(in.NeedsChanges, plan.NeedsChanges)
	if err := team.UpdateTask(c.Tx, in.TaskID, plan); err != nil {
		return nil, err
	}
	return readTask(c, in.taskInput)
}

// Steered names the tasks that a retry has put back in the queue, or that a cancellation has ended.
type Steered struct {
	TaskIDs []string `json:"task_ids"`
}

type retryInput struct {
	TaskID string `json:"task_id"`
}

func retryTask(c *Call, in retryInput) (any, error) {
	ids, err := team.Retry(c.Tx, in.TaskID)
	return Steered{ids}, err
}

func cancelTask(c *Call, in taskInput) (any, error) {
	ids, err := team.Cancel(c.Tx, in.TaskID)
	return Steered{ids}, err
}

func readApproval(c *Call, in taskInput) (any, error) {
	_, err := c.Tx.State.Task(in.TaskID)
	return struct {
		Approval jsontext.Value `json:"approval"`
	}{c.Tx.State.Record("approval/" + in.TaskID)}, err
}

type verdict struct {
	taskInput
	Status string `json:"status" required:"true"`
}

type approvalInput struct {
	verdict
	Required *bool  `json:"required"`
	Reviewer string `json:"reviewer" required:"true"`
	Reason   string `json:"decision_reason" required:"true"`
}

func writeApproval(c *Call, in approvalInput) (any, error) {
	if _, err := c.Tx.State.Task(in.TaskID); err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"pending", "approved", "rejected"}, in.Status) {
		return nil, fault.New(fault.InvalidInput, "status must be pending, approved or rejected")
	}
	in.Required = new(valueOr(in.Required, true))
	return in.verdict, c.keep("approval/"+in.TaskID, struct {
		approvalInput
		DecidedAt time.Time `json:"decided_at"`
	}{in, c.Tx.Now})
}
