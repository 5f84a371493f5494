// Command omx-mcp-trace shows what Codex sessions did and what they cost, as an
// MCP server and as a command line.
package main

import (
	"os"
	"runtime/debug"

	"omx/mcp-trace/internal/tools"
)

// memoryLimit makes the collector work harder before a large history takes 100 MB.
const memoryLimit = 72 << 20

func main() {
	debug.SetMemoryLimit(memoryLimit)
	os.Exit(tools.Server().Main(os.Args))
}
