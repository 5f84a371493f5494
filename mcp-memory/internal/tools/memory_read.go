package tools

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type memoryReadInput struct {
	Section string `json:"section" enum:"all,techStack,build,conventions,structure,notes,directives"`
	Offset  int    `json:"offset" desc:"next_offset of a paged reply"`
}

type absent struct {
	Exists  bool   `json:"exists"`
	Section string `json:"section,omitempty"`
}

func memoryReadTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Name: "project_memory_read", Command: "project-memory read", Description: "Read the project memory, or a section."}
	return storeTool(cache, spec, func(_ context.Context, r request, in memoryReadInput) (any, error) {
		memory, exists, err := r.Memory()
		if !exists {
			return absent{}, err
		}
		var text string
		if in.Section == "" || in.Section == "all" {
			text = memory.Compact()
		} else if text = memory.Section(in.Section); text == "" {
			return absent{Section: in.Section}, nil
		}
		if part := page.Document(text, in.Offset); part.Paged {
			return part, nil
		}
		return jsontext.Value(text), nil
	})
}
