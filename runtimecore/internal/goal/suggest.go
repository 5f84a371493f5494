package goal

import (
	"strings"

	"omx/shared/proc"
)

// Suggest returns a goal subcommand as it can be typed on this machine.
func Suggest(words string) string {
	// Started as "omx runtime", the shorter "omx goal" leads here too.
	program := strings.TrimSuffix(strings.TrimSuffix(proc.Invocation(), " runtime"), " goal")
	return program + " goal " + words
}
