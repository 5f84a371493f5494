package rules

import "omx/shared/cmdline"

// Program is cmdline.Program.
func Program(word string) string { return cmdline.Program(word) }
