package tools

import (
	"context"
	"io"

	"omx/mcp-trace/internal/replay"
	"omx/mcp-trace/internal/report"
	"omx/mcp-trace/internal/savings"
	"omx/mcp-trace/internal/why"
	"omx/shared/mcpserver"
)

type whyResult struct {
	*why.Why
	replay.Basis
}

func (r whyResult) Print(w io.Writer) error { return report.PrintWhy(w, r.Why, r.Basis) }

func whyTool() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "why", PlainForCodex: true, Description: "What the input tokens were spent on, and what to change."}
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in Period) (any, error) {
		result, err := in.replay(ctx, call, true)
		if err != nil {
			return nil, err
		}
		return whyResult{result.Why, result.Basis}, nil
	})
}

type savingsResult struct {
	*savings.Savings
	replay.Basis
}

func (r savingsResult) Print(w io.Writer) error { return report.PrintSavings(w, r.Savings, r.Basis) }

func savingsTool() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "savings", PlainForCodex: true, Description: "What OMX saved, and what it would have saved before it was installed."}
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in Period) (any, error) {
		result, err := in.replay(ctx, call, false)
		if err != nil {
			return nil, err
		}
		return savingsResult{result.Savings, result.Basis}, nil
	})
}

func (p Period) replay(ctx context.Context, call *mcpserver.Call, withCauses bool) (*replay.Result, error) {
	scope, err := p.resolve(call)
	if err != nil {
		return nil, err
	}
	return replay.Run(ctx, scope, withCauses)
}
