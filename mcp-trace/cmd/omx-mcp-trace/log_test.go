package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omx/shared/testenv"
)

// sessionLog writes a rollout as Codex 0.142 does, with a clock and running totals of its own.
type sessionLog struct {
	env           *testenv.Env
	id, path      string
	now           time.Time
	text          strings.Builder
	calls         int
	input, cached int
	output        int
	limits        string
}

func quote(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// newLog starts a session in dir. head holds further members of its first record, each after a comma.
func newLog(env *testenv.Env, number int, began time.Time, dir, head string) *sessionLog {
	l := &sessionLog{env: env, id: fmt.Sprintf("01a2d749-c1f6-72b2-aa4e-%012d", number), now: began.UTC(), limits: "null"}
	l.path = filepath.Join(env.CodexHome, "sessions", l.now.Format("2006/01/02/rollout-2006-01-02T15-04-05-")+l.id+".jsonl")
	l.add("session_meta", `{"id":%q,"timestamp":%q,"cwd":%s,"base_instructions":{"text":""}%s}`, l.id, l.now.Format(time.RFC3339), quote(dir), head)
	return l
}

func (l *sessionLog) add(kind, payload string, values ...any) *sessionLog {
	fmt.Fprintf(&l.text, `{"timestamp":%q,"type":%q,"payload":%s}`+"\n", l.now.Format("2006-01-02T15:04:05.000Z"), kind, fmt.Sprintf(payload, values...))
	return l
}

func (l *sessionLog) save() *sessionLog {
	l.env.Write(l.path, l.text.String())
	return l
}

func (l *sessionLog) wait(pause time.Duration) *sessionLog {
	l.now = l.now.Add(pause)
	return l
}

func (l *sessionLog) turn(model, prompt string) *sessionLog {
	l.add("event_msg", `{"type":"task_started"}`).add("turn_context", `{"model":%q}`, model)
	return l.add("event_msg", `{"type":"user_message","message":%s}`, quote(prompt))
}

func (l *sessionLog) message(role, text string) *sessionLog {
	return l.add("response_item", `{"type":"message","role":%q,"content":[{"text":%s}]}`, role, quote(text))
}

// count ends a response.
func (l *sessionLog) count(input, cached, output int) *sessionLog {
	const tokens = `{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d}`
	l.input, l.cached, l.output = l.input+input, l.cached+cached, l.output+output
	return l.add("event_msg", `{"type":"token_count","info":{"total_token_usage":`+tokens+`,"last_token_usage":`+tokens+`},"rate_limits":%s}`,
		l.input, l.cached, l.output, input, cached, output, l.limits)
}

// call is a fully cached request that takes ten seconds to answer with one call, and that call's result.
func (l *sessionLog) call(input int, name, arguments, result string) *sessionLog {
	l.calls++
	l.add("response_item", `{"type":"function_call","name":%q,"arguments":%s,"call_id":"c%d"}`, name, quote(arguments), l.calls)
	l.wait(10 * time.Second)
	// As in older logs, the result stands before the count of the request that asked for it.
	return l.add("response_item", `{"type":"function_call_output","call_id":"c%d","output":%s}`, l.calls, quote(result)).count(input, input, 0)
}

const stillRuns = -1

func resultOf(exitCode int, output string) string {
	if exitCode == stillRuns {
		return "Wall time: 1\nProcess running with session ID 7\nOutput:\n" + output
	}
	return fmt.Sprintf("Wall time: 1\nProcess exited with code %d\nOutput:\n%s", exitCode, output)
}

func (l *sessionLog) run(input int, command string, exitCode int, output string) *sessionLog {
	return l.call(input, "exec_command", `{"cmd":`+quote(command)+`}`, resultOf(exitCode, output))
}

// poll waits for a command in so many requests, the last of which sees it end.
func (l *sessionLog) poll(input, times int) *sessionLog {
	for range times - 1 {
		l.call(input, "write_stdin", `{"session_id":7}`, resultOf(stillRuns, ""))
	}
	return l.call(input, "write_stdin", `{"session_id":7}`, resultOf(0, ""))
}

func (l *sessionLog) answer(input int) *sessionLog {
	return l.message("assistant", "").count(input, input, 0)
}

var noon = time.Date(2026, 11, 4, 12, 0, 0, 0, time.UTC) // a Wednesday

func newEnv(t *testing.T) *testenv.Env {
	t.Parallel()
	env := testenv.New(t, binDir)
	env.Vars = append(env.Vars, "TZ=UTC", "XDG_STATE_HOME="+filepath.Join(env.Home, "state"))
	return env
}

func trace(env *testenv.Env, words string) string {
	return env.Run("omx-mcp-trace", strings.Fields(words)...)
}

// plain returns what a terminal would show, which is also what Codex gets.
func plain(env *testenv.Env, words string) string {
	asCodex := *env
	asCodex.Vars = append(asCodex.Vars[:len(env.Vars):len(env.Vars)], "CODEX_THREAD_ID=x")
	return trace(&asCodex, words)
}

// record writes one of the files that our other programs keep in the user's state folder.
func record(env *testenv.Env, name, lines string) {
	env.Write(filepath.Join(env.Home, "state/omx", name), lines)
}
