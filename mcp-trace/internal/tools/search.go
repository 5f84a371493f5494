package tools

import (
	"context"
	"io"

	"omx/mcp-trace/internal/report"
	"omx/mcp-trace/internal/trace"
	"omx/shared/fault"
	"omx/shared/mcpserver"
)

const defaultHits = 10

type searchInput struct {
	Query       string `json:"query" required:"true" desc:"Words that must all occur"`
	Limit       *int   `json:"limit"`
	Cursor      string `json:"cursor" desc:"From a reply, for older hits"`
	AllProjects bool   `json:"all_projects" unlisted:"true" desc:"Search every project's sessions"`
	Where
}

type searchResult struct{ *trace.Matches }

func (r searchResult) Print(w io.Writer) error { return report.PrintMatches(w, r.Matches) }

func searchTool() mcpserver.Tool {
	spec := mcpserver.Spec{Name: "trace_search", Command: "search", Description: "Search this project's past prompts, answers and commands, newest first."}
	return mcpserver.NewTool(spec, func(ctx context.Context, call *mcpserver.Call, in searchInput) (any, error) {
		if in.AllProjects && !call.CommandLine {
			return nil, fault.New(fault.NotAllowed, "other projects' sessions are open only to the command line; leave out all_projects")
		}
		limit, err := count("limit", in.Limit, defaultHits)
		if err != nil {
			return nil, err
		}
		scope, err := in.resolve(call, false)
		if err != nil {
			return nil, err
		}
		scope.AllProjects = in.AllProjects
		matches, err := trace.Search(ctx, scope, in.Query, limit, in.Cursor)
		return searchResult{matches}, err
	})
}
