package trace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/omxlog"
	"omx/shared/codex/rollout"
	"omx/shared/eventlog"
	"omx/shared/jsondoc"
)

// Summary adds up the activity in a scope.
type Summary struct {
	Turns    TurnTotals            `json:"turns"`
	Modes    map[string]ModeTotals `json:"modes"`
	Metrics  *jsondoc.Object       `json:"metrics"`
	Tokens   TokenTotals           `json:"tokens"`
	Tools    ToolTotals            `json:"tools"`
	Commands []CommandCost         `json:"costliestCommands"`
	// CodexSession is Codex's id of the session in scope, which may have been named by upstream's.
	CodexSession string `json:"-"`
	history.Sources
}

// TurnTotals has upstream's keys. The duration runs from the first turn to the last.
type TurnTotals struct {
	Total             int            `json:"total"`
	ByType            map[string]int `json:"byType"`
	FirstAt           *string        `json:"firstAt"`
	LastAt            *string        `json:"lastAt"`
	DurationMs        int64          `json:"durationMs"`
	DurationFormatted string         `json:"durationFormatted"`
}

// ModeTotals counts a mode that has not ended up to the latest activity.
type ModeTotals struct {
	Starts     int   `json:"starts"`
	Ends       int   `json:"ends"`
	DurationMs int64 `json:"durationMs"`
}

// TokenTotals splits tokens by model and by UTC day.
type TokenTotals struct {
	rollout.Tokens
	ByModel     map[string]rollout.Tokens `json:"byModel"`
	ByDay       map[string]rollout.Tokens `json:"byDay"`
	OmittedDays int                       `json:"omittedDays,omitzero"`
}

// ToolTotals counts tool calls.
type ToolTotals struct {
	Calls
	ByName       map[string]Calls `json:"byName"`
	OmittedNames int              `json:"omittedNames,omitzero"`
}

// Calls is a number of calls, and how many of them failed.
type Calls struct {
	Calls    int `json:"calls"`
	Failures int `json:"failures"`
}

// CommandCost is what all runs of one command printed, in estimated tokens.
type CommandCost struct {
	Command      string `json:"command"`
	Runs         int    `json:"runs"`
	OutputTokens int64  `json:"outputTokens"`
}

// Summarize adds up the activity in scope.
func Summarize(ctx context.Context, scope history.Scope) (*Summary, error) {
	s, err := open(scope)
	if err != nil {
		return nil, err
	}
	defer s.close()
	totals := newTally()
	sources, err := s.run(ctx, totals.collector())
	if err != nil {
		return nil, err
	}
	return totals.summary(s, sources), nil
}

// Report returns the summary and the newest entries, from one pass over the logs.
// The timeline also has as many turns from before those.
func Report(ctx context.Context, scope history.Scope, entries int) (*Summary, *Timeline, error) {
	s, err := open(scope)
	if err != nil {
		return nil, nil, err
	}
	defer s.close()
	totals, picker := newTally(), newPicker(All, entries, nil)
	turns := newPicker(Turns, entries, nil)
	count, pick, pickTurn := totals.collector(), picker.collector(), turns.collector()
	sources, err := s.run(ctx, collector{
		Sink:     activity.Sink{Usage: count.Usage, Entry: func(e activity.Entry) { count.Entry(e); pick.Entry(e); pickTurn.Entry(e) }},
		turnLine: func(line omxlog.TurnLine) { count.turnLine(line); pick.turnLine(line) },
	})
	if err != nil {
		return nil, nil, err
	}
	timeline, err := picker.timeline(s, sources, false)
	if err != nil {
		return nil, nil, err
	}
	var earlier []activity.Entry
	for _, turn := range turns.entries.sorted() {
		if turn.Key.Compare(timeline.Entries[0].Key) < 0 {
			earlier = append(earlier, turn.Presented())
		}
	}
	timeline.Entries = append(earlier, timeline.Entries...)
	timeline.EntryCount = len(timeline.Entries)
	return totals.summary(s, sources), timeline, nil
}

// Shorten keeps the newest days and the most used tools, so that a reply stays small.
func (s *Summary) Shorten() {
	const keep = 25
	days := slices.Sorted(maps.Keys(s.Tokens.ByDay))
	for _, day := range days[:max(0, len(days)-keep)] {
		delete(s.Tokens.ByDay, day)
		s.Tokens.OmittedDays++
	}
	names := s.Tools.Ranked()
	for _, name := range names[min(keep, len(names)):] {
		delete(s.Tools.ByName, name)
		s.Tools.OmittedNames++
	}
}

// Ranked returns the tools' names, the most used first.
func (t ToolTotals) Ranked() []string {
	return slices.SortedFunc(maps.Keys(t.ByName), func(a, b string) int {
		return cmp.Or(cmp.Compare(t.ByName[b].Calls, t.ByName[a].Calls), cmp.Compare(a, b))
	})
}

func (t *TurnTotals) setSpan(first, last int64) {
	t.DurationFormatted = "N/A"
	if t.Total == 0 {
		return
	}
	t.FirstAt, t.LastAt = new(eventlog.FormatTime(time.UnixMilli(first))), new(eventlog.FormatTime(time.UnixMilli(last)))
	t.DurationMs = last - first
	if t.DurationMs > 0 {
		t.DurationFormatted = activity.Span(t.DurationMs)
	}
}
