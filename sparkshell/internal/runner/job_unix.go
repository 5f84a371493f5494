//go:build unix

package runner

import (
	"os"
	"os/exec"
	"syscall"

	"omx/shared/proc"
	"omx/sparkshell/internal/terminal"
)

const (
	preferredShell = "bash"
	standardShell  = "/bin/sh"
)

func shellArgs(shell, script string) []string {
	return []string{shell, "-c", "--", script}
}

func forwardedSignals() []os.Signal {
	return []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2}
}

// job is the command and its descendants, as the target of signals.
//
// With a controlling terminal the command stays in our process group, so that
// it can read the terminal, and Ctrl-C and Ctrl-Z work as they always do.
// Without one it gets a group of its own, so that a signal reaches each of its
// descendants once, whether it was sent to us or to our group. That needs a
// lifeline, because SIGKILL cannot be forwarded.
type job struct {
	process  *os.Process
	lifeline *proc.Lifeline // nil if the command shares our group
}

func newJob() *job {
	if terminal.Attached() {
		return &job{}
	}
	return &job{lifeline: proc.NewLifeline()}
}

func (j *job) start(cmd *exec.Cmd) error {
	if j.lifeline != nil {
		cmd.SysProcAttr = proc.NewGroup()
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	j.process = cmd.Process
	if j.lifeline != nil {
		j.lifeline.Tie(j.process.Pid)
	}
	return nil
}

// forward passes sig on. Failure means only that the command has just ended.
func (j *job) forward(sig os.Signal) {
	number, _ := sig.(syscall.Signal)
	switch {
	case j.lifeline != nil:
		_ = proc.SignalGroup(j.process, number)
	case !fromKeyboard(number):
		_ = j.process.Signal(sig)
	}
}

// fromKeyboard reports whether the terminal has sent sig to the command too.
// Many programs take a second Ctrl-C as an order to skip their clean-up.
func fromKeyboard(sig syscall.Signal) bool {
	if sig != syscall.SIGINT && sig != syscall.SIGQUIT {
		return false
	}
	return terminal.InForeground(os.Stdin) || terminal.InForeground(os.Stdout) || terminal.InForeground(os.Stderr)
}

// release lets what the command started in the background outlive us.
func (j *job) release() {
	if j.lifeline != nil {
		j.lifeline.Release()
	}
}
