//go:build !linux

package guard

import "os/exec"

// runConfined runs cmd. Only Linux has Landlock, so here the checks of its arguments stand alone.
func runConfined(cmd *exec.Cmd, _ string) error { return cmd.Run() }
