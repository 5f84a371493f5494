package tools

import (
	"context"
	"errors"
	"strings"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/store"
	"omx/shared/fault"
	"omx/shared/mcpserver"
	"omx/shared/page"
	"omx/shared/redact"
)

// glanceTool is the memory's part of "omx status", and its check for "omx doctor".
func glanceTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Command: "glance", Hidden: true, Description: "Say in a line or two what the memory holds."}
	return storeTool(cache, spec, func(_ context.Context, r request, _ struct{}) (mcpserver.Text, error) {
		entries, problem := r.Entries()
		for _, conflict := range r.Conflicts() {
			problem = errors.Join(problem, fault.New(fault.Damaged, "%w", &conflict))
		}
		if problem != nil {
			return "", problem
		}
		counts, second := make(map[entry.Kind]int), ""
		for _, e := range entries {
			counts[e.Kind]++
			if e.Kind == entry.Priority {
				masked, _ := redact.Text(e.Text)
				second = "Priority: " + page.Line(masked, 100)
			}
		}
		if vanished := len(r.Vanished()); vanished > 0 {
			second = vanishedNotice(vanished)
		}
		var parts []string
		for _, kind := range []struct {
			noun  string
			count int
		}{
			{"directive", counts[entry.Directive]},
			{"fact", counts[entry.Fact]},
			{"note", counts[entry.Note] + counts[entry.Manual]},
			{"working note", counts[entry.Working]},
		} {
			if kind.count > 0 {
				parts = append(parts, page.Count(kind.count, kind.noun))
			}
		}
		if text := strings.TrimSpace(strings.Join(parts, ", ") + "\n" + second); text != "" {
			return mcpserver.Text(text + "\n"), nil
		}
		return "", nil
	})
}
