package tools

import (
	"context"

	"omx/mcp-team/internal/control"
	"omx/shared/mcpserver"
)

type sendInput struct {
	jobInput
	To   string `json:"to_worker" required:"true" desc:"such as worker-1, or all"`
	Body string `json:"body" required:"true"`
}

func sendTool() mcpserver.Tool {
	return jobTool(mcpserver.Spec{
		Name: "omx_run_team_send", Command: "send", Effect: mcpserver.Writes, Unordered: true,
		Description: "Send a worker a message.",
	}, func(ctx context.Context, call jobCall, in sendInput) (sent, error) {
		messages, err := control.Send(ctx, call.caller, call.job, in.To, in.Body)
		return sent{messages}, err
	})
}
