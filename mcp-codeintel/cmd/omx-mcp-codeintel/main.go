// Command omx-mcp-codeintel answers questions about source code from parsers and
// language servers, as an MCP server and as a command line.
package main

import (
	"os"

	"omx/mcp-codeintel/internal/tools"
)

func main() { os.Exit(tools.Server(len(os.Args) > 1).Main(os.Args)) }
