package proc

import (
	"context"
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
