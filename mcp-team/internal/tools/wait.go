package tools

import (
	"cmp"
	"context"
	"time"

	"omx/mcp-team/internal/api"
	"omx/mcp-team/internal/control"
	"omx/shared/mcpserver"
)

// longestCall leaves time to answer before Codex gives up on a call, at 300 s.
const longestCall = 280 * time.Second

type waitInput struct {
	jobInput
	TimeoutMS    *int   `json:"timeout_ms"`
	WakeOn       string `json:"wake_on" enum:"terminal,event"`
	AfterEventID string `json:"after_event_id" desc:"the last cursor"`
	NudgeDelayMS *int   `json:"nudge_delay_ms" desc:"idle time before a worker is reminded of its task (30000)"`
	NudgeMax     *int   `json:"nudge_max_count"`
	NudgeMessage string `json:"nudge_message"`
}

func waitTool() mcpserver.Tool {
	return jobTool(mcpserver.Spec{
		Name: "omx_run_team_wait", Command: "wait", Effect: mcpserver.Writes, Unordered: true,
		Description: "Wait for a job's end or next event, and get workers' messages. If it is still running, wait again.",
	}, func(ctx context.Context, call jobCall, in waitInput) (waited, error) {
		how := control.Waiting{
			OnEvent: in.WakeOn == "event", AfterEventID: in.AfterEventID, Progress: call.progress,
			MaxNudges: in.NudgeMax, NudgeText: in.NudgeMessage,
		}
		var err error
		how.Timeout, err = api.Duration("timeout_ms", *cmp.Or(in.TimeoutMS, new(300_000)))
		if err != nil {
			return waited{}, err
		}
		if in.NudgeDelayMS != nil {
			delay, err := api.Duration("nudge_delay_ms", *in.NudgeDelayMS)
			if err != nil {
				return waited{}, err
			}
			how.NudgeAfter = &delay
		}
		if !call.caller.CommandLine {
			how.Timeout = min(how.Timeout, longestCall)
		}
		answer, err := control.Wait(ctx, call.caller, call.job, how)
		return waited(answer), err
	})
}
