package rollout

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"omx/mcp-trace/internal/activity"
)

// readResponse reads raw model traffic, which is where older logs have their
// tool calls, and the oldest their messages too.
func (t *thread) readResponse(kind string, item gjson.Result, bare bool) {
	if t.paginated {
		if role := item.Get("role").Str; role == "assistant" || kind == "reasoning" || strings.HasSuffix(kind, "_call") {
			t.meter.mayRepeatParent = false
		}
		return
	}
	switch kind {
	case "function_call", "custom_tool_call", "local_shell_call":
		t.startCall(kind, item)
	case "function_call_output", "custom_tool_call_output":
		t.endCall(item)
	case "web_search_call":
		t.emit(activity.Entry{Type: activity.Tool, Tool: "web_search", Detail: activity.Keep(item.Get("action.query").Str)})
	case "message":
		if bare {
			t.readBareMessage(item)
		}
	}
}

func (t *thread) readBareMessage(message gjson.Result) {
	text := textOf(message.Get("content"))
	switch role := message.Get("role").Str; {
	case role == "assistant":
		t.answer(text)
	case role == "user" && !strings.HasPrefix(text, "<environment_context>") && !strings.HasPrefix(text, "<user_instructions>"):
		t.prompt(text)
	}
}

func (t *thread) startCall(kind string, item gjson.Result) {
	name := item.Get("name").Str
	if namespace := item.Get("namespace").Str; strings.HasPrefix(namespace, "mcp__") {
		name = strings.TrimSuffix(namespace, "__") + "__" + name
	}
	call := activity.Entry{Key: t.now, Type: activity.Tool, Tool: activity.Keep(name)}
	var command gjson.Result
	switch {
	case kind == "local_shell_call":
		command = item.Get("action.command")
	case name == "exec_command":
		command = gjson.Get(item.Get("arguments").Str, "cmd")
	case name == "shell" || name == "shell_command" || name == "container.exec":
		command = gjson.Get(item.Get("arguments").Str, "command")
	}
	if command.Exists() {
		text := commandOf(command)
		call.Tool, call.Detail = activity.Shell, activity.Keep(text)
		t.say("command", text)
	}
	if t.calls == nil {
		t.calls = make(map[string]activity.Entry)
	}
	t.calls[strings.Clone(item.Get("call_id").Str)] = call
}

func (t *thread) failCall(id string) {
	if call, ok := t.calls[id]; ok {
		call.Failed = true
		t.calls[strings.Clone(id)] = call
	}
}

func (t *thread) endCall(item gjson.Result) {
	id := item.Get("call_id").Str
	call, ok := t.calls[id]
	if !ok {
		return
	}
	delete(t.calls, id)
	output := textOf(item.Get("output"))
	if call.Tool == activity.Shell || call.Tool == "apply_patch" || call.Tool == "write_stdin" {
		output, call.ExitCode = splitResult(output)
	}
	call.Key = t.now
	t.finishCall(call, output)
}

// splitResult takes the exit code off a command's result, which is either JSON or
// has header lines.
func splitResult(result string) (output string, exitCode int) {
	if strings.HasPrefix(result, "{") {
		return cmp.Or(gjson.Get(result, "output").Str, result), int(gjson.Get(result, "metadata.exit_code").Int())
	}
	header, output, ok := strings.Cut(result, "Output:\n")
	if !ok {
		return result, 0
	}
	for line := range strings.Lines(header) {
		for _, label := range []string{"Exit code: ", "Process exited with code "} {
			if code, ok := strings.CutPrefix(line, label); ok {
				exitCode, _ = strconv.Atoi(strings.TrimSpace(code))
			}
		}
	}
	return output, exitCode
}
