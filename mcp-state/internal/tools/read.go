package tools

import (
	"context"

	"omx/mcp-state/internal/modes"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type readInput struct {
	Mode   string `json:"mode" required:"true"`
	Offset int    `json:"offset" desc:"next_offset of a paged reply"`
	Scope
}

type noState struct {
	Exists bool   `json:"exists"`
	Mode   string `json:"mode"`
}

func readTool(cache *modes.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Name: "state_read", Command: "read", Description: "Read a mode's state."}
	return storeTool(cache, spec, func(_ context.Context, _ *mcpserver.Call, store *modes.Store, in readInput) (any, error) {
		entry, err := store.Read(in.Mode)
		switch {
		case err != nil:
			return nil, err
		case entry.Err != nil:
			return nil, entry.Err
		case entry.State == nil:
			return noState{Mode: in.Mode}, nil
		}
		text := entry.State.Compact()
		if part := page.Document(string(text), in.Offset); part.Paged {
			return part, nil
		}
		return text, nil
	})
}
