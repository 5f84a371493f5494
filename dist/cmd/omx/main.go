// Command omx is the toolkit's front door: it starts the other binaries and sets Codex up to use them.
package main

import (
	"os"

	"omx/dist/internal/command"
	"omx/shared/cliapp"
)

func main() {
	os.Exit(cliapp.Run(command.App(), os.Args))
}
