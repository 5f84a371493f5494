package main

import (
	"os"
	"syscall"
	"testing"

	"omx/mcp-team/internal/agent"
	"omx/shared/testenv"
)

func TestCleanupEndsTheSandboxesThatItsWorkersLeft(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("plain", task{Script: "true"})
	r.wait()
	const sandbox = syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID
	leave := func(outbox string, namespaces uintptr) (pid int) {
		cmd := r.Command("sleep", "300")
		cmd.Env = append(cmd.Env, agent.OutboxVar+"="+outbox)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Cloneflags: namespaces}
		if err := cmd.Start(); err != nil && os.Getenv("CI") != "true" {
			t.Skipf("user namespaces are not available: %v", err)
		} else if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
		return cmd.Process.Pid
	}
	j := r.job()
	stray, detached := leave(j.Outbox("worker-1"), sandbox), leave(j.Outbox("worker-1"), 0)
	anothers := leave(j.Path+"2/outbox/worker-1", sandbox)

	r.team("cleanup", r.id, "--grace-ms", "0")
	r.until("ended the sandbox", func() bool { return !testenv.IsRunning(stray) })
	if !testenv.IsRunning(detached) || !testenv.IsRunning(anothers) {
		t.Error("cleanup ended a program outside a sandbox, or another team's")
	}
}
