package tools

import (
	"context"

	"omx/mcp-state/internal/modes"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type clearInput struct {
	Mode        string `json:"mode" required:"true"`
	AllSessions bool   `json:"all_sessions"`
	Scope
}

type clearResult struct {
	Cleared bool   `json:"cleared"`
	Mode    string `json:"mode"`
	Path    string `json:"path"`
}

type clearAllResult struct {
	Cleared     bool     `json:"cleared"`
	Mode        string   `json:"mode"`
	AllSessions bool     `json:"all_sessions"`
	Removed     int      `json:"removed"`
	Paths       []string `json:"paths"`
	Warning     string   `json:"warning"`
}

func clearTool(cache *modes.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "state_clear", Command: "clear", Effect: mcpserver.Writes,
		Description: "Clear a mode's state. History keeps a copy.",
	}
	return storeTool(cache, spec, func(ctx context.Context, _ *mcpserver.Call, store *modes.Store, in clearInput) (any, error) {
		if !in.AllSessions {
			path, err := store.Clear(ctx, in.Mode)
			return clearResult{true, in.Mode, path}, err
		}
		paths, err := store.ClearEverywhere(ctx, in.Mode)
		return clearAllResult{
			Cleared: true, Mode: in.Mode, AllSessions: true, Removed: len(paths), Paths: page.Fit(paths, page.ListBudget),
			Warning: "this cleared the mode for every session; the history lists each state that was removed",
		}, err
	})
}
