package tools

import (
	"context"
	"strings"

	"omx/mcp-team/internal/control"
	"omx/shared/fault"
	"omx/shared/mcpserver"
)

func integrateTool() mcpserver.Tool {
	return jobTool(mcpserver.Spec{
		Name: "omx_run_team_integrate", Command: "integrate", Effect: mcpserver.Destroys,
		Description: "Merge the completed tasks' work into the checkout. A conflict changes nothing.",
	}, func(ctx context.Context, call jobCall, _ jobInput) (integrated, error) {
		answer, err := control.Integrate(ctx, call.caller, call.job)
		if err == nil && len(answer.Conflicts) > 0 {
			// A script that goes on to the next command must not take this for success.
			err = fault.New("merge_conflict", "not integrated, because of conflicts in %s. %s", strings.Join(answer.Conflicts, ", "), answer.Message)
		}
		return integrated(answer), err
	})
}
