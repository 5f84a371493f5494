package tools

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"omx/mcp-trace/internal/cost"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/replay"
	"omx/mcp-trace/internal/report"
	"omx/mcp-trace/internal/trace"
	"omx/shared/mcpserver"
)

// The page holds the newest of each.
const (
	reportEntries  = 3000
	reportSessions = 500
)

type reportInput struct {
	Output      string `json:"output" short:"o" required:"true" desc:"The HTML file to write"`
	AllProjects bool   `json:"all_projects" desc:"Every project's sessions"`
	Where
}

func reportTool() mcpserver.Tool {
	spec := mcpserver.Spec{Command: "report", Description: "Write a self-contained HTML page with the cost, its causes, the savings and the timeline."}
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in reportInput) (any, error) {
		scope, err := in.resolveIn(time.Local, call, !in.AllProjects)
		if err != nil {
			return nil, err
		}
		scope.AllProjects = in.AllProjects
		content, err := gather(ctx, scope)
		if err != nil {
			return nil, err
		}
		var html bytes.Buffer
		if err := report.WritePage(&html, content); err != nil {
			return nil, err
		}
		return mcpserver.Text(in.Output + "\n"), os.WriteFile(in.Output, html.Bytes(), 0o600)
	})
}

func gather(ctx context.Context, scope history.Scope) (content report.Content, err error) {
	content.Title = filepath.Base(scope.Project.Root)
	if scope.AllProjects {
		content.Title = "all projects"
	}
	content.Summary, content.Timeline, err = trace.Report(ctx, scope, reportEntries)
	if err != nil || content.Summary.Rollouts == 0 { // upstream's logs have no tokens
		return content, err
	}
	scope.Session = content.Summary.CodexSession
	content.Replay, err = replay.Run(ctx, scope, true)
	if err != nil {
		return content, err
	}
	bill, err := cost.Read(ctx, scope)
	if err != nil {
		return content, err
	}
	content.Days, content.Models, content.Logs = bill.Cost(cost.Day), bill.Cost(cost.Model), bill.Logs
	content.Sessions, err = bill.Sessions(ctx, reportSessions)
	return content, err
}
