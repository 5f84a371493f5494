//go:build unix

package main

import (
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
