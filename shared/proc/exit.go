// Package proc starts, ends and describes processes: exit codes as a shell
// reports them, process groups, and how this program itself was started.
package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// The exit codes that a shell gives to a command that did not exit by itself.
const (
	ExitNotExecutable = 126
	ExitNotFound      = 127
	exitSignalBase    = 128
)

// Exit is how a process ended.
type Exit struct {
	// Code is the exit code, or 128+n after signal n.
	Code int
	// Signal names the signal that ended the process, such as "SIGTERM".
	// It is empty if the process exited by itself.
	Signal string
}

// ExitOf returns how a process that has been waited for ended.
func ExitOf(state *os.ProcessState) Exit {
	status, _ := state.Sys().(syscall.WaitStatus)
	return ExitOfStatus(status)
}

// ExitOfStatus is ExitOf for what the system reported.
func ExitOfStatus(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return ExitBySignal(status.Signal())
	}
	return Exit{Code: status.ExitStatus()}
}

// ExitBySignal returns the Exit of a process that sig ended.
func ExitBySignal(sig syscall.Signal) Exit {
	return Exit{Code: exitSignalBase + int(sig), Signal: signalName(sig)}
}

// StartFailureCode returns the exit code for a command that could not be
// started: ExitNotFound if it does not exist, and otherwise ExitNotExecutable.
func StartFailureCode(err error) int {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return ExitNotFound
	}
	return ExitNotExecutable
}
