//go:build unix

package runner

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"omx/shared/proc"
)

// PassOnCtrlC ends this process by SIGINT if Ctrl-C ended the command in that
// way. A shell reports 130 either way, but leaves a loop or a script only then.
// Whoever started us as the leader of a terminal is no such shell, and gets the code.
func PassOnCtrlC(result Result) {
	if result.Exit != proc.ExitBySignal(syscall.SIGINT) || !fromKeyboard(syscall.SIGINT) {
		return
	}
	if session, err := unix.Getsid(0); err != nil || session == os.Getpid() {
		return
	}
	signal.Reset(syscall.SIGINT)
	if !signal.Ignored(syscall.SIGINT) && syscall.Kill(os.Getpid(), syscall.SIGINT) == nil {
		time.Sleep(time.Second) // another thread may take the signal
	}
}
