package tools

import (
	"context"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
)

type notepadWriteInput struct {
	Content string `json:"content" required:"true"`
}

func writePriorityTool(cache *store.Cache) mcpserver.Tool {
	return notepadWriteTool(cache, entry.Priority, "Replace the priority note: what matters now, in at most 500 characters.")
}

func writeWorkingTool(cache *store.Cache) mcpserver.Tool {
	return notepadWriteTool(cache, entry.Working, "Add a timestamped working note, archived after 7 days.")
}

func writeManualTool(cache *store.Cache) mcpserver.Tool {
	return notepadWriteTool(cache, entry.Manual, "Add a notepad entry that is never pruned.")
}

func notepadWriteTool(cache *store.Cache, kind entry.Kind, description string) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "notepad_write_" + string(kind), Command: "notepad write-" + string(kind),
		Effect: mcpserver.Writes, Description: description,
	}
	return storeTool(cache, spec, func(ctx context.Context, r request, in notepadWriteInput) (written, error) {
		out, err := r.WriteNotepad(ctx, kind, in.Content)
		if kind == entry.Priority {
			return writtenOf(store.Outcome{Duplicate: out.Duplicate}), err // to replace is what was asked
		}
		return writtenOf(out), err
	})
}
