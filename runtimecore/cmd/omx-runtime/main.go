// Command omx-runtime drives the runtime's event log, and keeps the goal ledger.
package main

import (
	"os"

	"omx/runtimecore/internal/command"
)

func main() { os.Exit(command.Main(os.Args)) }
