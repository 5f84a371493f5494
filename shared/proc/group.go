package proc

import (
	"context"
	"os"
	"os/exec"
	"time"
)

// pipeGrace bounds the wait for output pipes that a descendant keeps open
// after the command itself has ended.
const pipeGrace = time.Second

// GroupCommand is like exec.CommandContext, but the command leads a process
// group of its own, and the end of ctx kills that whole group.
//
// Wait does not hang on a descendant that keeps an output pipe open: it gives
// up after a second with exec.ErrWaitDelay. The group does not receive the
// terminal's Ctrl-C, so derive ctx from signal.NotifyContext.
func GroupCommand(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = NewGroup()
	cmd.Cancel = func() error { return KillGroup(cmd.Process) }
	cmd.WaitDelay = pipeGrace
	return cmd
}

// Tie makes the group that leader leads die with this process, even by SIGKILL,
// until release is called. It does nothing on Windows.
func Tie(leader *os.Process) (release func()) {
	lifeline := NewLifeline()
	if lifeline == nil {
		return watch(leader)
	}
	lifeline.Tie(leader.Pid)
	return lifeline.Release
}
