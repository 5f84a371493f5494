//go:build unix

package proc

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

// NewGroup returns the attributes that make a child lead a new process group.
func NewGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}

// KillGroup kills every process in the group that leader was started in with
// NewGroup. It returns os.ErrProcessDone if none is left.
func KillGroup(leader *os.Process) error {
	return SignalGroup(leader, syscall.SIGKILL)
}

// SignalGroup sends sig to every process in the group that leader was started
// in with NewGroup. It returns os.ErrProcessDone if none is left.
func SignalGroup(leader *os.Process, sig syscall.Signal) error {
	return signalOutcome(runtime.GOOS, syscall.Kill(-leader.Pid, sig))
}

// signalOutcome translates the system's answer to signalling a group. When only
// zombies are left in the group, macOS answers EPERM where Linux succeeds.
func signalOutcome(system string, err error) error {
	if errors.Is(err, syscall.ESRCH) || (system == "darwin" && errors.Is(err, syscall.EPERM)) {
		return os.ErrProcessDone
	}
	return err
}
