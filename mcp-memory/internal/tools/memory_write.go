package tools

import (
	"context"

	"omx/mcp-memory/internal/store"
	"omx/shared/jsondoc"
	"omx/shared/mcpserver"
)

type memoryWriteInput struct {
	Memory *jsondoc.Object `json:"memory" required:"true" desc:"Facts such as techStack, build, conventions, structure"`
	Merge  bool            `json:"merge" desc:"Deep-merge; null removes a key. Else all is replaced, notes too"`
}

func memoryWriteTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "project_memory_write", Command: "project-memory write", Effect: mcpserver.Writes,
		Description: "Merge into or replace the project memory.",
	}
	return storeTool(cache, spec, func(ctx context.Context, r request, in memoryWriteInput) (written, error) {
		out, err := r.Write(ctx, in.Memory, in.Merge)
		return writtenOf(out), err
	})
}
