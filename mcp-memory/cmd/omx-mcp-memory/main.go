// Command omx-mcp-memory keeps a project's memory and notepad, as an MCP server
// and as a command line.
package main

import (
	"os"

	"omx/mcp-memory/internal/tools"
)

func main() { os.Exit(tools.Server().Main(os.Args)) }
