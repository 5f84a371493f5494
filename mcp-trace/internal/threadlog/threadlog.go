// Package threadlog reads one Codex log into turns, tool calls, texts and token counts.
package threadlog

import (
	"cmp"
	"strings"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/history"
	"omx/shared/codex/rollout"
)

// keysPerLine leaves room for all the entries that one line can end.
const keysPerLine = 1024

// Contents is what reading a log found out besides its activity.
type Contents struct {
	Began, Ended int64    // Unix milliseconds
	Damaged      int      // lines
	Turns        []string // ids; older logs have none
}

type thread struct {
	log      *history.Log
	sink     activity.Sink
	contents Contents
	meter    rollout.Meter
	tracker  rollout.Tracker
	now      activity.Key
	turn     *turn
}

type turn struct {
	entry       activity.Entry
	start, last int64 // the times of its first and latest activity
	marked      bool  // the log marks its start and end; older ones have only prompts
}

// Read gives sink what the thread itself did, and not what it copied from the
// thread that it was forked from.
func Read(log *history.Log, records rollout.Records, sink activity.Sink) (contents Contents, problem error) {
	t := &thread{log: log, sink: sink, now: activity.Key{Source: activity.SourceOf(log.Name)}}
	for record, err := range records {
		if err != nil {
			problem = err
			break
		}
		if record.Valid() {
			t.read(record)
		} else {
			t.contents.Damaged++
		}
	}
	t.addActions(t.tracker.Close())
	t.dropTurn()
	t.contents.Began, t.contents.Ended = t.meter.Began.UnixMilli(), t.now.Millis
	return t.contents, problem
}

func (t *thread) read(record *rollout.Record) {
	reading := t.meter.Add(record)
	t.now.Millis, t.now.Offset = max(0, t.meter.Now.UnixMilli()), record.Offset*keysPerLine
	if reading.Copied {
		return
	}
	if reading.Spent.Total > 0 {
		t.spend(reading.Spent)
	}
	change := t.tracker.Add(record)
	t.addActions(change.Ended)
	if change.Item != nil {
		t.addItem(change.Item)
	}
	switch record.Kind {
	case rollout.KindCall, rollout.KindOutput:
		t.touchTurn()
	case rollout.KindCompaction:
		t.emit(activity.Entry{Key: t.nextKey(), Type: activity.Compaction})
	case rollout.KindTurnStart:
		started, _ := record.Turn()
		t.startTurn(started.ID, true)
	case rollout.KindTurnEnd:
		ended, _ := record.Turn()
		t.endTurn(ended)
	}
}

func (t *thread) nextKey() activity.Key {
	t.now.Offset++
	return t.now
}

func (t *thread) spend(tokens rollout.Tokens) {
	if t.turn != nil {
		t.turn.entry.Tokens = t.turn.entry.Tokens.Plus(tokens)
	}
	if t.sink.Usage != nil {
		t.sink.Usage(activity.Usage{Key: t.now, Model: t.meter.Model, Tokens: tokens})
	}
}

func (t *thread) emit(entry activity.Entry) {
	entry.Thread = t.log.Thread
	if t.sink.Entry != nil {
		t.sink.Entry(entry)
	}
}

func (t *thread) say(kind, body string) {
	t.touchTurn()
	if t.sink.Text != nil {
		t.sink.Text(activity.Text{Key: t.nextKey(), Kind: kind, Session: t.log.SessionID(), Body: body})
	}
}

func (t *thread) addActions(actions []*rollout.Action) {
	for _, action := range actions {
		if action.Command != "" {
			t.say("command", action.Command)
		}
		if t.sink.Entry != nil {
			t.emit(entryOf(action, t.nextKey()))
		}
	}
}

func (t *thread) addItem(item *rollout.Item) {
	switch item.Kind {
	case rollout.ItemPrompt:
		if t.turn == nil || !t.turn.marked {
			t.startTurn("", false)
		}
		t.turn.entry.Input = cmp.Or(t.turn.entry.Input, activity.Keep(item.Text))
		t.say("prompt", item.Text)
	case rollout.ItemAnswer:
		if t.turn != nil {
			t.turn.entry.Output = activity.Keep(item.Text)
		}
		t.say("answer", item.Text)
	}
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

func (t *thread) endTurn(ended rollout.Turn) {
	if t.turn == nil {
		return
	}
	t.touchTurn()
	entry := &t.turn.entry
	entry.DurationMs, entry.Detail = ended.Duration.Milliseconds(), activity.Keep(ended.Error)
	entry.Output = cmp.Or(entry.Output, activity.Keep(ended.Answer))
	switch {
	case ended.Aborted:
		t.emitTurn(activity.TurnAborted)
	case ended.Error != "":
		t.emitTurn(activity.TurnFailed)
	default:
		t.emitTurn(activity.TurnComplete)
	}
}

// dropTurn ends a turn for which no end was logged.
func (t *thread) dropTurn() {
	switch {
	case t.turn == nil:
	case !t.turn.marked && t.turn.entry.Output != "":
		t.emitTurn(activity.TurnComplete)
	default:
		t.emitTurn(activity.TurnUnfinished)
	}
}

func (t *thread) emitTurn(how string) {
	entry := t.turn.entry
	entry.Type, entry.TurnType = activity.Turn, how
	entry.Failed = how == activity.TurnAborted || how == activity.TurnFailed
	entry.DurationMs = cmp.Or(entry.DurationMs, t.turn.last-t.turn.start)
	entry.Key = t.nextKey()
	entry.Key.Millis = t.turn.last
	t.turn = nil
	t.emit(entry)
}
