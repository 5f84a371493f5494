package trace

import (
	"cmp"
	"context"
	"slices"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/omxlog"
	"omx/shared/page"
)

// MaxEntries is the most that one timeline holds.
const MaxEntries = 10_000

// fitsBudget is more entries than the default budget can hold.
const fitsBudget = 150

// Filter picks kinds of entry.
type Filter string

// The filters.
const (
	All      Filter = "all"
	Turns    Filter = "turns"
	Modes    Filter = "modes"
	Tools    Filter = "tools"
	Failures Filter = "failures"
	Events   Filter = "events"
)

func (f Filter) takes(entry *activity.Entry) bool {
	switch f {
	case Turns:
		return entry.Type == activity.Turn
	case Modes:
		return entry.IsMode()
	case Tools:
		return entry.Type == activity.Tool
	case Failures:
		return entry.Failed
	case Events:
		return entry.Type == activity.Event || entry.Type == activity.Compaction
	default:
		return true
	}
}

// Timeline is the newest entries, oldest first.
type Timeline struct {
	EntryCount     int              `json:"entryCount"`
	TotalAvailable int              `json:"totalAvailable"`
	Filter         Filter           `json:"filter"`
	Cursor         string           `json:"cursor,omitempty"` // leads to older entries
	Entries        []activity.Entry `json:"timeline"`
	history.Sources
}

// ReadTimeline returns the last entries before cursor or, if last is 0, as many as fit a reply.
func ReadTimeline(ctx context.Context, scope history.Scope, filter Filter, last int, cursor string) (*Timeline, error) {
	before, err := parseCursor(cursor)
	if err != nil {
		return nil, err
	}
	s, err := open(scope)
	if err != nil {
		return nil, err
	}
	defer s.close()
	picker := newPicker(filter, min(cmp.Or(last, fitsBudget), MaxEntries), before)
	sources, err := s.run(ctx, picker.collector())
	if err != nil {
		return nil, err
	}
	return picker.timeline(s, sources, last == 0)
}

// picker chooses a timeline's entries. Upstream's turns are chosen by time alone,
// and only the winners are parsed.
type picker struct {
	filter  Filter
	entries newest[activity.Entry]
	turns   newest[omxlog.TurnRef]
}

func newPicker(filter Filter, limit int, before *activity.Key) *picker {
	return &picker{
		filter:  filter,
		entries: newest[activity.Entry]{limit: limit, before: before, keyOf: func(e *activity.Entry) activity.Key { return e.Key }},
		turns:   newest[omxlog.TurnRef]{limit: limit, before: before, keyOf: func(r *omxlog.TurnRef) activity.Key { return r.Key }},
	}
}

func (p *picker) collector() collector {
	c := collector{Sink: activity.Sink{Entry: func(entry activity.Entry) {
		if p.filter.takes(&entry) && p.entries.wants(entry.Key) {
			p.entries.add(entry)
		}
	}}}
	if p.filter.takes(&activity.Entry{Type: activity.Turn}) {
		c.turnLine = func(line omxlog.TurnLine) {
			if p.turns.wants(line.Key) {
				p.turns.add(line.TurnRef)
			}
		}
	}
	return c
}

func (p *picker) timeline(s *scan, sources history.Sources, fitBudget bool) (*Timeline, error) {
	if err := omxlog.LoadTurns(s.data, p.turns.sorted(), p.entries.add); err != nil {
		return nil, err
	}
	entries := p.entries.sorted()
	for i, entry := range entries {
		entries[i] = entry.Presented()
		if entry.Type == activity.Tool && entry.Thread == s.Session {
			entries[i].Thread = "" // the reply names the session once
		}
	}
	if fitBudget {
		slices.Reverse(entries)
		entries = page.Fit(entries, page.ListBudget-500)
		slices.Reverse(entries)
	}
	timeline := &Timeline{
		EntryCount: len(entries), TotalAvailable: p.entries.total + p.turns.total,
		Filter: p.filter, Entries: entries, Sources: sources,
	}
	if len(entries) < p.entries.older+p.turns.older {
		timeline.Cursor = formatCursor(entries[0].Key)
	}
	return timeline, nil
}
