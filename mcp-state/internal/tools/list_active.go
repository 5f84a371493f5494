package tools

import (
	"context"

	"omx/mcp-state/internal/modes"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type listActiveInput struct {
	Offset int `json:"offset" unlisted:"true" desc:"next_offset of a paged reply"`
	Scope
}

type listActiveResult struct {
	ActiveModes []string `json:"active_modes"`
	// Unreadable says why it is not known whether some modes are active.
	Unreadable []string `json:"unreadable,omitempty"`
	page.More
}

func listActiveTool(cache *modes.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Name: "state_list_active", Command: "list-active", Description: "List the active modes."}
	return storeTool(cache, spec, func(_ context.Context, _ *mcpserver.Call, store *modes.Store, in listActiveInput) (listActiveResult, error) {
		entries, err := store.List()
		var active, unreadable []string
		for _, entry := range entries {
			if entry.Active() {
				active = append(active, entry.Mode)
			} else if entry.Err != nil {
				unreadable = append(unreadable, entry.Err.Error())
			}
		}
		result := listActiveResult{Unreadable: page.Fit(unreadable, page.ListBudget)}
		result.ActiveModes, result.More = page.List(active, in.Offset, page.ListBudget)
		return result, err
	})
}
