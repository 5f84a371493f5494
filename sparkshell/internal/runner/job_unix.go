//go:build unix

package runner

import (
	"errors"
	"os"
	"syscall"

	"omx/shared/proc"
	"omx/sparkshell/internal/terminal"
)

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
	pid      int
	lifeline *proc.Lifeline // nil if the command shares our group
}

func newJob() *job {
	if terminal.Attached() {
		return &job{}
	}
	return &job{lifeline: proc.NewLifeline()}
}

// start goes below os/exec, which on Linux first tries out a second child process.
func (j *job) start(path string, argv []string, stdout, stderr *os.File) (err error) {
	attributes := &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{os.Stdin.Fd(), stdout.Fd(), stderr.Fd()}}
	if j.lifeline != nil {
		attributes.Sys = proc.NewGroup()
	}
	j.pid, err = syscall.ForkExec(path, argv, attributes)
	if err == nil && j.lifeline != nil {
		j.lifeline.Tie(j.pid)
	}
	return err
}

func (j *job) wait() (proc.Exit, error) {
	for {
		var status syscall.WaitStatus
		if _, err := syscall.Wait4(j.pid, &status, 0, nil); !errors.Is(err, syscall.EINTR) {
			return proc.ExitOfStatus(status), err
		}
	}
}

// forward passes sig on. Failure means only that the command has just ended.
func (j *job) forward(sig os.Signal) {
	number, _ := sig.(syscall.Signal)
	switch {
	case j.lifeline != nil:
		_ = syscall.Kill(-j.pid, number)
	case !fromKeyboard(number):
		_ = syscall.Kill(j.pid, number)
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
