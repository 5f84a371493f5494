//go:build unix

package proc

import (
	"os"
	"os/exec"
	"strconv"
)

// watch is Tie for systems without a Lifeline. It starts a shell that reads a pipe
// from this process, and kills the group when the pipe closes without a line.
func watch(leader *os.Process) (release func()) {
	watcher := exec.Command("/bin/sh", "-c", `read line || kill -s KILL -- "-$0"`, strconv.Itoa(leader.Pid))
	watcher.SysProcAttr = NewGroup() // a signal for our own group must not end it first
	pipe, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = pipe.Write([]byte("\n"))
		_ = watcher.Wait()
	}
}
