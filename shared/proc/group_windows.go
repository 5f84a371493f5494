package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// NewGroup returns the attributes that make a child lead a new process group.
func NewGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// KillGroup kills leader and its descendants. It returns os.ErrProcessDone if
// leader has already been waited for.
func KillGroup(leader *os.Process) error {
	tree := exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid))
	if err := tree.Run(); err != nil {
		return leader.Kill()
	}
	return nil
}

func watch(*os.Process) (release func()) { return func() {} }
