// Command omx-mcp-memory keeps a project's memory and notepad, as an MCP server
// and as a command line.
package main

import (
	"os"
	"runtime/debug"

	"omx/mcp-memory/internal/tools"
)

func main() {
	if len(os.Args) > 1 {
		// A command needs nearly all that it allocates until it exits, so collecting early only costs time.
		debug.SetGCPercent(400)
	}
	os.Exit(tools.Main(os.Args))
}
