//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"omx/mcp-team/internal/control"
	"omx/mcp-team/internal/team"
	"omx/runtimecore/store"
	"omx/shared/testenv"
)

func TestEveryTaskCompletesOnceWhateverIsKilled(t *testing.T) {
	t.Parallel()
	const workers, count = 20, 60
	r := newRig(t, "max_attempts = 1000\nmax_restarts = 1000")
	random := rand.New(rand.NewPCG(1, 2))
	tasks := make([]task, count)
	for i := range tasks {
		tasks[i].Script = fmt.Sprintf("echo done >%d.txt", i+1)
		if i > 0 && i%20 == 0 {
			before := random.IntN(i) + 1
			tasks[i].BlockedBy = []string{fmt.Sprint(before)}
			tasks[i].Check = fmt.Sprintf("test -s %d.txt", before)
		}
	}
	r.start(strings.Repeat("plain ", workers), tasks...)
	j, killed := r.job(), map[bool]int{}
	for progress := 0; progress < count-10; {
		r.untilBoard("made progress", func(board team.Board) bool {
			if !j.IsSupervised() {
				r.team("status", r.id)
			}
			return board.Counts().Completed > progress
		})
		progress += 1 + random.IntN(4)
		time.Sleep(time.Duration(random.IntN(30)) * time.Millisecond)
		role := team.WorkerName(random.IntN(workers))
		if random.IntN(4) == 0 {
			role = "supervisor"
		}
		if r.kill(role) {
			killed[role == "supervisor"]++
		}
	}
	status := decode[control.Status](t, r.wait())
	t.Logf("killed %d supervisors and %d workers", killed[true], killed[false])
	if status.Counts.Completed != count || killed[true] == 0 || killed[false] == 0 {
		t.Fatalf("the job ended with %+v", status)
	}
	r.team("integrate", r.id)
	r.team("cleanup", r.id, "--grace-ms", "0")

	completions := make(map[string]int)
	replayed, err := j.Store.Replay(func(entry store.Entry, _ *team.State) error {
		if event, ok := entry.Event.(team.TaskCompleted); ok {
			completions[event.ID]++
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i <= count; i++ {
		if work := r.Read(fmt.Sprint(i, ".txt")); completions[fmt.Sprint(i)] != 1 || work != "done\n" {
			t.Errorf("task %d completed %d times, with the work %q", i, completions[fmt.Sprint(i)], work)
		}
	}
	if board, err := j.Board(); err != nil || !reflect.DeepEqual(board, replayed.State.Board()) || board.Counts() != status.Counts {
		t.Errorf("a replay differs from the status (%v)", err)
	}
	if _, _, err := j.Store.Verify(); err != nil {
		t.Error(err)
	}
}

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
	if runtime.GOOS == "linux" {
		outlive(func() { r.kill("supervisor") })
		j := r.job()
		r.until("died", func() bool { return !j.IsSupervised() })
		r.team("api", "list-tasks", "--input", `{"team_name":"crew"}`) // a read starts the next one too
	}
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
