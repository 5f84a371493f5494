//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omx/shared/testenv"
)

func TestADeadSupervisorIsReportedAndReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("dawdles", task{Script: "true"})
	r.untilIdle()
	j := r.job()

	// The supervisor dies after it has logged a request, and before it has replied.
	request := filepath.Join(j.Outbox("worker-1"), "once")
	ask := func() {
		r.Write(request, `{"v":1,"operation":"create-task","input":{"subject":"More","description":"true"}}`)
		if err := os.Rename(request, request+".request"); err != nil {
			t.Fatal(err)
		}
	}
	answered := func() bool { _, err := os.Stat(request + ".request"); return err != nil }
	ask()
	r.until("answered", answered)
	r.kill("supervisor")
	r.until("died", func() bool { return !j.IsSupervised() })
	ask()

	testenv.Want(t, r.serve(nil).Call("omx_run_team_status", `{"job_id":"crew"}`), `"supervisor":"dead"`, "wait starts another")
	testenv.Want(t, r.team("status", r.id), `"supervisor":"restarted"`)
	r.until("answered again", answered)
	r.kill("supervisor")
	testenv.Want(t, r.wait("--nudge-delay-ms", "0"), `"status":"completed"`, `"total":2`, `"supervisor":"alive"`)
}

func TestACheckEndsWithItsSupervisor(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("plain", task{Script: "true", Check: "echo $$ >~/pid; mv ~/pid ~/check.pid; exec sleep 300"})
	outlive := func(end func()) {
		path := filepath.Join(r.Home, "check.pid")
		r.until("checked", func() bool { _, err := os.Stat(path); return err == nil })
		pid := decode[int](t, r.Read(path))
		os.Remove(path)
		end()
		r.until("ended the check", func() bool { return !testenv.IsRunning(pid) })
	}
	outlive(func() { r.kill("supervisor") })
	j := r.job()
	r.until("died", func() bool { return !j.IsSupervised() })
	r.team("api", "list-tasks", "--input", `{"team_name":"crew"}`) // a read starts the next one too
	outlive(func() { r.team("cleanup", r.id, "--grace-ms", "0") })
}

func TestWorkersAreNotStartedTwiceWhenTheSocketIsDeleted(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("dawdles", task{Script: "true"})
	r.untilIdle()
	socket, supervisor := strings.TrimSpace(r.Run("tmux", "display-message", "-p", "#{socket_path}")), r.pane("supervisor").ID
	if err := os.Rename(socket, socket+"2"); err != nil {
		t.Fatal(err)
	}
	r.until("noticed", func() bool {
		return strings.Contains(r.Run("tmux", "-S", socket+"2", "capture-pane", "-p", "-t", supervisor), "does not list this pane")
	})
	if err := os.Rename(socket+"2", socket); err != nil {
		t.Fatal(err)
	}
	testenv.Want(t, r.team("api", "read-events", "--input", `{"team_name":"crew"}`), "task_claimed", "!worker_stopped")
}

func TestATaskIsRetriedALimitedNumberOfTimes(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_attempts = 2")
	r.start("plain", task{Script: "kill -9 $PPID"}, task{Script: "true"})
	testenv.Want(t, r.wait("--wake-on", "event", "--after-event-id", "0"), `"wake_on":"event"`, `"type":"worker_state_changed"`)
	testenv.Want(t, r.wait(), `"completed":1,"failed":1`, "given up after 2 attempts", "its program ended")
}

func TestAnAgentThatCannotRunFailsTheJobAndSaysWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t, "max_restarts = 1")
	// On a busy machine tmux can drop what a program prints in the instant of its exit.
	r.Write(filepath.Join(r.Bin, "gemini"), "#!/bin/sh\necho 'not logged in'; sleep 1; exit 3\n")
	r.start("gemini", task{Script: "x"})
	testenv.Want(t, r.wait(), `"status":"failed"`, "no worker is left", "not logged in")
}
