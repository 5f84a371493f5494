//go:build unix

package testenv

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// IsRunning does not count a process that has ended and waits to be reaped, as an
// orphan in a container may for ever.
func IsRunning(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}
