package tools

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-memory/internal/store"
	"omx/shared/jsondoc"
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
		if isWhole(in.Section) {
			text = memory.Compact()
		} else {
			text = memory.Section(in.Section)
		}
		if text == "" {
			return absent{Section: in.Section}, nil
		}
		if notice := r.conflictNotice(); notice != "" {
			text = withConflict(notice, in.Section, text)
		}
		if part := page.Document(text, in.Offset); part.Paged {
			return part, nil
		}
		return jsontext.Value(text), nil
	})
}

func isWhole(section string) bool { return section == "" || section == "all" }

// withConflict returns an object with the notice, and then the memory or the section in text.
func withConflict(notice, section, text string) string {
	reply := new(jsondoc.Object)
	reply.SetText("_conflict", notice)
	if !isWhole(section) {
		reply.Set(section, jsontext.Value(text))
		return string(reply.Value())
	}
	for name, value := range jsondoc.AsObject(jsontext.Value(text)).All() {
		reply.Set(name, value)
	}
	return string(reply.Value())
}
