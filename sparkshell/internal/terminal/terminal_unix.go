//go:build unix

// Package terminal tells how this process stands to the user's terminal.
package terminal

import (
	"os"

	"golang.org/x/sys/unix"
)

// Attached reports whether this process has a controlling terminal.
func Attached() bool {
	fd, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	unix.Close(fd)
	return true
}

// InForeground reports whether f is the controlling terminal, and this process
// is part of the job that has the keyboard.
func InForeground(f *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	if err != nil {
		return false
	}
	own, err := unix.Getpgid(0)
	return err == nil && own == foreground
}

// Is reports whether f is a terminal.
func Is(f *os.File) bool {
	_, err := unix.IoctlGetTermios(int(f.Fd()), getSettings)
	return err == nil
}

// ReadsKeys reports whether this job has set the terminal f to hand over single keys, and not lines.
func ReadsKeys(f *os.File) bool {
	settings, err := unix.IoctlGetTermios(int(f.Fd()), getSettings)
	return err == nil && settings.Lflag&unix.ICANON == 0 && InForeground(f)
}
