package tools

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"omx/mcp-trace/internal/report"
	"omx/mcp-trace/internal/trace"
	"omx/shared/mcpserver"
)

const reportEntries = 3000

type reportInput struct {
	Output string `json:"output" short:"o" required:"true" desc:"The HTML file to write"`
	Where
}

func reportTool() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "report", Description: "Write a self-contained HTML page with the timeline and token use."}
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in reportInput) (any, error) {
		scope, err := in.resolve(call, true)
		if err != nil {
			return nil, err
		}
		summary, timeline, err := trace.Report(ctx, scope, reportEntries)
		if err != nil {
			return nil, err
		}
		var html bytes.Buffer
		if err := report.WritePage(&html, filepath.Base(scope.Project.Root), summary, timeline); err != nil {
			return nil, err
		}
		return mcpserver.Text(in.Output + "\n"), os.WriteFile(in.Output, html.Bytes(), 0o600)
	})
}
