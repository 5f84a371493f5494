package rollout

import (
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"omx/mcp-trace/internal/activity"
	"omx/shared/proc"
)

// shownBytes is how much of a tool's output Codex lets through to the model.
const shownBytes = 40_000

// readItem reads the item of an item_completed event, which is where newer logs
// have messages and tool calls. In code mode it is the only place that has them.
func (t *thread) readItem(item gjson.Result) {
	call := activity.Entry{Type: activity.Tool}
	switch item.Get("type").Str {
	case "UserMessage":
		t.prompt(textOf(item.Get("content")))
		return
	case "AgentMessage":
		t.answer(textOf(item.Get("content")))
		return
	case "CommandExecution":
		t.readCommand(item)
		return
	case "McpToolCall":
		call.Tool = "mcp__" + item.Get("server").Str + "__" + item.Get("tool").Str
		call.OutputTokens = estimateTokens(item.Get("result.content").Raw)
		call.Failed = item.Get("result.isError").Bool()
	case "FileChange":
		call.Tool = "apply_patch"
		call.Detail = activity.Keep(textOf(item.Get("changes.@keys")))
	case "WebSearch":
		call.Tool, call.Detail = "web_search", activity.Keep(item.Get("query").Str)
	case "ImageView":
		call.Tool, call.Detail = "view_image", activity.Keep(item.Get("path").Str)
	case "DynamicToolCall", "CollabAgentToolCall":
		call.Tool = activity.Keep(item.Get("tool").Str)
	case "SubAgentActivity":
		call.Tool, call.Detail = "subagent", activity.Keep(item.Get("kind").Str+" "+item.Get("agent_path").Str)
	default:
		return
	}
	call.Failed = call.Failed || isFailure(item.Get("status").Str)
	t.touchTurn()
	t.emit(call)
}

// readCommand makes one pass, because the long output stands among the fields.
func (t *thread) readCommand(item gjson.Result) {
	call := activity.Entry{Type: activity.Tool, Tool: activity.Shell}
	var output string
	item.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "command":
			command := commandOf(value)
			call.Detail = activity.Keep(command)
			t.say("command", command)
		case "aggregated_output":
			output = value.Str
		case "exit_code":
			call.ExitCode = int(value.Int())
		case "status":
			call.Failed = isFailure(value.Str)
		}
		return true
	})
	t.finishCall(call, output)
}

func (t *thread) finishCall(call activity.Entry, output string) {
	call.OutputTokens = estimateTokens(output)
	if call.Failed = call.Failed || call.ExitCode != 0; call.Failed {
		call.Output = activity.Keep(output)
	}
	t.touchTurn()
	t.emit(call)
}

func isFailure(status string) bool { return status == "failed" || status == "declined" }

// estimateTokens counts as Codex does when it cuts output: four bytes to a token.
func estimateTokens(output string) int64 { return int64(min(len(output), shownBytes)+3) / 4 }

// textOf returns a string, or joins a list of strings or of parts that have a text.
func textOf(content gjson.Result) string {
	if content.IsObject() {
		return content.Get("content").Str
	}
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	content.ForEach(func(_, part gjson.Result) bool {
		if part.IsObject() {
			part = part.Get("text")
		}
		if part.Str != "" {
			texts = append(texts, part.Str)
		}
		return true
	})
	return strings.Join(texts, "\n")
}

// commandOf returns a command as it was typed, without the shell that Codex put around it.
func commandOf(command gjson.Result) string {
	if !command.IsArray() {
		return command.Str
	}
	argv := command.Array()
	if last := len(argv) - 1; last >= 2 {
		flag := argv[last-1].Str
		if flag == "-Command" || (flag == "-lc" || flag == "-c") && strings.HasSuffix(path.Base(argv[0].Str), "sh") {
			return argv[last].Str
		}
	}
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = proc.Quote(word.Str)
	}
	return strings.Join(words, " ")
}
