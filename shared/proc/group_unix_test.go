//go:build unix

package proc

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

func TestAGroupOfZombiesCountsAsGoneOnMacOS(t *testing.T) {
	for system, want := range map[string]error{"darwin": os.ErrProcessDone, "linux": syscall.EPERM} {
		if got := signalOutcome(system, syscall.EPERM); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", system, got, want)
		}
	}
}
