package tools

import (
	"cmp"
	"context"
	"io"

	"omx/mcp-trace/internal/cost"
	"omx/mcp-trace/internal/report"
	"omx/shared/mcpserver"
)

type costInput struct {
	By cost.By `json:"by" enum:"day,week,month,model,project,session" plain:"true" desc:"What each row is; default: day"`
	Period
}

type costResult struct{ *cost.Cost }

func (r costResult) Print(w io.Writer) error { return report.PrintCost(w, r.Cost) }

func costTool() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "cost", PlainForCodex: true, Description: "Money and tokens by day, week, month, model, project or session."}
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in costInput) (any, error) {
		bill, err := in.bill(ctx, call)
		if err != nil {
			return nil, err
		}
		return costResult{bill.Cost(cmp.Or(in.By, cost.Day))}, nil
	})
}

type sessionsInput struct {
	Last *int `json:"last" desc:"Only so many of the newest"`
	Period
}

type sessionsResult struct{ *cost.Sessions }

func (r sessionsResult) Print(w io.Writer) error { return report.PrintSessions(w, r.Sessions) }

func sessionsTool() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "sessions", PlainForCodex: true, Description: "Each session's first prompt, time, cost, failures and id."}
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in sessionsInput) (any, error) {
		last, err := count("last", in.Last, 0)
		if err != nil {
			return nil, err
		}
		bill, err := in.bill(ctx, call)
		if err != nil {
			return nil, err
		}
		sessions, err := bill.Sessions(ctx, last)
		return sessionsResult{sessions}, err
	})
}

func (p Period) bill(ctx context.Context, call *mcpserver.Call) (*cost.Bill, error) {
	scope, err := p.resolve(call)
	if err != nil {
		return nil, err
	}
	return cost.Read(ctx, scope)
}
