package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/cost"
	"omx/shared/page"
)

// sessionFold is a session's row, which opens into its turns.
type sessionFold struct {
	ID, Title                     string
	Started, Time, Cost, Failures string
	Lanes                         laneChart
	Turns                         []turnFold
}

// turnFold is a turn's row, which opens into its answer and its tool calls.
type turnFold struct {
	Started, Time, Result string
	Prompt, Answer        string
	Failed, Follower      bool // a follower is a subagent or a worker
	Calls                 []entryRow
}

type entryRow struct {
	Time, Kind, Result, Text string
	Failed                   bool
}

// foldSessions sorts the timeline into the sessions, newest first, and returns the entries of none.
func foldSessions(c Content) (folds []sessionFold, others []entryRow) {
	roots := make(map[string]string)
	for _, log := range c.Logs {
		roots[log.Thread] = log.Root
	}
	bySession := make(map[string][]activity.Entry)
	for _, entry := range c.Timeline.Entries {
		if entry.Type == activity.Tool {
			entry.Thread = cmp.Or(entry.Thread, c.Summary.CodexSession)
		}
		if root := roots[entry.Thread]; root != "" {
			bySession[root] = append(bySession[root], entry)
		} else {
			others = append(others, rowOf(entry, time.DateTime))
		}
	}
	if c.Sessions == nil {
		return nil, others
	}
	for _, session := range slices.Backward(c.Sessions.Sessions) {
		folds = append(folds, foldSession(session, bySession[session.ID]))
	}
	return folds, others
}

func foldSession(session cost.SessionRow, entries []activity.Entry) sessionFold {
	fold := sessionFold{
		ID: session.ID, Title: titleOf(session), Started: session.Started.Format(minuteLayout),
		Time: activity.Span(session.ActiveMs), Cost: costOf(session.Sum), Lanes: chartLanes(entries),
	}
	if session.Failures > 0 {
		fold.Failures = page.Count(session.Failures, "failure")
	}
	// A turn's entry comes at its end, after its calls.
	calls, lastTurn := make(map[string][]entryRow), make(map[string]int)
	for _, entry := range entries {
		if entry.Type != activity.Turn {
			calls[entry.Thread] = append(calls[entry.Thread], rowOf(entry, time.TimeOnly))
			continue
		}
		lastTurn[entry.Thread] = len(fold.Turns)
		fold.Turns = append(fold.Turns, turnFold{
			Started: localClock(entry.Key.Millis - entry.DurationMs), Time: activity.Span(entry.DurationMs), Result: resultOf(entry),
			Prompt: cmp.Or(entry.Input, "(no prompt)"), Answer: cmp.Or(entry.Detail, entry.Output),
			Failed: entry.Failed, Follower: entry.Thread != session.ID, Calls: calls[entry.Thread],
		})
		delete(calls, entry.Thread)
	}
	for _, thread := range slices.Sorted(maps.Keys(calls)) {
		if i, ok := lastTurn[thread]; ok { // commands that outlived it
			fold.Turns[i].Calls = append(fold.Turns[i].Calls, calls[thread]...)
		} else {
			fold.Turns = append(fold.Turns, turnFold{Prompt: "(a turn that ends later)", Calls: calls[thread]})
		}
	}
	return fold
}

func rowOf(entry activity.Entry, layout string) entryRow {
	return entryRow{time.UnixMilli(entry.Key.Millis).Format(layout), kindOf(entry), resultOf(entry), textOf(entry), entry.Failed}
}

func localClock(millis int64) string { return time.UnixMilli(millis).Format(minuteLayout) }
