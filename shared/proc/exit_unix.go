//go:build unix

package proc

import (
	"cmp"
	"syscall"

	"golang.org/x/sys/unix"
)

func signalName(sig syscall.Signal) string {
	return cmp.Or(unix.SignalName(sig), sig.String())
}
