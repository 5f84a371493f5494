package tools

import (
	"context"

	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
)

type restoreInput struct {
	ID string `json:"id" required:"true" desc:"An entry's id, or the number of an event for all its entries"`
}

type restoreResult struct {
	written
	Restored int `json:"restored"`
}

func restoreTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Command: "project-memory restore", Effect: mcpserver.Writes, Description: "Bring entries back from the history."}
	return storeTool(cache, spec, func(ctx context.Context, r request, in restoreInput) (restoreResult, error) {
		out, err := r.Restore(ctx, in.ID)
		out.Duplicate = out.Count == 0
		return restoreResult{writtenOf(out), out.Count}, err
	})
}
