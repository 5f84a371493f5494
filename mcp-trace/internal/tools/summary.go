package tools

import (
	"context"
	"io"

	"omx/mcp-trace/internal/report"
	"omx/mcp-trace/internal/trace"
	"omx/shared/mcpserver"
)

type summaryResult struct{ *trace.Summary }

func (r summaryResult) Print(w io.Writer) error { return report.PrintSummary(w, r.Summary) }

func summaryTool() mcpserver.Tool {
	spec := mcpserver.Spec{Name: "trace_summary", Command: "summary", Description: "Totals of turns, tokens, tool calls and modes. Default: this session."}
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in Where) (any, error) {
		scope, err := in.resolve(call, true)
		if err != nil {
			return nil, err
		}
		summary, err := trace.Summarize(ctx, scope)
		if err == nil && !call.CommandLine {
			summary.Shorten()
		}
		return summaryResult{summary}, err
	})
}
