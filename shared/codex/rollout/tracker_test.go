package rollout

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func line(kind, payload string) string {
	return `{"timestamp":"2027-01-02T10:00:00.000Z","type":"` + kind + `","payload":` + payload + "}\n"
}

func quoted(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

var (
	newHead   = line("session_meta", `{"id":"a","cwd":"/p","history_mode":"paginated"}`)
	oldHead   = line("session_meta", `{"id":"a","cwd":"/p"}`)
	turnStart = line("event_msg", `{"type":"task_started","turn_id":"t"}`)
	spoke     = line("response_item", `{"type":"message","role":"assistant","content":[{"text":"done"}]}`)
)

func direct(id, name, arguments string) string {
	return line("response_item", `{"type":"function_call","name":"`+name+`","arguments":`+quoted(arguments)+`,"call_id":"`+id+`"}`)
}

func custom(id, name, input string) string {
	return line("response_item", `{"type":"custom_tool_call","call_id":"`+id+`","name":"`+name+`","input":`+quoted(input)+`}`)
}

func result(id string, parts ...string) string {
	var content []map[string]string
	for _, part := range parts {
		content = append(content, map[string]string{"type": "input_text", "text": part})
	}
	return line("response_item", `{"type":"function_call_output","call_id":"`+id+`","output":`+quoted(content)+`}`)
}

func exited(id, process, command string, code int) string {
	return line("event_msg", fmt.Sprintf(`{"type":"item_completed","item":{"type":"CommandExecution","id":%q,"process_id":%q,`+
		`"command":["/bin/bash","-lc",%q],"aggregated_output":"all","exit_code":%d}}`, id, process, command, code))
}

const (
	completed  = "Script completed\nWall time 0.1 seconds\nOutput:\n"
	runningAs7 = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\nearly "
	exitedWith = "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\nlate"
)

func logOf(t testing.TB, lines ...string) string {
	path := filepath.Join(t.TempDir(), "rollout.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func describe(actions []*Action) string {
	var all []string
	for _, a := range actions {
		text := strings.TrimSpace(a.Tool + " " + a.Command)
		if a.Exited {
			text += fmt.Sprint(" exit ", a.ExitCode)
		}
		if a.Failed {
			text += " failed"
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

func TestTracker(t *testing.T) {
	start := direct("1", "exec_command", `{"cmd":"make"}`) + result("1", runningAs7)
	poll := func(id string) string { return direct(id, "write_stdin", `{"session_id":7,"chars":""}`) }
	script := custom("1", "exec", `const r = await tools.exec_command({cmd: 'make', yield_time_ms: 1000}); text(r.output)`)
	cell := "Script running with cell ID 4\nWall time 10 seconds\nOutput:\n"
	for name, test := range map[string]struct {
		log                    string
		ended, running, polled string
		polls                  int
	}{
		"a command runs on": {log: newHead + start, running: "shell make"},
		"two polls in a row": {
			log:     newHead + start + poll("2") + result("2", runningAs7) + poll("3") + result("3", runningAs7),
			running: "shell make", polled: "shell make", polls: 2,
		},
		"a poll beside other work": {
			log:     newHead + start + direct("3", "view_image", "{}") + poll("2") + result("2", runningAs7),
			running: "shell make", polled: "shell make",
		},
		"typing is no poll": {
			log:     newHead + start + direct("2", "write_stdin", `{"session_id":7,"chars":"y\n"}`),
			running: "shell make", polled: "shell make",
		},
		"the item and the last poll give one action": {
			log:   newHead + start + exited("1", "7", "make", 1) + poll("2") + result("2", exitedWith),
			ended: "shell make exit 1 failed", polled: "shell make exit 1 failed", polls: 1,
		},
		"an old log has only the poll": {
			log:   oldHead + start + poll("2") + result("2", exitedWith) + exited("1", "7", "make", 1),
			ended: "shell make exit 1 failed", polled: "shell make exit 1 failed", polls: 1,
		},
		"a script that hides the process": {
			log:     newHead + script + result("1", completed, "early") + custom("2", "exec", `text(await tools.write_stdin({session_id: 7}))`),
			running: "shell make", polled: "shell make", polls: 1,
		},
		"a script that runs on": {
			log:     newHead + script + result("1", cell) + direct("2", "wait", `{"cell_id":"4"}`) + result("2", cell),
			running: "shell make", polled: "shell make", polls: 1,
		},
		"a rewritten command in a script": {
			log:   newHead + script + exited("exec-1", "9", "wrap -- make", 0) + result("1", completed, "all"),
			ended: "shell wrap -- make exit 0",
		},
		"an old script that prints the result": {
			log: oldHead + script + result("1", completed, `{"exit_code":2,"output":"no"}`), ended: "shell make exit 2 failed",
		},
		"an old script that prints a status line": {
			log: oldHead + script + result("1", completed, "no", "EXIT=2"), ended: "shell make exit 2 failed",
		},
		"an old script that hides the exit code": {log: oldHead + script + result("1", completed, "ok"), ended: "shell make"},
		"a rejected patch": {
			log: newHead + custom("1", "apply_patch", "x") + result("1", "apply_patch verification failed: no such file"), ended: "apply_patch failed",
		},
		"a rejected patch in a script": {
			log: newHead + custom("1", "exec", "await tools.apply_patch(p); await tools.apply_patch(q)") +
				result("1", "Script failed\nOutput:\n", "Script error:\napply_patch verification failed"),
			ended: "apply_patch failed",
		},
		"a script that fails before its patch": {
			log: newHead + custom("1", "exec", "f(); await tools.apply_patch(p)") + result("1", "Script failed\nOutput:\n", "f is not defined"),
		},
		"a refused command": {
			log:   newHead + direct("1", "exec_command", `{"cmd":"rm x"}`) + result("1", "exec_command failed: rejected"),
			ended: "shell rm x failed",
		},
	} {
		tracker, ended, err := Recent(logOf(t, test.log), LookBack, nil)
		if err != nil {
			t.Fatal(err)
		}
		got := []any{describe(ended), describe(tracker.Running()), describe(tracker.Polled), tracker.Polls}
		if want := []any{test.ended, test.running, test.polled, test.polls}; !slices.Equal(got, want) {
			t.Errorf("%s: ended, running, polled and polls are\n%#v, want\n%#v", name, got, want)
		}
	}
}

func TestStepsOfScript(t *testing.T) {
	run := func(command string) Step { return Step{Kind: StepRun, Tool: ToolShell, Command: command} }
	for source, want := range map[string][]Step{
		`tools.exec_command({"cmd":"a \"b\"\n\u00e9", env: {x: [1, 2]}})`:  {run("a \"b\"\né")},
		"tools . exec_command ( { cmd : `a 'b'`, } )":                      {run("a 'b'")},
		`tools.exec_command({cmd: 'it\'s'}); tools.exec_command({cmd})`:    {run("it's"), run("")},
		"tools.exec_command({cmd: `a ${b}`}); tools.exec_command({cmd:a+1": {run(""), run("")},
		"// tools.a()\n/* tools.b() */ text('tools.c()')":                  nil,
		`tools.write_stdin({session_id: 7, chars: ""})`:                    {{Kind: StepPoll, Tool: "write_stdin", Process: "7"}},
		`tools.write_stdin({session_id: r.session_id})`:                    {{Kind: StepPoll, Tool: "write_stdin"}},
		`tools.write_stdin({session_id: 7, chars: answer})`:                {{Kind: StepInput, Tool: "write_stdin", Process: "7"}},
		`tools.write_stdin({session_id: 7, ...more})`:                      {{Kind: StepInput, Tool: "write_stdin", Process: "7"}},
	} {
		if got := stepsOfScript(source); !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", source, got, want)
		}
	}
}

func TestLastCalls(t *testing.T) {
	first := turnStart + direct("1", "exec_command", `{"cmd":"make"}`) + result("1", runningAs7)
	polls := spoke + direct("2", "write_stdin", `{"session_id":7}`) + direct("3", "wait", `{"cell_id":"1"}`) + result("2", "") + result("3", "")
	for log, want := range map[string]string{
		first: "1 false", first + polls: "23 true", first + polls + spoke: " false", first + polls + turnStart: " false",
	} {
		calls, err := LastCalls(logOf(t, log))
		var ids string
		for _, call := range calls {
			ids += call.ID
		}
		if got := fmt.Sprint(ids, " ", OnlyPolls(calls)); got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func FuzzRecords(f *testing.F) {
	f.Add(newHead + custom("1", "exec", `tools.exec_command({cmd:"a"})`) + result("1", completed, "SESSION_ID=7") + exited("x", "7", "a", 1))
	f.Add(`{"id":"a"}` + "\n" + `{"type":"function_call","name":"shell","arguments":"{\"command\":[\"ls\"]}","call_id":"c"}`)
	f.Fuzz(func(t *testing.T, text string) {
		var tracker Tracker
		var meter Meter
		seen := make(map[*Action]bool)
		for record, err := range Forward(logOf(t, text), 0) {
			if err != nil {
				t.Fatal(err)
			}
			meter.Add(record)
			for _, action := range tracker.Add(record).Ended {
				if seen[action] {
					t.Errorf("%+v ended twice", action)
				}
				seen[action] = true
			}
		}
	})
}
