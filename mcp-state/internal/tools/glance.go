package tools

import (
	"context"
	"fmt"
	"strings"

	"omx/mcp-state/internal/modes"
	"omx/shared/mcpserver"
)

// maxGlanceSessions is how many other sessions "omx status" names.
const maxGlanceSessions = 3

// glanceTool serves "omx status". A person at a terminal belongs to no session, so it lists the latest ones too.
func glanceTool(cache *modes.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Command: "glance", Hidden: true, Description: "Print the active modes of this session and the latest others, or nothing."}
	return storeTool(cache, spec, func(_ context.Context, _ *mcpserver.Call, store *modes.Store, _ Scope) (mcpserver.Text, error) {
		entries, err := store.List()
		if err != nil {
			return "", err
		}
		var lines strings.Builder
		for _, entry := range entries {
			if entry.Err != nil {
				return "", entry.Err
			}
			if entry.Active() {
				fmt.Fprintln(&lines, describe(entry))
			}
		}
		others, err := store.OtherSessions("")
		for _, session := range others[:min(len(others), maxGlanceSessions)] {
			for _, entry := range session.Entries {
				fmt.Fprintf(&lines, "%s (session %s)\n", describe(entry), session.ID)
			}
		}
		return mcpserver.Text(lines.String()), err
	})
}
