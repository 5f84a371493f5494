package dialogue

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// isBeingRead reports whether a descendant of this process is blocked in a read of input.
func isBeingRead(input fs.FileInfo) bool {
	for queue := []string{"self"}; len(queue) > 0; queue = queue[1:] {
		threads, _ := filepath.Glob(filepath.Join("/proc", queue[0], "task", "*"))
		for _, thread := range threads {
			if queue[0] != "self" && reads(thread, input) {
				return true
			}
			children, _ := os.ReadFile(filepath.Join(thread, "children"))
			queue = append(queue, strings.Fields(string(children))...)
		}
	}
	return false
}

// reads looks at the system call that a thread is in. See proc_pid_syscall(5).
func reads(thread string, input fs.FileInfo) bool {
	state, _ := os.ReadFile(filepath.Join(thread, "syscall"))
	var call, fd int
	if _, err := fmt.Sscanf(string(state), "%d 0x%x", &call, &fd); err != nil || call != syscall.SYS_READ {
		return false
	}
	file, err := os.Stat(fmt.Sprintf("%s/fd/%d", thread, fd))
	return err == nil && os.SameFile(file, input)
}
