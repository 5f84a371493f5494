package tools

import (
	"cmp"
	"context"

	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
)

type addDirectiveInput struct {
	Directive string `json:"directive" required:"true"`
	Priority  string `json:"priority" enum:"high,normal"`
	Context   string `json:"context" desc:"Why"`
}

type addDirectiveResult struct {
	written
	DirectiveCount int    `json:"directiveCount"`
	ID             string `json:"id"`
}

func addDirectiveTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "project_memory_add_directive", Command: "project-memory add-directive", Effect: mcpserver.Writes,
		Description: "Save a standing rule for the project.",
	}
	return storeTool(cache, spec, func(ctx context.Context, r request, in addDirectiveInput) (addDirectiveResult, error) {
		out, err := r.AddDirective(ctx, in.Directive, cmp.Or(in.Priority, "normal"), in.Context)
		return addDirectiveResult{writtenOf(out), out.Count, out.ID}, err
	})
}
