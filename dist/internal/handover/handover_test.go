package handover

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/shared/testenv"
)

// Lines of a log, as Codex 0.169 writes them.
const (
	started     = `"type":"event_msg","payload":{"type":"task_started"}`
	completed   = `"type":"event_msg","payload":{"type":"task_complete"}`
	interrupted = `"type":"event_msg","payload":{"type":"turn_aborted"}`
	refused     = `"type":"event_msg","payload":{"type":"task_complete","error":{"message":"limit"}}`
)

func ran(command string, exitCode int) string {
	return fmt.Sprintf(`"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","process_id":"1",`+
		`"command":["/bin/bash","-lc",%q],"cwd":"file://$DIR","aggregated_output":"","exit_code":%d,"duration":{}}}`, command, exitCode)
}

func patched(file, status string) string {
	return fmt.Sprintf(`"type":"event_msg","payload":{"type":"item_completed","item":{"type":"FileChange",`+
		`"changes":{"$DIR/%s":{"type":"add"}},"status":%q}}`, file, status)
}

type home struct {
	*testenv.Env
	logs int
}

func newHome(t *testing.T) *home {
	h := &home{Env: testenv.New(t)}
	t.Setenv("CODEX_HOME", h.CodexHome)
	h.Run("git", "checkout", "-qb", "main")
	h.Run("git", "commit", "-q", "--allow-empty", "-m", "Start")
	return h
}

// log writes the log of a session that began an hour ago, and whose other lines have the given time.
func (h *home) log(branch string, at time.Time, lines ...string) Session {
	h.logs++
	id, began := fmt.Sprint("thread-", h.logs), time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
	text := fmt.Sprintf(`{"timestamp":%q,"type":"session_meta","payload":{"id":%q,"cwd":"$DIR","history_mode":"paginated","git":{"branch":%q}}}`+"\n",
		began, id, branch)
	for _, line := range lines {
		text += fmt.Sprintf("{\"timestamp\":%q,%s}\n", at.UTC().Format(time.RFC3339), line)
	}
	path := filepath.Join(h.CodexHome, "sessions", time.Now().Format("2006/01/02"), "rollout-"+id+".jsonl")
	h.Write(path, strings.ReplaceAll(text, "$DIR", h.Project))
	return Session{ID: id, Dir: h.Project, Transcript: path}
}

func TestTheLastFailingCheck(t *testing.T) {
	h := newHome(t)
	for _, c := range []struct {
		want  string
		lines []string
	}{
		{"!check", []string{ran("grep x y", 1), ran("go test ./...", 0)}},
		{"!check", []string{ran("/bin/omx-sparkshell -- go test ./...", 1), ran("go test ./...", 0)}},
		{"`go test ./a` (exit 1)", []string{ran("'/my bin/omx-sparkshell' -- go test ./a", 1), ran("go test ./b", 0), ran("ls x", 2)}},
		{"`go test ./a`", []string{ran("go test ./a", 1), ran("go test ./a | tail", 0)}},
		{"`go vet ./...`", []string{ran("go vet ./...", 1), ran("go test ./...", 1), ran("go test ./...", 0)}},
		{"API_KEY=[REDACTED] npm test", []string{ran("API_KEY=zq81hd7sk2mv93xa npm test", 1)}},
	} {
		testenv.Want(t, h.log("main", time.Now(), c.lines...).AfterCompaction(time.Time{}, Budget), c.want)
	}
}

func TestAHandOverFitsItsRoom(t *testing.T) {
	lines := []string{patched("refused.go", "failed"), ran("go test "+strings.Repeat("./가나다 ", 500), 1)}
	for i := range 200 {
		lines = append(lines, patched(fmt.Sprintf("pkg/file%d.go", i), "completed"), patched("pkg/again.go", "completed"),
			fmt.Sprintf(`"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"serve %s\"}","call_id":"c%d"}`,
				strings.Repeat("x ", i), i),
			fmt.Sprintf(`"type":"response_item","payload":{"type":"function_call_output","call_id":"c%d",`+
				`"output":"Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID %d\nOutput:\n"}`, i, i+100))
	}
	session := newHome(t).log("main", time.Now(), lines...)
	for room := 400; room <= Budget; room += 20 {
		text := session.AfterCompaction(time.Time{}, room)
		testenv.Want(t, text, "pkg/again.go, pkg/file199.go", "go test", "still running", "!refused.go")
		if len(text) > room {
			t.Errorf("%d bytes in a room of %d:\n%s", len(text), room, text)
		}
	}
}

func TestANewSessionHearsOfUnfinishedWork(t *testing.T) {
	for _, c := range []struct {
		want, branch string
		lines        []string
	}{
		{"was interrupted; it changed a.go.", "main", []string{started, patched("a.go", "completed"), interrupted}},
		{"ended in an error", "main", []string{started, refused}},
		{"has no end", "main", []string{started, completed, started}},
		{"last check failed: `make test`", "main", []string{started, ran("make test", 2), completed}},
		{"!unfinished", "main", []string{started, interrupted, started, ran("go test ./a", 1), ran("go test ./...", 0), completed}},
		{"!unfinished", "other", []string{started, interrupted}},
	} {
		h := newHome(t)
		h.log(c.branch, time.Now().Add(-time.Minute), c.lines...)
		testenv.Want(t, h.log("main", time.Now(), started).AtStart(), c.want, "!\n")
	}
}

func TestASessionCountsForTheBranchThatItEndedOn(t *testing.T) {
	h := newHome(t)
	h.Run("git", "checkout", "-qb", "feature")
	h.log("main", time.Now().Add(time.Minute), started, interrupted)
	testenv.Want(t, h.log("feature", time.Now()).AtStart(), "thread-1", "interrupted")
}
