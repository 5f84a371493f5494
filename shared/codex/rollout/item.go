package rollout

import (
	"cmp"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"omx/shared/codex"
	"omx/shared/proc"
)

// The names of the tools that Codex has called different things at different times.
const (
	ToolShell     = "shell"
	ToolPatch     = "apply_patch"
	ToolWebSearch = "web_search"
)

// ItemKind says what an item is.
type ItemKind uint8

// The kinds of item.
const (
	ItemPrompt ItemKind = iota + 1 // what the person typed
	ItemAnswer                     // what the agent said
	ItemError                      // what Codex reported, such as a refused request
	ItemAction                     // a command, patch or other tool call that has ended
)

// Item is something that Codex showed the person. A command's item is written as
// soon as the command exits, polled or not. Many older logs have no items for
// commands, and no log has one for a rejected patch; a [Tracker] makes up for both.
type Item struct {
	Kind   ItemKind
	Text   string // of a prompt, an answer or an error
	Action Action
}

// Item decodes a KindItem record. It reports false for the kinds that nothing here needs.
func (r *Record) Item() (Item, bool) {
	if r.bare {
		return r.bareItem()
	}
	fields, ok := r.payload(KindItem)
	if !ok {
		return Item{}, false
	}
	name := string(r.name)
	if name == "item_completed" {
		fields = fields.Get("item")
		name = fields.Get("type").Str
	}
	switch name {
	case "UserMessage":
		return Item{Kind: ItemPrompt, Text: textOf(fields.Get("content"))}, true
	case "user_message":
		return Item{Kind: ItemPrompt, Text: fields.Get("message").Str}, true
	case "AgentMessage":
		return Item{Kind: ItemAnswer, Text: textOf(fields.Get("content"))}, true
	case "agent_message":
		return Item{Kind: ItemAnswer, Text: fields.Get("message").Str}, true
	case "error":
		return Item{Kind: ItemError, Text: fields.Get("message").Str}, true
	}
	action := actionOf(name, fields)
	action.Ended = r.Time()
	return Item{Kind: ItemAction, Action: action}, action.Tool != ""
}

// bareItem finds prompts and answers in the oldest logs, which have only the model's traffic.
func (r *Record) bareItem() (Item, bool) {
	message, _ := r.Message()
	text := message.Text()
	if message.Role == "assistant" {
		return Item{Kind: ItemAnswer, Text: text}, true
	}
	added := strings.HasPrefix(text, "<environment_context>") || strings.HasPrefix(text, "<user_instructions>")
	return Item{Kind: ItemPrompt, Text: text}, message.Role == "user" && !added
}

func actionOf(name string, fields gjson.Result) (action Action) {
	switch name {
	case "CommandExecution", "exec_command_end":
		action.Tool = ToolShell
	case "FileChange", "patch_apply_end":
		action.Tool = ToolPatch
	case "McpToolCall":
		action.Tool = mcpName(fields)
		action.Failed, action.Output = fields.Get("result.isError").Bool(), textOf(fields.Get("result.content"))
	case "mcp_tool_call_end":
		result := fields.Get("result")
		action.Tool = mcpName(fields.Get("invocation"))
		action.Failed = result.Get("Err").Exists() || result.Get("Ok.isError").Bool()
		action.Output = cmp.Or(result.Get("Err").Str, textOf(result.Get("Ok.content")))
	case "WebSearch":
		action.Tool, action.Detail = ToolWebSearch, fields.Get("query").Str
	case "ImageView":
		action.Tool, action.Detail = "view_image", fields.Get("path").Str
	case "DynamicToolCall", "CollabAgentToolCall":
		action.Tool = fields.Get("tool").Str
	case "SubAgentActivity":
		action.Tool, action.Detail = "subagent", fields.Get("kind").Str+" "+fields.Get("agent_path").Str
	default:
		return action
	}
	action.readFields(fields)
	return action
}

// readFields makes one pass, because a long output stands among the fields.
func (a *Action) readFields(fields gjson.Result) {
	for key, value := range fields.ForEach {
		switch key.Str {
		case "id", "call_id":
			a.ID = value.Str
		case "process_id":
			a.Process = value.String()
		case "command":
			a.Command = commandOf(value)
		case "cwd":
			a.Dir = codex.PathOf(value.Str)
		case "aggregated_output", "stderr":
			a.Output = cmp.Or(value.Str, a.Output)
		case "exit_code":
			a.Exited, a.ExitCode = value.Type == gjson.Number, int(value.Int())
			a.Failed = a.Failed || a.ExitCode != 0
		case "status":
			a.Failed = a.Failed || value.Str == "failed" || value.Str == "declined"
		case "success":
			a.Failed = a.Failed || value.Type == gjson.False
		case "changes":
			a.Files = changedFiles(value)
		}
	}
}

func changedFiles(changes gjson.Result) (files []string) {
	for name, change := range changes.ForEach {
		files = append(files, codex.PathOf(name.Str))
		if moved := change.Get("move_path").Str; moved != "" {
			files = append(files, codex.PathOf(moved))
		}
	}
	return files
}

// mcpName names a tool as the model calls it.
func mcpName(call gjson.Result) string {
	return strings.ReplaceAll("mcp__"+call.Get("server").Str+"__"+call.Get("tool").Str, "-", "_")
}

// commandOf returns a command as it was typed, without the shell that Codex put around it.
func commandOf(command gjson.Result) string {
	if !command.IsArray() {
		return command.Str
	}
	argv := command.Array()
	if last := len(argv) - 1; last >= 2 {
		flag := argv[last-1].Str
		posixShell := strings.HasSuffix(path.Base(argv[0].Str), "sh") && (flag == "-lc" || flag == "-c")
		if posixShell || flag == "-Command" {
			return argv[last].Str
		}
	}
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = proc.Quote(word.Str)
	}
	return strings.Join(words, " ")
}
