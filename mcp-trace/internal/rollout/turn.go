package rollout

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"omx/mcp-trace/internal/activity"
)

type turn struct {
	entry       activity.Entry
	start, last int64 // the times of its first and latest activity
	marked      bool  // the log marks its start and end; older ones have only prompts
}

func (t *thread) startTurn(id string, marked bool) {
	t.dropTurn()
	t.turn = &turn{start: t.now.Millis, last: t.now.Millis, marked: marked}
	if id != "" {
		t.contents.Turns = append(t.contents.Turns, strings.Clone(id))
	}
}

func (t *thread) touchTurn() {
	if t.turn != nil {
		t.turn.last = t.now.Millis
	}
}

func (t *thread) prompt(text string) {
	if t.turn == nil || !t.turn.marked {
		t.startTurn("", false)
	}
	if t.turn.entry.Input == "" {
		t.turn.entry.Input = activity.Keep(text)
	}
	t.say("prompt", text)
}

func (t *thread) answer(text string) {
	if t.turn != nil {
		t.turn.entry.Output = activity.Keep(text)
	}
	t.say("answer", text)
}

func (t *thread) completeTurn(event gjson.Result) {
	if t.turn == nil {
		return
	}
	t.turn.entry.DurationMs = event.Get("duration_ms").Int()
	if t.turn.entry.Output == "" {
		t.turn.entry.Output = activity.Keep(event.Get("last_agent_message").Str)
	}
	if failure := event.Get("error"); failure.Type != gjson.Null {
		t.turn.entry.Detail = activity.Keep(cmp.Or(failure.Get("message").Str, failure.String()))
		t.endTurn(activity.TurnFailed)
		return
	}
	t.endTurn(activity.TurnComplete)
}

// endTurn ends the turn at the current line.
func (t *thread) endTurn(how string) {
	t.touchTurn()
	t.emitTurn(how)
}

// dropTurn ends a turn for which no end was logged.
func (t *thread) dropTurn() {
	if t.turn != nil && !t.turn.marked && t.turn.entry.Output != "" {
		t.emitTurn(activity.TurnComplete)
	} else {
		t.emitTurn(activity.TurnUnfinished)
	}
}

func (t *thread) emitTurn(how string) {
	if len(t.calls) > 0 {
		for _, id := range slices.Sorted(maps.Keys(t.calls)) {
			t.emit(t.calls[id])
		}
		clear(t.calls)
	}
	if t.turn == nil {
		return
	}
	entry := t.turn.entry
	entry.Type, entry.TurnType = activity.Turn, how
	entry.Failed = how == activity.TurnAborted || how == activity.TurnFailed
	entry.DurationMs = cmp.Or(entry.DurationMs, t.turn.last-t.turn.start)
	entry.Key = t.now
	entry.Key.Millis = t.turn.last
	t.turn = nil
	t.emit(entry)
}
