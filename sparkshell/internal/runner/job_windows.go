package runner

import (
	"os"
	"os/exec"
	"syscall"
)

const (
	preferredShell = "pwsh"
	standardShell  = "powershell"
)

func shellArgs(shell, script string) []string {
	return []string{shell, "-NoProfile", "-Command", script}
}

func forwardedSignals() []os.Signal {
	return []os.Signal{os.Interrupt, syscall.SIGTERM}
}

// job is the command, which shares our console.
type job struct{}

func newJob() *job { return &job{} }

func (*job) start(cmd *exec.Cmd) error { return cmd.Start() }

// forward does nothing: the console sends its events to the command too.
func (*job) forward(os.Signal) {}

func (*job) release() {}
