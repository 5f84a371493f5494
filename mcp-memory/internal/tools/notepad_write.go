package tools

import (
	"context"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
)

type jotInput struct {
	Content string `json:"content" required:"true"`
}

func writePriorityTool(cache *store.Cache) mcpserver.Tool {
	return jotTool(cache, entry.Priority, "Replace the priority note: what matters now, in at most 500 characters.")
}

func writeWorkingTool(cache *store.Cache) mcpserver.Tool {
	return jotTool(cache, entry.Working, "Add a timestamped working note, archived after 7 days.")
}

func writeManualTool(cache *store.Cache) mcpserver.Tool {
	return jotTool(cache, entry.Manual, "Add a notepad entry that is never pruned.")
}

func jotTool(cache *store.Cache, kind entry.Kind, description string) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "notepad_write_" + string(kind), Command: "notepad write-" + string(kind),
		Effect: mcpserver.Writes, Description: description,
	}
	return storeTool(cache, spec, func(ctx context.Context, r request, in jotInput) (written, error) {
		out, err := r.Jot(ctx, kind, in.Content)
		if kind == entry.Priority {
			return writtenOf(store.Outcome{Duplicate: out.Duplicate}), err // to replace is what was asked
		}
		return writtenOf(out), err
	})
}
