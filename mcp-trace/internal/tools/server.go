// Package tools declares the trace server's tools.
package tools

import (
	"github.com/urfave/cli/v2"

	"omx/shared/mcpserver"
)

// Server returns the trace server.
func Server() *mcpserver.Server {
	return &mcpserver.Server{
		Name:         "omx-trace",
		Binary:       "omx-mcp-trace",
		Instructions: "Session history and token use.",
		DisableVar:   "OMX_TRACE_SERVER_DISABLE_AUTO_START",
		Tools: []mcpserver.Tool{
			costTool(), sessionsTool(), whyTool(), savingsTool(), reportTool(), timelineTool(), summaryTool(), searchTool(),
		},
		Commands: []*cli.Command{glanceCommand()},
	}
}
