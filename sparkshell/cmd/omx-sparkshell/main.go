// Command omx-sparkshell runs a command and condenses its output.
package main

import (
	"os"

	"omx/shared/cliapp"
	"omx/sparkshell/internal/command"
)

func main() {
	os.Exit(cliapp.Run(command.App(), os.Args))
}
