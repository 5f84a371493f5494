package tools

import (
	"context"

	"omx/mcp-memory/internal/store"
	"omx/shared/fault"
	"omx/shared/mcpserver"
)

type restoreInput struct {
	ID      string `json:"id" plain:"true" desc:"An entry's id, or the number of an event for all its entries; by default, all that git has dropped"`
	Discard bool   `json:"discard" desc:"Restore nothing, and stop reporting what git has dropped"`
}

type restoreResult struct {
	written
	Restored  int `json:"restored"`
	Discarded int `json:"discarded,omitzero"`
}

func restoreTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Command: "project-memory restore", Effect: mcpserver.Writes, Description: "Bring entries back from the history."}
	return storeTool(cache, spec, func(ctx context.Context, r request, in restoreInput) (restoreResult, error) {
		if in.Discard && in.ID != "" {
			return restoreResult{}, fault.New(fault.InvalidInput, "give an id or --discard, not both")
		}
		if in.Discard {
			count, err := r.Discard(ctx)
			return restoreResult{written: written{Success: true}, Discarded: count}, err
		}
		out, err := r.Restore(ctx, in.ID)
		out.Duplicate = out.Count == 0
		return restoreResult{written: writtenOf(out), Restored: out.Count}, err
	})
}
