// Package terminal tells how this process stands to the user's terminal.
package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// InForeground reports whether f is a console that understands escape sequences.
func InForeground(f *os.File) bool {
	var mode uint32
	err := windows.GetConsoleMode(windows.Handle(f.Fd()), &mode)
	return err == nil && mode&windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING != 0
}

// Is reports whether f is a console.
func Is(f *os.File) bool {
	var mode uint32
	return windows.GetConsoleMode(windows.Handle(f.Fd()), &mode) == nil
}

// ReadsKeys reports whether the console f is set to hand over single keys, and not lines.
func ReadsKeys(f *os.File) bool {
	var mode uint32
	err := windows.GetConsoleMode(windows.Handle(f.Fd()), &mode)
	return err == nil && mode&windows.ENABLE_LINE_INPUT == 0
}
