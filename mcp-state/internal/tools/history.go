package tools

import (
	"context"

	"omx/mcp-state/internal/modes"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type historyInput struct {
	Mode      string `json:"mode" desc:"Default: all modes"`
	SessionID string `json:"session_id" desc:"Default: all sessions"`
	Offset    int    `json:"offset" desc:"next_offset of a paged reply"`
}

func (in historyInput) session() string { return in.SessionID }

type historyResult struct {
	Events []modes.Event `json:"events"`
	page.More
}

func historyTool(cache *modes.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Command: "history", Description: "List what happened to modes, newest first, with what was replaced or cleared."}
	return storeTool(cache, spec, func(_ context.Context, _ *mcpserver.Call, store *modes.Store, in historyInput) (historyResult, error) {
		events, err := store.History(in.Mode)
		shown, more := page.List(events, in.Offset, page.ListBudget)
		return historyResult{shown, more}, err
	})
}
