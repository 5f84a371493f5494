//go:build unix

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"omx/mcp-team/internal/delivery"
	"omx/mcp-team/internal/team"
	"omx/shared/testenv"
)

// onPane runs a tmux command on the first worker's pane.
func (r *rig) onPane(command ...string) string {
	r.t.Helper()
	output, err := r.tmux.Run(r.t.Context(), append([]string{command[0], "-t", r.pane("worker-1").ID}, command[1:]...)...)
	if err != nil {
		r.t.Fatal(err)
	}
	return output
}

// untilResting waits for the job, and then for the first worker's turn to end. The
// job ends before the worker's last next-task, which would find new work without a notice.
func (r *rig) untilResting() {
	r.t.Helper()
	r.wait()
	r.until("ended its turn", func() bool { return strings.HasPrefix(r.onPane("capture-pane", "-p"), "›") })
}

func TestNoticeGetsPastASwallowedEnterAndCopyMode(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("swallows", task{Script: "true"})
	r.untilResting()
	r.onPane("copy-mode")
	r.team("api", "create-task", "--input", `{"team_name":"crew","subject":"Late","description":"true"}`)
	testenv.Want(t, r.wait(), `"completed":2`)
	if got := r.diary(); got != "ran 1\nsubmitted "+delivery.Pointer+"\nran 2\n" {
		t.Errorf("the worker's diary is %q", got)
	}
	testenv.Want(t, r.onPane("display-message", "-p", "#{pane_in_mode}"), "1")
}

func TestDraftSurvivesAMessage(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("dawdles", task{Script: "true"})
	r.untilIdle()
	r.onPane("send-keys", "-l", "half a thought")
	r.until("showed the draft", func() bool { return strings.Contains(r.onPane("capture-pane", "-p"), "thought") })
	testenv.Want(t, r.team("send", r.id, "worker-1", "two\nlines"), `"state":"pending"`, "holds a draft")
	testenv.Want(t, r.team("status", r.id), "worker-1 has not been notified: its input line holds a draft")

	r.onPane("send-keys", "Enter")
	testenv.Want(t, r.wait(), `"status":"completed"`)
	testenv.Want(t, r.diary(), "submitted half a thought\nread two\nlines\n")
}

func TestNothingIsTypedIntoAPrompt(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("asks plain", task{Script: "true"}, task{Script: "true"})
	r.untilBoard("blocked", func(b team.Board) bool { return b.Workers[0].State == "blocked" })
	testenv.Want(t, r.team("send", r.id, "worker-1", "hello"), `"state":"pending"`, "asks a question")
	testenv.Want(t, r.wait(), `"completed":2`, `"state":"blocked"`, "worker-1 waits for a person: Trust this folder?")
	testenv.Want(t, r.team("cleanup", r.id, "--grace-ms", "1000"), `"succeeded":3`)
	if diary := r.diary(); diary != "" {
		t.Errorf("the prompt got a key: %s", diary)
	}
}

func TestWaitEndsWhenOnlyAPersonCanHelp(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("asks plain", task{Script: "true", Owner: "worker-1"}, task{Script: "true"})
	r.untilBoard("stuck", team.Board.Stuck)
	testenv.Want(t, r.wait(), "until the user clears", "attach "+r.id, `"completed":1`)
	r.Run("tmux", "new-session", "-d", "-s", "person", "env", "-u", "TMUX", "omx-mcp-team", "attach", r.id)
	r.until("showed the question", func() bool { return r.Run("tmux", "list-clients", "-F", "#{window_name}") == "worker-1\n" })
	r.Run("tmux", "send-keys", "-t", "person:", "Enter")
	r.untilBoard("moved", func(b team.Board) bool { return !b.Stuck() })
	testenv.Want(t, r.wait(), `"status":"completed"`)
}

func TestADraftThatKeepsWorkFromAWorkerIsNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("plain", task{Script: "true"})
	r.untilResting()
	r.onPane("send-keys", "-l", "half a thought")
	r.until("showed the draft", func() bool { return strings.Contains(r.onPane("capture-pane", "-p"), "thought") })
	r.team("api", "create-task", "--input", `{"team_name":"crew","subject":"Late","description":"true"}`)
	r.untilBoard("stuck", team.Board.Stuck)
	testenv.Want(t, r.team("status", r.id), "worker-1 has not been notified: its input line holds a draft")
}

func TestWaitEndsWhenAWorkerNeedsAnAnswer(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("dawdles", task{Script: "true"})
	r.untilIdle()
	r.team("api", "send-message", "--input", `{"team_name":"crew","from_worker":"worker-1","to_worker":"leader-fixed","body":"Which colour?"}`)
	testenv.Want(t, r.wait("--nudge-max-count", "0"), "worker-1 waits for an answer", "Which colour?")
	r.team("send", r.id, "worker-1", "Blue.")
	testenv.Want(t, r.wait(), `"status":"completed"`)
}

func TestWaitNudgesAWorkerThatSitsOnATask(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("dawdles", task{Script: `omx-mcp-team api send-message --input '{"to_worker":"leader-fixed","body":"awake"}'`})
	r.untilIdle()
	testenv.Want(t, r.team("wait", r.id, "--timeout-ms", "50"), "still running", `"cursor":"`, "!nudges")
	testenv.Want(t, r.wait("--nudge-delay-ms", "100", "--nudge-max-count", "1", "--nudge-message", "carry on"),
		`"status":"completed"`, `"worker-1":{"nudgeCount":1`, `"body":"awake"`)
	testenv.Want(t, r.diary(), "read carry on\nran 1\n")
	testenv.Want(t, r.wait(), "!awake")
}

func TestNotifiedIsNotDelivered(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.start("deaf", task{Script: "true"})
	r.untilResting()
	testenv.Want(t, r.team("send", r.id, "all", "hello"), `"state":"notified"`)
	r.until("read the message", func() bool { return strings.Contains(r.diary(), "read hello") })
	testenv.Want(t, r.team("api", "mailbox-list", "--input", `{"team_name":"crew","worker":"worker-1"}`), "notified_at", "!delivered_at")

	pid := r.pane("worker-1").PID
	r.team("cleanup", r.id, "--grace-ms", "100")
	r.until("ended the worker that ignores a hang-up", func() bool { return !testenv.IsRunning(pid) })
}

func TestTheSupervisorNudgesWithoutAWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, "claim_seconds = 8")
	r.start("dawdles", task{Script: "true"})
	r.untilBoard("completed", func(b team.Board) bool { return b.Status() == team.Completed })
	testenv.Want(t, r.diary(), "read You still hold a task")
}

func TestAWorkerThatIgnoresRemindersIsNamedAndAnotherResumesItsTask(t *testing.T) {
	t.Parallel()
	r := newRig(t, "claim_seconds = 8\nmax_attempts = 100")
	r.start("idles", task{Script: "true", Check: "test -e begun"})
	r.untilIdle()
	r.Write(filepath.Join(r.job().WorkDir("worker-1"), "begun"), "")
	r.untilBoard("gave up reminding", func(b team.Board) bool {
		return strings.Contains(b.BlockerOf(b.Workers[0]), "worker-1 sits idle on task 1, and reminders do not help")
	})
	r.onPane("send-keys", "-l", "a draft keeps notices away")
	r.team("add-worker", r.id, "plain")
	r.untilBoard("completed", func(b team.Board) bool { return b.Status() == team.Completed })
	testenv.Want(t, r.Read(filepath.Join(r.Home, "worker-2.diary")), "worker-1 let its claim run out")
}

func TestTmuxShowsAHangAndTheEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t, "claim_seconds = 9")
	// The person's terminal is itself a pane, of a second server, where its status line can be read.
	r.Run("tmux", "new-session", "-d", "-s", "person", "cat")
	socket := strings.TrimSpace(r.Run("tmux", "display-message", "-p", "#{socket_path}"))
	r.Run("tmux", "-S", socket+"-outer", "new-session", "-d", "-x", "200", "env", "-u", "TMUX", "tmux", "-S", socket, "attach")
	defer r.Run("tmux", "-S", socket+"-outer", "kill-server")
	r.until("attached", func() bool { return r.Run("tmux", "list-clients") != "" })
	shows := func(text string) func() bool {
		return func() bool { return strings.Contains(r.Run("tmux", "-S", socket+"-outer", "capture-pane", "-p"), text) }
	}
	r.start("plain", task{Script: awaitFile("go")})
	r.until("showed the hang", shows("Team crew: worker-1 may hang: nothing has happened since"))
	testenv.Want(t, r.team("glance"), "crew: worker-1 may hang", "\ncrew: running, 0 of 1 task completed, 1 in progress\n")
	r.Write(filepath.Join(r.Home, "go"), "")
	r.until("showed the end", shows("Team crew: completed, with 1 of 1 task done"))
}
