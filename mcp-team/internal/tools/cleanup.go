package tools

import (
	"cmp"
	"context"

	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/control"
	"omx/shared/mcpserver"
)

type cleanupInput struct {
	jobInput
	GraceMS *int `json:"grace_ms" desc:"time for workers to stop (10000)"`
}

func cleanupTool() mcpserver.Tool {
	return jobTool(mcpserver.Spec{
		Name: "omx_run_team_cleanup", Command: "cleanup", Effect: mcpserver.Destroys, Unordered: true,
		Description: "Stop a job's workers and remove their worktrees. Unmerged work is kept and named.",
	}, func(ctx context.Context, call jobCall, in cleanupInput) (cleaned, error) {
		grace, err := api.Duration("grace_ms", *cmp.Or(in.GraceMS, new(int(control.DefaultGrace.Milliseconds()))))
		if err != nil {
			return cleaned{}, err
		}
		if !call.caller.CommandLine {
			grace = min(grace, longestCall)
		}
		answer, err := control.Cleanup(ctx, call.caller, call.job, grace)
		return cleaned(answer), err
	})
}
