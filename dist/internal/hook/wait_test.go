package hook

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/shared/codex"
	"omx/shared/hold"
	"omx/shared/testenv"
)

// A session writes a rollout, one record a second from an hour ago.
type session struct {
	env     *testenv.Env
	records int
}

func newSession(t *testing.T, historyMode string) *session {
	s := &session{env: testenv.New(t)}
	t.Setenv("XDG_STATE_HOME", s.env.Home)
	t.Setenv("CODEX_HOME", s.env.CodexHome)
	s.env.Write("rollout", "")
	return s.add("session_meta", `{"id":"s","cwd":"/p","history_mode":%q}`, historyMode)
}

func (s *session) add(kind, payload string, args ...any) *session {
	s.records++
	at := time.Now().Add(time.Duration(s.records)*time.Second - time.Hour).UTC().Format(time.RFC3339)
	appendTo(s.env.Path("rollout"), fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":%s}`, at, kind, fmt.Sprintf(payload, args...)))
	return s
}

func appendTo(path, line string) {
	file, _ := os.OpenFile(path, os.O_APPEND|os.O_WRONLY|os.O_CREATE, 0o600)
	defer file.Close()
	fmt.Fprintln(file, line)
}

func (s *session) call(tool, arguments string) *session {
	return s.add("response_item", `{"type":"function_call","name":%q,"arguments":%q,"call_id":"c%d"}`, tool, arguments, s.records+1)
}

// answer answers the call that was so many records ago.
func (s *session) answer(ago int, status string) *session {
	return s.add("response_item", `{"type":"function_call_output","call_id":"c%d","output":%q}`, s.records+1-ago, "Wall time: 1\n"+status+"\nOutput:\n")
}

func running(process int) string { return fmt.Sprint("Process running with session ID ", process) }

func (s *session) start(process int, command string) *session {
	return s.call("exec_command", fmt.Sprintf(`{"cmd":%q}`, command)).answer(1, running(process))
}

func (s *session) beginPoll(process int) *session {
	return s.call("write_stdin", fmt.Sprintf(`{"session_id":%d}`, process))
}

func (s *session) poll(process int) *session { return s.beginPoll(process).answer(1, running(process)) }

func (s *session) item(fields string, args ...any) *session {
	return s.add("event_msg", `{"type":"item_completed","item":{`+fields+`}}`, args...)
}

func (s *session) exit(process int) *session {
	return s.item(`"type":"CommandExecution","id":"x","process_id":"%d","exit_code":0`, process)
}

// holds runs the hook until ctx ends at the latest, and reports whether it recorded a hold.
func (s *session) holds(ctx context.Context, t *testing.T) bool {
	_, err := wait(ctx, event{HookEvent: codex.HookEvent{SessionID: "s", Dir: s.env.Project, Transcript: s.env.Path("rollout")}})
	records, readErr := hold.Read()
	if err != nil || readErr != nil {
		t.Error(err, readErr)
	}
	return len(records) == 1 && records[0].Thread == "s"
}

func TestARequestIsHeldOnlyWhileTheModelMerelyWaits(t *testing.T) {
	const exited = "Process exited with code 0"
	for name, c := range map[string]struct {
		held    bool
		history func(s *session)
	}{
		"polled":       {true, func(s *session) { s.start(1, "go test").poll(1) }},
		"only started": {false, func(s *session) { s.start(1, "go test") }},
		"started long before": {true, func(s *session) {
			s.start(1, "go test").call("exec_command", `{"cmd":"cat a"}`).answer(1, exited+"\nOutput:\n"+strings.Repeat("a", 300_000)).poll(1)
		}},
		"start not in the log":  {false, func(s *session) { s.poll(1).poll(1).poll(1) }},
		"ended during the poll": {false, func(s *session) { s.start(1, "go test").beginPoll(1).exit(1).answer(2, exited) }},
		"ended after the poll":  {false, func(s *session) { s.start(1, "go test").poll(1).exit(1) }},
		"one of two ended": {false, func(s *session) {
			s.start(1, "go test").start(2, "go vet").beginPoll(1).beginPoll(2).exit(2).answer(3, running(1)).answer(3, exited)
		}},
		"polled and read": {false, func(s *session) {
			s.start(1, "go test").beginPoll(1).call("exec_command", `{"cmd":"ls"}`).answer(2, running(1)).answer(2, exited)
		}},
		"typed into": {false, func(s *session) {
			s.start(1, "go test").call("write_stdin", `{"session_id":1,"chars":"c\n"}`).answer(1, running(1))
		}},
		"typed into before": {false, func(s *session) {
			s.start(1, "go test").call("write_stdin", `{"session_id":1,"chars":"c\n"}`).answer(1, running(1)).poll(1)
		}},
		"the person spoke": {false, func(s *session) { s.start(1, "go test").poll(1).item(`"type":"UserMessage"`) }},
		"an agent spoke": {false, func(s *session) {
			s.start(1, "go test").poll(1).add("response_item", `{"type":"agent_message","content":[]}`)
		}},
		"a new turn":             {false, func(s *session) { s.start(1, "go test").poll(1).add("event_msg", `{"type":"task_started"}`) }},
		"a server":               {false, func(s *session) { s.start(1, "npm run dev").poll(1).poll(1).poll(1) }},
		"a test beside a server": {true, func(s *session) { s.start(1, "npm run dev").start(2, "npm test").poll(2) }},
		"a watcher behind a script": {false, func(s *session) {
			s.env.Write("package.json", `{"scripts":{"test":"jest --watch"}}`)
			s.start(1, "npm test").poll(1)
		}},
		"unknown, two polls":   {false, func(s *session) { s.start(1, "./job").poll(1).poll(1) }},
		"unknown, three polls": {true, func(s *session) { s.start(1, "./job").poll(1).poll(1).poll(1) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, "paginated")
			c.history(s)
			ended, cancel := context.WithCancel(t.Context())
			cancel()
			if got := s.holds(ended, t); got != c.held {
				t.Errorf("held is %v", got)
			}
		})
	}
}

func TestNothingIsHeldWhereTheRolloutWouldNotShowTheEnd(t *testing.T) {
	if newSession(t, "legacy").start(1, "go test").poll(1).holds(t.Context(), t) {
		t.Error("it was held")
	}
}

func TestWhatEndsAHold(t *testing.T) {
	for name, happen := range map[string]func(s *session){
		"the command ends": func(s *session) { s.exit(1) },
		"a subagent ends":  func(s *session) { s.item(`"type":"SubAgentActivity","id":"a","kind":"completed"`) },
		"the person sends a message": func(s *session) {
			appendTo(filepath.Join(s.env.CodexHome, "history.jsonl"), `{"session_id":"s","ts":1,"text":"stop"}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, "paginated").start(1, "go test").start(2, "go vet").poll(1)
			appendTo(filepath.Join(s.env.CodexHome, "history.jsonl"), `{"session_id":"s","ts":1,"text":"go"}`)
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			done := make(chan bool)
			go func() { done <- s.holds(ctx, t) }()

			s.exit(2)
			appendTo(filepath.Join(s.env.CodexHome, "history.jsonl"), `{"session_id":"other","ts":1,"text":"hello"}`)
			select {
			case <-done:
				t.Fatal("the hold ended for another command or another session")
			case <-time.After(300 * time.Millisecond):
			}
			// On a slow machine the hook may not have begun to listen, so it happens until the hook ends.
			for ctx.Err() == nil {
				happen(s)
				select {
				case <-done:
					return
				case <-time.After(300 * time.Millisecond):
				}
			}
			<-done
			t.Error("the hold did not end")
		})
	}
}
