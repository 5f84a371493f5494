package main

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"omx/shared/testenv"
)

func TestAnInterruptedCheckEndsAndIsNotRecorded(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) {
			env := testenv.New(t, binDir)
			if err := syscall.Mkfifo(env.Path("alive"), 0o600); err != nil {
				t.Fatal(err)
			}
			env.Run("omx-runtime", "goal", "add", "--title", "Slow", "--check", "sleep 1; sleep 60 > alive & wait")
			complete := env.Command("omx-runtime", "goal", "complete", "G001")
			if err := complete.Start(); err != nil {
				t.Fatal(err)
			}
			alive, err := os.Open(env.Path("alive")) // returns once the check's child holds the other end
			if err != nil {
				t.Fatal(err)
			}
			defer alive.Close()
			_ = complete.Process.Signal(signal)
			_ = complete.Wait()
			_ = alive.SetReadDeadline(time.Now().Add(20 * time.Second))
			if _, err := io.ReadAll(alive); err != nil {
				t.Errorf("the check's child lives on: %v", err)
			}
			if log := env.Run("omx-runtime", "goal", "log"); strings.Count(log, "\n") != 1 {
				t.Errorf("something was recorded:\n%s", log)
			}
		})
	}
}
