package tools

import (
	"cmp"
	"context"
	"io"
	"strings"

	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/control"
	"omx/mcp-team/internal/team"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/mcpserver"
)

// These are commands only. Codex has the same through the operations of omx_run_team_api.

type retryInput struct {
	jobInput
	TaskID string `json:"task_id" plain:"true" short:"task" desc:"default: each failed task that was not cancelled"`
}

func retryCommand() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "retry", Effect: mcpserver.Writes, Description: "Give a failed task, and those that waited for it, another try."}
	return jobTool(spec, func(ctx context.Context, call jobCall, in retryInput) (steered, error) {
		return steer(ctx, call, "retry-task", in.TaskID, "Back in the queue")
	})
}

type cancelInput struct {
	jobInput
	TaskID string `json:"task_id" required:"true" short:"task"`
}

func cancelCommand() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "cancel", Effect: mcpserver.Writes, Description: "End a task, and those that wait for it. Its files are kept."}
	return jobTool(spec, func(ctx context.Context, call jobCall, in cancelInput) (steered, error) {
		return steer(ctx, call, "cancel-task", in.TaskID, "Cancelled")
	})
}

type steered struct {
	api.Steered
	verb string
}

func steer(ctx context.Context, call jobCall, operation, taskID, verb string) (steered, error) {
	input := new(jsondoc.Object)
	input.SetText("team_name", call.job.ID)
	input.SetText("task_id", taskID)
	answer := steered{verb: verb}
	data, err := control.Operate(ctx, call.caller, operation, input)
	if err == nil {
		err = jsondoc.Unmarshal(data, &answer.Steered)
	}
	return answer, err
}

func (s steered) Print(w io.Writer) error {
	return table(w, []string{s.verb + ": task " + strings.Join(s.TaskIDs, ", task ") + "."})
}

type addWorkerInput struct {
	jobInput
	Agent   string `json:"agent" plain:"true" desc:"its type (default: that of the first worker)"`
	Workers *int   `json:"workers" short:"n" desc:"how many to add (default: 1)"`
}

type added control.Added

func addWorkerCommand() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "add-worker", Effect: mcpserver.Destroys, Description: "Add a worker to a team that is running."}
	return jobTool(spec, func(ctx context.Context, call jobCall, in addWorkerInput) (added, error) {
		count := *cmp.Or(in.Workers, new(1))
		if count < 1 {
			return added{}, fault.New(fault.InvalidInput, "add 1 to %d workers, not %d", team.MaxWorkers-1, count)
		}
		answer, err := control.AddWorkers(ctx, call.caller, call.job, in.Agent, count)
		return added(answer), err
	})
}

func (a added) Print(w io.Writer) error {
	return table(w, []string{"Added " + strings.Join(a.Workers, ", ") + "."})
}

type verified control.Verified

func verifyCommand() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "verify", Effect: mcpserver.Reads, Description: "Check that no record of a team's log was changed or removed."}
	return jobTool(spec, func(_ context.Context, call jobCall, _ jobInput) (verified, error) {
		answer, err := control.Verify(call.job)
		return verified(answer), err
	})
}

func (v verified) Print(w io.Writer) error { return table(w, []string{v.Message}) }
