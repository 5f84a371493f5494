// Package tools declares the team's MCP tools and commands.
package tools

import (
	"context"

	"github.com/urfave/cli/v2"

	"omx/mcp-team/internal/control"
	"omx/mcp-team/internal/job"
	"omx/shared/jsondoc"
	"omx/shared/mcpserver"
)

// Server returns the team server.
func Server() *mcpserver.Server {
	return &mcpserver.Server{
		Name:         "omx-team",
		Binary:       "omx-mcp-team",
		Instructions: "Parallel worker agents.",
		DisableVar:   "OMX_TEAM_SERVER_DISABLE_AUTO_START",
		Tools: []mcpserver.Tool{
			startTool(), startCommand(), statusTool(), waitTool(), sendTool(), integrateTool(), cleanupTool(),
			apiTool(), retryCommand(), cancelCommand(), addWorkerCommand(), verifyCommand(), listCommand(), briefCommand(),
		},
		Commands: []*cli.Command{apiCommand(), attachCommand(), glanceCommand(), superviseCommand()},
	}
}

// jobInput is the parameter of every tool that is about one job.
type jobInput struct {
	JobID string `json:"job_id" required:"true" desc:"or the team's name"`
}

func (in jobInput) id() string { return in.JobID }

func callerOf(call *mcpserver.Call) (control.Caller, error) {
	dir, err := call.Dir()
	return control.Caller{Caller: call.Caller, WorkDir: dir, CommandLine: call.CommandLine}, err
}

// jobCall is a call about a job that is open.
type jobCall struct {
	caller   control.Caller
	job      *job.Job
	progress func(string)
}

// jobTool declares a tool whose handler gets the job that its input names.
func jobTool[In interface{ id() string }, Out any](spec mcpserver.Spec, handle func(context.Context, jobCall, In) (Out, error)) mcpserver.Tool {
	spec.NoProject = true
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in In) (out Out, err error) {
		caller, err := callerOf(call)
		if err != nil {
			return out, err
		}
		j, err := caller.Find(in.id())
		if err != nil {
			return out, err
		}
		defer j.Close()
		return handle(ctx, jobCall{caller, j, call.Progress}, in)
	})
}

// shellCaller is the caller of a command that is no tool.
func shellCaller() (control.Caller, error) {
	return callerOf(&mcpserver.Call{CommandLine: true, Arguments: new(jsondoc.Object)})
}
