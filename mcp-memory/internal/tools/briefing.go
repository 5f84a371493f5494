package tools

import (
	"cmp"
	"context"
	"io"

	"omx/mcp-memory/internal/briefing"
	"omx/mcp-memory/internal/store"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type briefingInput struct {
	Budget int `json:"budget" desc:"Bytes, default 2000"`
}

type briefingResult struct {
	Briefing string `json:"briefing"`
}

// Print implements mcpserver.Printer.
func (r briefingResult) Print(w io.Writer) error {
	_, err := io.WriteString(w, r.Briefing)
	return err
}

func briefingTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "memory_briefing", Command: "project-memory briefing",
		Description: "Directives, priority note, facts and newest notes, in brief.",
	}
	return storeTool(cache, spec, func(_ context.Context, r request, in briefingInput) (briefingResult, error) {
		text, err := in.write(r)
		return briefingResult{text}, err
	})
}

// briefTool is the memory's part of a session's first briefing.
func briefTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Command: "brief", Description: "Print the briefing as plain text, or nothing if the memory is empty."}
	return storeTool(cache, spec, func(_ context.Context, r request, in briefingInput) (mcpserver.Text, error) {
		text, err := in.write(r)
		return mcpserver.Text(text), err
	})
}

func (in briefingInput) write(r request) (string, error) {
	budget := min(cmp.Or(in.Budget, briefing.DefaultBudget), page.DocumentBudget)
	if budget < briefing.MinBudget {
		return "", fault.New(fault.InvalidInput, "budget must be at least %d bytes", briefing.MinBudget)
	}
	entries, problem := r.Entries()
	return briefing.Write(entries, problem, budget), nil
}
