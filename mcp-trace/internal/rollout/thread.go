package rollout

import (
	"strings"

	"github.com/tidwall/gjson"

	"omx/mcp-trace/internal/activity"
)

// thread is the state of reading one log.
type thread struct {
	head     Head
	sink     activity.Sink
	contents Contents

	clock     activity.Clock
	now       activity.Key // of the current line
	begun     bool         // the first session_meta has been read
	paginated bool         // messages and tool calls are item_completed events
	model     string
	ancestry  ancestry
	meter     meter
	turn      *turn
	calls     map[string]activity.Entry // those of older logs that wait for their output
}

func (t *thread) read(record envelope) {
	previous := t.now.Millis
	if millis, ok := t.clock.Millis(record.timestamp); ok {
		t.now.Millis = millis
	}
	if record.kind == "response_item" && t.paginated && (t.meter.known || !t.ancestry.forked) {
		t.touchTurn()
		return // the bulk of a log, and all of it is in the events too
	}
	payload := gjson.Parse(record.payload)
	if record.kind == "session_meta" {
		t.readMeta(payload)
		return
	}
	var kind string
	if record.kind == "event_msg" || record.kind == "response_item" {
		if kind, _, _ = cutString(payload.Raw, `{"type":"`); kind == "" {
			kind = payload.Get("type").Str
		}
	}
	copied := t.ancestry.isCopy(record.ordinal, kind, payload, previous, t.now.Millis)
	switch {
	case record.kind == "turn_context":
		t.setModel(payload.Get("model").Str)
	case kind == "thread_settings_applied":
		t.setModel(payload.Get("thread_settings.model").Str)
	case record.kind == "token_usage_record":
		t.spend(t.meter.record(payload), copied)
	case kind == "token_count":
		t.spend(t.meter.count(payload, t.ancestry.forked), copied)
	case copied:
	case record.kind == "compacted":
		t.emit(activity.Entry{Type: activity.Compaction})
	case record.kind == "event_msg":
		t.readEvent(kind, payload)
	case record.kind == "response_item":
		t.readResponse(kind, payload, record.bare)
	}
}

func (t *thread) readMeta(meta gjson.Result) {
	if t.begun {
		t.ancestry.copying = t.ancestry.copying || meta.Get("id").Str != t.head.Thread
		return
	}
	t.begun = true
	t.paginated = meta.Get("history_mode").Str == "paginated"
	t.ancestry = ancestry{
		thread:   t.head.Thread,
		began:    t.now.Millis,
		forked:   meta.Get("forked_from_id").Str != "",
		firstOwn: meta.Get("subagent_history_start_ordinal").Int(),
	}
	if began, ok := activity.Millis(meta.Get("timestamp").Str); ok {
		t.ancestry.began = began
	}
	t.meter.mayRepeatParent = t.paginated && t.ancestry.forked
}

func (t *thread) readEvent(kind string, event gjson.Result) {
	switch kind {
	case "task_started", "turn_started":
		t.startTurn(event.Get("turn_id").Str, true)
	case "task_complete", "turn_complete":
		t.completeTurn(event)
	case "turn_aborted":
		t.endTurn(activity.TurnAborted)
	case "item_completed":
		t.readItem(event.Get("item"))
	case "user_message":
		t.prompt(event.Get("message").Str)
	case "agent_message":
		t.answer(event.Get("message").Str)
	case "mcp_tool_call_end":
		if event.Get("result.Err").Exists() || event.Get("result.Ok.isError").Bool() {
			t.failCall(event.Get("call_id").Str)
		}
	}
}

func (t *thread) setModel(model string) {
	if model != "" && model != t.model {
		t.model = strings.Clone(model)
	}
}

func (t *thread) spend(tokens activity.Tokens, copied bool) {
	if copied || tokens == (activity.Tokens{}) {
		return
	}
	if t.turn != nil {
		t.turn.entry.Tokens = t.turn.entry.Tokens.Plus(tokens)
	}
	if t.sink.Usage != nil {
		t.sink.Usage(activity.Usage{Key: t.now, Model: t.model, Tokens: tokens})
	}
}

func (t *thread) emit(entry activity.Entry) {
	if entry.Key == (activity.Key{}) {
		entry.Key = t.now
	}
	entry.Thread = t.head.Thread
	if t.sink.Entry != nil {
		t.sink.Entry(entry)
	}
}

func (t *thread) say(kind, body string) {
	t.touchTurn()
	if t.sink.Text != nil {
		t.sink.Text(activity.Text{Key: t.now, Kind: kind, Session: t.head.SessionID(), Body: body})
	}
}
