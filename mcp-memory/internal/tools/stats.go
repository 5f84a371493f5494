package tools

import (
	"context"
	"strings"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/store"
	"omx/shared/mcpserver"
)

type statsResult struct {
	Exists      bool          `json:"exists"`
	Size        int           `json:"size"`
	Sections    *sectionSizes `json:"sections,omitzero"`
	EntryCount  int           `json:"entryCount"`
	OldestEntry *string       `json:"oldestEntry"`
	NewestEntry *string       `json:"newestEntry"`
}

type sectionSizes struct {
	Priority int `json:"priority"` // characters
	Working  int `json:"working"`  // entries
	Manual   int `json:"manual"`   // lines with text
}

func statsTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Name: "notepad_stats", Command: "notepad stats", Description: "The notepad's size and entry counts."}
	return storeTool(cache, spec, func(_ context.Context, r request, _ struct{}) (statsResult, error) {
		pad, size, err := r.Notepad()
		if err != nil || size < 0 {
			return statsResult{}, err
		}
		count, oldest, newest := pad.Stamps()
		sizes := &sectionSizes{Priority: entry.Length(pad.Section(entry.Priority)), Working: count}
		for line := range strings.Lines(pad.Section(entry.Manual)) {
			if strings.TrimSpace(line) != "" {
				sizes.Manual++
			}
		}
		result := statsResult{Exists: true, Size: size, Sections: sizes, EntryCount: count}
		if count > 0 {
			result.OldestEntry, result.NewestEntry = &oldest, &newest
		}
		return result, nil
	})
}
