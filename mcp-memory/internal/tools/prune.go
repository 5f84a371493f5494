package tools

import (
	"context"

	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
)

type pruneInput struct {
	DaysOld *int `json:"daysOld" desc:"Default 7"`
}

type pruneResult struct {
	Pruned    int    `json:"pruned"`
	Remaining int    `json:"remaining"`
	Message   string `json:"message,omitempty"`
	Undo      string `json:"undo,omitempty"`
}

func pruneTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Name: "notepad_prune", Command: "notepad prune", Effect: mcpserver.Writes, Description: "Archive old working notes."}
	return storeTool(cache, spec, func(ctx context.Context, r request, in pruneInput) (pruneResult, error) {
		days := store.WorkingDays
		if in.DaysOld != nil {
			days = *in.DaysOld
		}
		out, err := r.Prune(ctx, days)
		result := pruneResult{Pruned: out.Archived, Remaining: out.Count, Undo: undoCommand(out.Event)}
		if out.Archived+out.Count == 0 {
			result.Message = "there are no working notes"
		}
		return result, err
	})
}
