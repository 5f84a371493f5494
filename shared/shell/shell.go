// Package shell is the former name of the parser in package cmdline.
package shell

import "omx/shared/cmdline"

type (
	Feature        = cmdline.Feature
	NotSimpleError = cmdline.NotSimpleError
)

const (
	Pipe       = cmdline.Pipe
	Glob       = cmdline.Glob
	Braces     = cmdline.Braces
	List       = cmdline.List
	Background = cmdline.Background
)

// Simple is cmdline.Simple.
func Simple(script string) ([]string, error) { return cmdline.Simple(script) }
