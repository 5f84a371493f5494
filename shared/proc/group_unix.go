//go:build unix

package proc

import (
	"errors"
	"os"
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
	err := syscall.Kill(-leader.Pid, sig)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}
