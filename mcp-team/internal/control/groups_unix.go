//go:build unix

package control

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"omx/shared/proc"
)

// hangUpTime is how long a program has to end after its pane is closed.
const hangUpTime = 3 * time.Second

// endGroups kills what is left of the process groups of panes that were just closed.
func endGroups(leaders []*os.Process) {
	gone := func(leader *os.Process) bool {
		return errors.Is(proc.SignalGroup(leader, syscall.Signal(0)), os.ErrProcessDone)
	}
	for deadline := time.Now().Add(hangUpTime); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		leaders = slices.DeleteFunc(leaders, gone)
		if len(leaders) == 0 {
			return
		}
	}
	for _, leader := range leaders {
		_ = proc.KillGroup(leader) // it may have ended just now
	}
}
