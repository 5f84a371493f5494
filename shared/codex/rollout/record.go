package rollout

import (
	"bytes"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"omx/shared/jsonl"
)

// Kind says what a record is, and so which of its methods decodes it.
type Kind uint8

// The kinds of record.
const (
	KindOther      Kind = iota
	KindDamaged         // not a JSON object, or longer than jsonl.MaxLine
	KindHead            // Record.Head
	KindSettings        // Record.Settings
	KindTurnStart       // Record.Turn
	KindTurnEnd         // Record.Turn
	KindMessage         // Record.Message: text that is sent to the model, or that it wrote
	KindReasoning       // the model's, and encrypted
	KindTools           // Record.Tools: definitions that are sent to the model
	KindCall            // Record.Call
	KindOutput          // Record.Output
	KindItem            // Record.Item
	KindUsage           // Record.Usage
	KindCompaction      // Record.Kept: the model has lost all else that came before
	KindRollback        // the model has lost its latest turns
)

// Record is one line of a log. It is valid until the next record is read, but
// whatever its methods return stays valid. Each decoding method reports false
// for a record of another kind, and for a damaged one.
type Record struct {
	Kind        Kind
	Offset, End int64  // where the line starts in its file, and where the next one does
	Line        []byte // as Codex wrote it

	open      bool   // no line break ends it
	bare      bool   // from before Codex wrapped its records
	name      []byte // the payload's type, or else the line's
	timestamp []byte
	ordinal   int64  // -1 in logs that have none
	rest      []byte // the payload, which more of the line may follow

	checked, valid bool
	decoded        gjson.Result
}

// Time returns when the record was written. The oldest logs do not say.
func (r *Record) Time() time.Time {
	var at time.Time
	_ = at.UnmarshalText(r.timestamp) // which leaves it zero
	return at
}

// Valid reports whether the whole line is a JSON object. Kind alone does not
// show that, because it is read from the start of the line.
func (r *Record) Valid() bool {
	switch {
	case r.checked:
	case r.Kind == KindUsage:
		// A count has no free text, so its braces show whether it was cut short, and far faster.
		r.valid = bytes.Count(r.Line, []byte("{")) == bytes.Count(r.Line, []byte("}"))
	case r.Kind != KindDamaged:
		r.valid = gjson.ValidBytes(r.Line)
	}
	r.checked = true
	return r.valid
}

// payload returns a copy of the payload, if the record is whole and of that kind.
func (r *Record) payload(kind Kind) (gjson.Result, bool) {
	if r.Kind != kind || !r.Valid() {
		return gjson.Result{}, false
	}
	if !r.decoded.Exists() {
		r.decoded = gjson.Parse(string(r.rest))
	}
	return r.decoded, true
}

func (r *Record) is(name string) bool { return string(r.name) == name }

// set makes r the record of a line.
func (r *Record) set(line jsonl.Line) {
	*r = Record{Offset: line.Offset, End: line.End, Line: line.Text, open: line.Open, ordinal: -1}
	if !bytes.HasPrefix(r.Line, []byte("{")) || !bytes.HasSuffix(r.Line, []byte("}")) {
		r.Kind = KindDamaged
		return
	}
	if !r.readUsualStart() {
		r.readAnyLayout()
	}
	outer := r.name
	if r.is("event_msg") || r.is("response_item") {
		name, _, ok := cutString(r.rest, `{"type":"`)
		if !ok {
			name = []byte(gjson.GetBytes(r.rest, "type").Str)
		}
		r.name = name
	}
	r.Kind = kindOf(outer, r.name)
}

// readUsualStart reads a line that starts just as Codex writes it. It stops at
// the payload, since finding that one's end would mean reading all of it.
func (r *Record) readUsualStart() (ok bool) {
	line := r.Line
	r.timestamp, line, ok = cutString(line, `{"timestamp":"`)
	if !ok {
		return false
	}
	if digits, numbered := bytes.CutPrefix(line, []byte(`,"ordinal":`)); numbered {
		r.ordinal = 0
		for line = digits; len(line) > 0 && '0' <= line[0] && line[0] <= '9'; line = line[1:] {
			r.ordinal = 10*r.ordinal + int64(line[0]-'0')
		}
	}
	r.name, line, _ = cutString(line, `,"type":"`)
	r.rest, ok = bytes.CutPrefix(line, []byte(`,"payload":`))
	return ok
}

func (r *Record) readAnyLayout() {
	hasID := false
	r.rest = nil
	for key, value := range gjson.ParseBytes(r.Line).ForEach {
		switch key.Str {
		case "timestamp":
			r.timestamp = []byte(value.Str)
		case "ordinal":
			r.ordinal = value.Int()
		case "type":
			r.name = []byte(value.Str)
		case "payload":
			r.rest = []byte(value.Raw)
		case "id":
			hasID = true
		}
	}
	switch {
	case r.rest != nil, r.is("compacted"):
	case len(r.name) > 0:
		r.name, r.rest, r.bare = []byte("response_item"), r.Line, true
	case hasID:
		r.name, r.rest, r.bare = []byte("session_meta"), r.Line, true
	}
}

// cutString takes start off text, and then the rest of a JSON string without escapes.
func cutString(text []byte, start string) (value, rest []byte, ok bool) {
	text, ok = bytes.CutPrefix(text, []byte(start))
	if !ok {
		return nil, nil, false
	}
	end := bytes.IndexByte(text, '"')
	if end < 0 || bytes.IndexByte(text[:end], '\\') >= 0 {
		return nil, nil, false
	}
	return text[:end], text[end+1:], true
}

func kindOf(outer, name []byte) Kind {
	switch string(outer) {
	case "response_item":
		return kindOfResponseItem(name)
	case "event_msg":
		return kindOfEvent(name)
	case "session_meta":
		return KindHead
	case "turn_context":
		return KindSettings
	case "token_usage_record":
		return KindUsage
	case "compacted":
		return KindCompaction
	}
	return KindOther
}

func kindOfResponseItem(name []byte) Kind {
	switch string(name) {
	case "message", "agent_message":
		return KindMessage
	case "reasoning":
		return KindReasoning
	case "additional_tools", "tool_search_output":
		return KindTools
	case "function_call", "custom_tool_call", "local_shell_call", "web_search_call", "tool_search_call":
		return KindCall
	case "function_call_output", "custom_tool_call_output":
		return KindOutput
	}
	return KindOther
}

func kindOfEvent(name []byte) Kind {
	switch string(name) {
	case "token_count":
		return KindUsage
	case "item_completed", "user_message", "agent_message", "exec_command_end", "patch_apply_end", "mcp_tool_call_end", "error":
		return KindItem
	case "task_started", "turn_started":
		return KindTurnStart
	case "task_complete", "turn_complete", "turn_aborted":
		return KindTurnEnd
	case "thread_settings_applied":
		return KindSettings
	case "thread_rolled_back":
		return KindRollback
	}
	return KindOther
}

// partsOf returns a string, or the texts in a list of strings or of content parts.
func partsOf(content gjson.Result) []string {
	if content.IsObject() {
		return []string{content.Get("content").Str}
	}
	var texts []string
	for _, part := range content.ForEach {
		if part.IsObject() {
			part = part.Get("text")
		}
		if part.Type == gjson.String {
			texts = append(texts, part.Str)
		}
	}
	return texts
}

func textOf(content gjson.Result) string { return strings.Join(partsOf(content), "\n") }
