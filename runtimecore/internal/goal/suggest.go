package goal

import "omx/shared/proc"

// Suggest returns a goal subcommand as it can be typed on this machine.
func Suggest(words string) string { return proc.Invocation("goal") + " " + words }
