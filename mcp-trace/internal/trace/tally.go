package trace

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/omxlog"
	"omx/shared/codex/rollout"
)

const (
	shownCommands = 10
	// maxCommands bounds memory. At this many different commands, the cheaper
	// half is forgotten.
	maxCommands = 20_000
	dayMillis   = 24 * 60 * 60 * 1000
)

// tally adds activity up as it is read.
type tally struct {
	turns               map[string]*int
	firstTurn, lastTurn int64
	latest              int64
	modes               []activity.Entry
	byModel             map[string]rollout.Tokens
	byDay               map[int64]rollout.Tokens
	tools               map[string]Calls
	commands            map[string]CommandCost
}

func newTally() *tally {
	return &tally{
		turns: make(map[string]*int), byModel: make(map[string]rollout.Tokens), byDay: make(map[int64]rollout.Tokens),
		tools: make(map[string]Calls), commands: make(map[string]CommandCost),
	}
}

func (t *tally) collector() collector {
	return collector{
		Sink:     activity.Sink{Entry: t.addEntry, Usage: t.addUsage},
		turnLine: func(line omxlog.TurnLine) { t.addTurn(line.Type(), line.Key.Millis) },
	}
}

func (t *tally) addEntry(entry activity.Entry) {
	t.latest = max(t.latest, entry.Key.Millis)
	switch entry.Type {
	case activity.Turn:
		t.addTurn(entry.TurnType, entry.Key.Millis)
	case activity.Tool:
		t.addCall(&entry)
	case activity.ModeStart, activity.ModeEnd:
		t.modes = append(t.modes, entry)
	}
}

func (t *tally) addTurn(kind string, millis int64) {
	if len(t.turns) == 0 || millis < t.firstTurn {
		t.firstTurn = millis
	}
	t.lastTurn = max(t.lastTurn, millis)
	count := t.turns[kind]
	if count == nil {
		kind = activity.Keep(kind) // or the map would keep its whole line
		count = cmp.Or(t.turns[kind], new(0))
		t.turns[kind] = count
	}
	*count++
}

func (t *tally) addCall(call *activity.Entry) {
	calls := t.tools[call.Tool]
	calls.Calls++
	if call.Failed {
		calls.Failures++
	}
	t.tools[call.Tool] = calls
	if call.Tool != rollout.ToolShell || call.OutputTokens == 0 {
		return
	}
	cost := t.commands[call.Detail]
	t.commands[call.Detail] = CommandCost{call.Detail, cost.Runs + 1, cost.OutputTokens + call.OutputTokens}
	if len(t.commands) >= maxCommands {
		for _, cheap := range t.rankedCommands()[maxCommands/2:] {
			delete(t.commands, cheap.Command)
		}
	}
}

func (t *tally) addUsage(usage activity.Usage) {
	model, day := cmp.Or(usage.Model, "unknown"), usage.Key.Millis/dayMillis
	t.byModel[model] = t.byModel[model].Plus(usage.Tokens)
	t.byDay[day] = t.byDay[day].Plus(usage.Tokens)
}

func (t *tally) rankedCommands() []CommandCost {
	return slices.SortedFunc(maps.Values(t.commands), func(a, b CommandCost) int {
		return cmp.Or(cmp.Compare(b.OutputTokens, a.OutputTokens), cmp.Compare(a.Command, b.Command))
	})
}

func (t *tally) summary(s *scan, sources history.Sources) *Summary {
	summary := &Summary{
		Turns:   TurnTotals{ByType: make(map[string]int)},
		Modes:   make(map[string]ModeTotals),
		Metrics: omxlog.Metrics(s.data),
		Tokens:  TokenTotals{ByModel: t.byModel, ByDay: make(map[string]rollout.Tokens)},
		Tools:   ToolTotals{ByName: t.tools},
		Sources: sources,

		CodexSession: s.Session,
	}
	for kind, count := range t.turns {
		summary.Turns.ByType[kind] = *count
		summary.Turns.Total += *count
	}
	summary.Turns.setSpan(t.firstTurn, t.lastTurn)
	for day, tokens := range t.byDay {
		summary.Tokens.ByDay[time.UnixMilli(day*dayMillis).UTC().Format(time.DateOnly)] = tokens
		summary.Tokens.Tokens = summary.Tokens.Plus(tokens)
	}
	for _, calls := range t.tools {
		summary.Tools.Calls = Calls{summary.Tools.Calls.Calls + calls.Calls, summary.Tools.Failures + calls.Failures}
	}
	for _, cost := range t.rankedCommands()[:min(shownCommands, len(t.commands))] {
		cost.Command = activity.Preview(cost.Command)
		summary.Commands = append(summary.Commands, cost)
	}
	t.addModes(summary.Modes)
	return summary
}

func (t *tally) addModes(modes map[string]ModeTotals) {
	slices.SortFunc(t.modes, func(a, b activity.Entry) int { return a.Key.Compare(b.Key) })
	for _, entry := range t.modes {
		totals := modes[entry.Mode]
		if entry.Type == activity.ModeStart {
			totals.Starts++
		} else {
			totals.Ends++
		}
		modes[entry.Mode] = totals
	}
	for _, span := range ModeSpans(t.modes, max(t.latest, t.lastTurn)) {
		totals := modes[span.Mode]
		totals.DurationMs += span.End - span.Start
		modes[span.Mode] = totals
	}
}

// ModeSpan is one run of a mode, in Unix milliseconds.
type ModeSpan struct {
	Mode       string
	Start, End int64
}

// ModeSpans pairs the starts and ends among entries, which are oldest first. A
// mode that is still active runs until latest.
func ModeSpans(entries []activity.Entry, latest int64) []ModeSpan {
	var spans []ModeSpan
	running := make(map[string]int) // by the path of the mode's file
	for _, entry := range entries {
		if entry.Type != activity.ModeStart && entry.Type != activity.ModeEnd {
			continue
		}
		if i, ok := running[entry.Path]; ok {
			spans[i].End = entry.Key.Millis
			delete(running, entry.Path)
		}
		if entry.Type == activity.ModeStart {
			span := ModeSpan{entry.Mode, entry.Key.Millis, entry.Key.Millis}
			if *entry.Active {
				span.End = latest
			}
			running[entry.Path] = len(spans)
			spans = append(spans, span)
		}
	}
	return spans
}
