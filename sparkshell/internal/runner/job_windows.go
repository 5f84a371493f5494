package runner

import (
	"os"
	"os/exec"
	"syscall"

	"omx/shared/proc"
)

func forwardedSignals() []os.Signal {
	return []os.Signal{os.Interrupt, syscall.SIGTERM}
}

// job is the command, which shares our console.
type job struct{ cmd *exec.Cmd }

func newJob() *job { return &job{} }

func (j *job) start(path string, argv []string, stdout, stderr *os.File) error {
	j.cmd = &exec.Cmd{Path: path, Args: argv, Stdin: os.Stdin, Stdout: stdout, Stderr: stderr}
	return j.cmd.Start()
}

func (j *job) wait() (proc.Exit, error) {
	if err := j.cmd.Wait(); j.cmd.ProcessState == nil {
		return proc.Exit{}, err
	}
	return proc.ExitOf(j.cmd.ProcessState), nil
}

// forward does nothing: the console sends its events to the command too.
func (*job) forward(os.Signal) {}

func (*job) release() {}
