package tools

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"omx/mcp-team/internal/control"
	"omx/shared/mcpserver"
)

func listCommand() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "list", Effect: mcpserver.Reads, Description: "List this project's 50 newest jobs."}
	return mcpserver.NewTool(spec, func(_ context.Context, call *mcpserver.Call, _ struct{}) (listed, error) {
		return list(call, 50)
	})
}

func briefCommand() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "brief", Effect: mcpserver.Reads, Description: "Name the teams that are still open, for a session's briefing."}
	return mcpserver.NewTool(spec, func(_ context.Context, call *mcpserver.Call, _ struct{}) (text mcpserver.Text, err error) {
		newest, err := list(call, 5)
		for _, j := range newest.Jobs {
			if !j.CleanedUp {
				text += mcpserver.Text(fmt.Sprintf("Team %s (job %s) is not cleaned up: %s, %d of %d tasks completed.\n",
					j.TeamName, j.JobID, j.Status, j.Counts.Completed, j.Counts.Total))
			}
		}
		return text, err
	})
}

// glanceLines is the room that a team has in `omx status`.
const glanceLines = 5

func glanceCommand() *cli.Command {
	return &cli.Command{
		Name: "glance", Hidden: true,
		Action: func(c *cli.Context) error {
			caller, err := shellCaller()
			if err != nil {
				return err
			}
			lines, err := control.Glance(caller, glanceLines)
			for _, line := range lines {
				fmt.Fprintln(c.App.Writer, line)
			}
			return err
		},
	}
}

func list(call *mcpserver.Call, limit int) (listed, error) {
	caller, err := callerOf(call)
	if err != nil {
		return listed{}, err
	}
	jobs, err := control.List(caller, limit)
	return listed{jobs}, err
}
