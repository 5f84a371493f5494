// Command omx-mcp-team runs teams of worker agents in tmux, as an MCP server and
// as a command line.
package main

import (
	"os"

	"omx/mcp-team/internal/tools"
)

func main() { os.Exit(tools.Server().Main(os.Args)) }
