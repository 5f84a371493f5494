package tools

import (
	"context"

	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
)

type addNoteInput struct {
	Category string `json:"category" required:"true" desc:"build, test, deploy, env, architecture, ..."`
	Content  string `json:"content" required:"true"`
}

type addNoteResult struct {
	written
	NoteCount int    `json:"noteCount"`
	ID        string `json:"id"`
}

func addNoteTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "project_memory_add_note", Command: "project-memory add-note", Effect: mcpserver.Writes,
		Description: "Save a lasting fact about the project.",
	}
	return storeTool(cache, spec, func(ctx context.Context, r request, in addNoteInput) (addNoteResult, error) {
		out, err := r.AddNote(ctx, in.Category, in.Content)
		return addNoteResult{writtenOf(out), out.Count, out.ID}, err
	})
}
