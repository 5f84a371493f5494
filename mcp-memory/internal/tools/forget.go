package tools

import (
	"context"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
)

type forgetInput struct {
	ID string `json:"id" required:"true" desc:"From memory_search"`
}

type forgetResult struct {
	Success bool   `json:"success"`
	Forgot  string `json:"forgot"`
	Undo    string `json:"undo"`
}

func forgetTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "memory_forget", Command: "project-memory forget", Effect: mcpserver.Writes,
		Description: "Archive an entry that is no longer true.",
	}
	return storeTool(cache, spec, func(ctx context.Context, r request, in forgetInput) (forgetResult, error) {
		forgotten, event, err := r.Forget(ctx, in.ID)
		if err != nil {
			return forgetResult{}, err
		}
		return forgetResult{true, entry.Shorten(forgotten.Text, 120), undoCommand(event)}, nil
	})
}
