// Command omx-explore answers questions about a repository, read-only.
package main

import (
	"os"

	"omx/explore/internal/command"
)

func main() { os.Exit(command.Main(os.Args)) }
