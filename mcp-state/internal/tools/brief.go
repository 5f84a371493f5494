package tools

import (
	"context"
	"fmt"
	"strings"

	"omx/mcp-state/internal/modes"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

const maxBriefModes = 4

func briefTool(cache *modes.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Command: "brief", Description: "Print the active modes for a session's briefing, or nothing."}
	return storeTool(cache, spec, func(_ context.Context, _ *mcpserver.Call, store *modes.Store, _ Scope) (mcpserver.Text, error) {
		entries, err := store.List()
		var lines []string
		for _, entry := range entries {
			if entry.Active() {
				lines = append(lines, "Active mode "+describe(entry)+"\n")
			} else if entry.Err != nil {
				lines = append(lines, fmt.Sprintf("Mode %s cannot be read; state_read says why.\n", entry.Mode))
			}
		}
		if extra := len(lines) - maxBriefModes; extra > 0 {
			lines = append(lines[:maxBriefModes], fmt.Sprintf("%d more modes: see state_get_status.\n", extra))
		}
		return mcpserver.Text(strings.Join(lines, "")), err
	})
}

func describe(entry modes.Entry) string {
	line := entry.Mode
	if phase := entry.State.Text("current_phase"); phase != "" {
		line += ", phase " + page.Line(phase, 40)
	}
	if iteration := entry.State.Get("iteration"); iteration.Kind() == '0' {
		line += fmt.Sprintf(", iteration %.20s", iteration)
		if limit := entry.State.Get("max_iterations"); limit.Kind() == '0' {
			line += fmt.Sprintf(" of %.20s", limit)
		}
	}
	if task := entry.State.Text("task_description"); task != "" {
		line += ": " + page.Line(task, 120)
	}
	return line
}
