package control

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"

	"omx/mcp-team/internal/agent"
	"omx/mcp-team/internal/job"
)

// endSandboxes kills what runs in a sandbox of one of the job's workers, where /proc tells.
// Codex starts a command outside the pane's process group, and bubblewrap waits for
// ever if Codex ends just then. A program outside a sandbox may be a person's, and stays.
func endSandboxes(j *job.Job) {
	mark := []byte("\x00" + agent.OutboxVar + "=" + j.Path + "/")
	own, _ := os.Readlink("/proc/self/ns/pid")
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		if namespace, err := os.Readlink(folder + "/ns/pid"); err != nil || namespace == own {
			continue
		}
		// The handle is taken first, so that the id cannot pass to another process before the kill.
		pid, _ := strconv.Atoi(filepath.Base(folder))
		process, err := os.FindProcess(pid)
		if err != nil {
			continue
		}
		if vars, _ := os.ReadFile(folder + "/environ"); bytes.Contains(append([]byte{0}, vars...), mark) {
			_ = process.Kill() // it may have ended just now
		}
		_ = process.Release()
	}
}
