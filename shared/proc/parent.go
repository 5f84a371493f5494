package proc

import (
	"os"
	"time"
)

// ParentGone returns a channel that is closed when this process's parent ends.
// Waiting costs no CPU where the system can notify us.
func ParentGone() <-chan struct{} {
	parent := os.Getppid()
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		if awaitExit(parent) == nil {
			return
		}
		for os.Getppid() == parent {
			time.Sleep(500 * time.Millisecond)
		}
	}()
	return gone
}

// AwaitExit returns when the process with this id has ended. It fails if the system cannot watch it.
func AwaitExit(pid int) error { return awaitExit(pid) }
