// Command omx-mcp-trace shows what Codex sessions did and what they cost, as an
// MCP server and as a command line.
package main

import (
	"os"

	"omx/mcp-trace/internal/tools"
)

func main() { os.Exit(tools.Server().Main(os.Args)) }
