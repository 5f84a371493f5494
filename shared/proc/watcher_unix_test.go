//go:build unix

package proc

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

const watchedVar = "OMX_TEST_WATCHED"

func TestAWatchedGroupDiesWithItsParent(t *testing.T) {
	if os.Getenv(watchedVar) != "" {
		child := GroupCommand(t.Context(), "/bin/sh", "-c", "sleep 60 & wait")
		child.Stdout = os.Stdout
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		defer watch(child.Process)()
		fmt.Println("started")
		_ = child.Wait()
		return
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env, parent.Stdout = []string{watchedVar + "=1", "PATH=/usr/bin:/bin"}, writer
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	writer.Close()
	if line, err := bufio.NewReader(reader).ReadString('\n'); line != "started\n" {
		t.Fatalf("read %q, %v", line, err)
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	_ = reader.SetReadDeadline(time.Now().Add(30 * time.Second))
	if _, err := io.ReadAll(reader); err != nil {
		t.Errorf("the group lives on: %v", err)
	}
}

func TestAReleasedGroupLivesOn(t *testing.T) {
	child := GroupCommand(t.Context(), "/bin/sh", "-c", "read line")
	input, _ := child.StdinPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	watch(child.Process)()
	fmt.Fprintln(input)
	if err := child.Wait(); err != nil {
		t.Error(err)
	}
}
