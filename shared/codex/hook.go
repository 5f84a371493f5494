package codex

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxHookEvent is far beyond any command that a shell accepts.
const maxHookEvent = 4 << 20

// HookEvent is what Codex sends to a hook. Each kind of event fills only some fields.
type HookEvent struct {
	Name       string `json:"hook_event_name"`
	SessionID  string `json:"session_id"` // the root thread's, also in a subagent
	AgentID    string `json:"agent_id"`   // the subagent's thread, or empty
	TurnID     string `json:"turn_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`

	Source string `json:"source"` // SessionStart: startup, resume, fork or compact

	PermissionMode string `json:"permission_mode"`
	Continued      bool   `json:"stop_hook_active"` // Stop: a hook has sent the model back in this turn

	Tool      string    `json:"tool_name"`
	ToolUseID string    `json:"tool_use_id"` // the id of the call's item in the rollout
	Input     ToolInput `json:"tool_input"`
	IsRemote  bool      `json:"tool_target_is_remote"` // the tool runs on another machine; from Codex 0.177
}

// ToolInput is a tool call's arguments. A shell command and a patch are both in Command.
type ToolInput struct {
	Command string         `json:"command"`
	Rest    jsontext.Value `json:",embed"`
}

// HookReply is a hook's answer. The zero value leaves Codex alone.
type HookReply struct {
	Decision string     `json:"decision,omitzero"` // Stop: "block" sends the model back
	Reason   string     `json:"reason,omitzero"`   // what it is sent back with
	Output   HookOutput `json:"hookSpecificOutput,omitzero"`
	Warning  string     `json:"systemMessage,omitzero"` // shown to the person, not to the model
}

// HookOutput is the part of a reply that depends on the kind of event.
type HookOutput struct {
	Event            string       `json:"hookEventName"`               // filled in by [HookReply.Write]
	Permission       string       `json:"permissionDecision,omitzero"` // PreToolUse: "allow" or "deny"
	PermissionReason string       `json:"permissionDecisionReason,omitzero"`
	Rewrite          ShellRewrite `json:"updatedInput,omitzero"`
	Context          string       `json:"additionalContext,omitzero"` // added to the model's context
}

// ShellRewrite replaces the command of a shell call.
type ShellRewrite struct {
	Command string `json:"command"`
}

// ReadHookEvent reads the one event that Codex writes to a hook's stdin.
func ReadHookEvent(in io.Reader) (HookEvent, error) {
	var event HookEvent
	err := json.UnmarshalRead(io.LimitReader(in, maxHookEvent), &event)
	return event, err
}

// Write prints the reply to an event of the given name. It prints nothing for the zero reply.
func (r HookReply) Write(out io.Writer, event string) error {
	if r == (HookReply{}) {
		return nil
	}
	if r.Output != (HookOutput{}) {
		r.Output.Event = event
	}
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s\n", text)
	return err
}
