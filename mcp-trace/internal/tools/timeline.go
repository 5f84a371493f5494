package tools

import (
	"cmp"
	"context"
	"io"

	"omx/mcp-trace/internal/report"
	"omx/mcp-trace/internal/trace"
	"omx/shared/mcpserver"
)

type timelineInput struct {
	Last   *int         `json:"last" desc:"Default: the newest that fit"`
	Filter trace.Filter `json:"filter" enum:"all,turns,modes,tools,failures,events"`
	Cursor string       `json:"cursor" desc:"From a reply, for older entries"`
	Where
}

type timelineResult struct{ *trace.Timeline }

func (r timelineResult) Print(w io.Writer) error { return report.PrintTimeline(w, r.Timeline) }

func timelineTool() mcpserver.Tool {
	spec := mcpserver.Spec{Name: "trace_timeline", Command: "timeline", Description: "Turns, tool calls, modes and events, oldest first. Default: this session."}
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in timelineInput) (any, error) {
		last, err := count("last", in.Last, 0)
		if err != nil {
			return nil, err
		}
		scope, err := in.resolve(call, true)
		if err != nil {
			return nil, err
		}
		timeline, err := trace.ReadTimeline(ctx, scope, cmp.Or(in.Filter, trace.All), last, in.Cursor)
		return timelineResult{timeline}, err
	})
}
