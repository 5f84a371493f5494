//go:build unix

package proc

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func TestExitOf(t *testing.T) {
	for script, want := range map[string]Exit{
		"exit 0":        {},
		"exit 143":      {Code: 143},
		"kill -TERM $$": {Code: 143, Signal: "SIGTERM"},
		"kill -KILL $$": {Code: 137, Signal: "SIGKILL"},
	} {
		cmd := exec.Command("sh", "-c", script)
		_ = cmd.Run()
		if got := ExitOf(cmd.ProcessState); got != want {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}
}

func TestStartFailureCode(t *testing.T) {
	dir := t.TempDir()
	for name, want := range map[string]int{"no-such-program": 127, filepath.Join(dir, "missing"): 127, dir: 126} {
		if got := StartFailureCode(exec.Command(name).Run()); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestContextEndsTheWholeGroup(t *testing.T) {
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer read.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cmd := GroupCommand(ctx, "sh", "-c", "trap '' TERM; sleep 60 & echo started; wait")
	cmd.Stdout = write
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	write.Close()
	_ = read.SetReadDeadline(time.Now().Add(20 * time.Second))
	output := bufio.NewReader(read)
	if _, err := output.ReadString('\n'); err != nil {
		t.Fatal(err)
	}

	cancel()
	if err := cmd.Wait(); err == nil {
		t.Error("a killed command reported success")
	}
	// The pipe ends only when the grandchild is gone too.
	if _, err := io.ReadAll(output); err != nil {
		t.Errorf("the grandchild survived: %v", err)
	}
}
