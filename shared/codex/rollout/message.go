package rollout

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// Message is text in the model's context. Codex sends its own additions, and
// those of hooks, as user and developer messages; what the person typed is an [Item].
type Message struct {
	Role  string // "user", "developer", "assistant", or "agent" for another agent's
	Parts []string
}

// Text joins the parts.
func (m Message) Text() string { return strings.Join(m.Parts, "\n") }

// Message decodes a KindMessage record.
func (r *Record) Message() (Message, bool) {
	payload, ok := r.payload(KindMessage)
	if !ok {
		return Message{}, false
	}
	return messageOf(payload), true
}

func messageOf(item gjson.Result) Message {
	return Message{cmp.Or(item.Get("role").Str, "agent"), partsOf(item.Get("content"))}
}

// Kept decodes a KindCompaction record: the messages that the model still has.
func (r *Record) Kept() ([]Message, bool) {
	payload, ok := r.payload(KindCompaction)
	var kept []Message
	for _, item := range payload.Get("replacement_history").ForEach {
		if item.Get("type").Str == "message" {
			kept = append(kept, messageOf(item))
		}
	}
	return kept, ok
}

// ToolGroup is the definition of a tool, or of a namespace of tools.
type ToolGroup struct {
	Name  string
	Bytes int
}

// Tools decodes a KindTools record.
func (r *Record) Tools() ([]ToolGroup, bool) {
	payload, ok := r.payload(KindTools)
	var groups []ToolGroup
	for _, tool := range payload.Get("tools").ForEach {
		groups = append(groups, ToolGroup{tool.Get("name").Str, len(tool.Raw)})
	}
	return groups, ok
}
