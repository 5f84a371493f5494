// Command omx-mcp-state keeps the state of workflow modes, as an MCP server and
// as a command line.
package main

import (
	"os"

	"omx/mcp-state/internal/tools"
)

func main() { os.Exit(tools.Server().Main(os.Args)) }
