package codextest

import (
	"fmt"

	"omx/shared/jsondoc"
)

// Step is one response of the scripted model.
type Step struct {
	items  []item
	status int
	body   string
	hang   bool
}

type item struct {
	Type      string    `json:"type"`
	Role      string    `json:"role,omitempty"`
	Content   []content `json:"content,omitempty"`
	CallID    string    `json:"call_id,omitempty"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name,omitempty"`
	Arguments string    `json:"arguments,omitempty"`
	Input     string    `json:"input,omitempty"`
}

type content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// Say ends the turn with a message.
func Say(text string) Step {
	return Step{items: []item{{Type: "message", Role: "assistant", Content: []content{{"output_text", text}}}}}
}

// Function calls a function tool with arguments in JSON. namespace may be empty.
func Function(namespace, name, arguments string) Step {
	return Step{items: []item{{Type: "function_call", Namespace: namespace, Name: name, Arguments: arguments}}}
}

// Script runs JavaScript in code mode.
func Script(source string) Step {
	return Step{items: []item{{Type: "custom_tool_call", Name: "exec", Input: source}}}
}

// Together sends the calls of several steps in one response.
func Together(steps ...Step) Step {
	var all Step
	for _, step := range steps {
		all.items = append(all.items, step.items...)
	}
	return all
}

// Refuse answers with an HTTP error.
func Refuse(status int, body string) Step { return Step{status: status, body: body} }

// Hang never answers.
func Hang() Step { return Step{hang: true} }

// Mode is one of the two ways in which Codex offers tools. Its value is a model
// that gets them that way.
type Mode string

// The modes.
const (
	Direct   Mode = "gpt-5.5"
	CodeMode Mode = "gpt-6.1-sol"
)

// Shell runs a command and waits up to half a minute for it, which is Codex's limit.
func (m Mode) Shell(command string) Step {
	arguments := fmt.Sprintf(`{"cmd":%s,"login":false,"yield_time_ms":30000}`, encode(command))
	if m == Direct {
		return Function("", "exec_command", arguments)
	}
	return Script(fmt.Sprintf("// @exec: {\"yield_time_ms\": 60000}\n"+
		"const r = await tools.exec_command(%s); text(`Process exited with code ${r.exit_code}\\n${r.output}`)", arguments))
}

// Tool calls a tool of an MCP server with arguments in JSON.
func (m Mode) Tool(server, tool, arguments string) Step {
	if m == Direct {
		return Function("mcp__"+server, tool, arguments)
	}
	return Script(fmt.Sprintf("text((await tools.mcp__%s__%s(%s)).content[0].text)", server, tool, arguments))
}

func encode(value any) []byte {
	text, _ := jsondoc.Marshal(value) // only strings and items come here
	return text
}
