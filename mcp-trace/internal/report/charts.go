package report

import (
	"maps"
	"slices"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/trace"
	"omx/shared/codex/rollout"
)

// maxBars is how many days or turns the token chart shows.
const maxBars = 120

// Sizes and places are percentages of the chart.

type bar struct {
	Title                 string
	Output, Fresh, Cached float64
}

type tokenChart struct {
	Unit        string // what one bar is
	Top         string
	First, Last string
	Bars        []bar
}

// chartTokens draws a bar for each day or, with few days, for each turn.
func chartTokens(summary *trace.Summary, entries []activity.Entry) tokenChart {
	chart := tokenChart{Unit: "day"}
	labels := slices.Sorted(maps.Keys(summary.Tokens.ByDay))
	var values []rollout.Tokens
	for _, day := range labels {
		values = append(values, summary.Tokens.ByDay[day])
	}
	if len(labels) < 4 {
		chart.Unit, labels, values = "turn", nil, nil
		for _, entry := range entries {
			if entry.Tokens.Total > 0 {
				labels, values = append(labels, clock(entry.Key.Millis)), append(values, entry.Tokens)
			}
		}
	}
	if len(values) == 0 {
		return chart
	}
	skip := max(0, len(values)-maxBars)
	labels, values = labels[skip:], values[skip:]
	top := int64(1)
	for _, tokens := range values {
		top = max(top, tokens.Total)
	}
	chart.Top, chart.First, chart.Last = number(top), labels[0], labels[len(labels)-1]
	for i, t := range values {
		chart.Bars = append(chart.Bars, bar{
			Title:  labels[i] + ": " + number(t.Input) + " input (" + number(t.Cached) + " cached), " + number(t.Output) + " output",
			Output: percent(t.Output, top), Fresh: percent(t.Input-t.Cached, top), Cached: percent(t.Cached, top),
		})
	}
	return chart
}

type mark struct {
	Title       string
	Left, Width float64
}

type lane struct {
	Name  string
	Marks []mark
}

type laneChart struct {
	First, Last string
	Lanes       []lane
}

// chartLanes places entries, which are oldest first, on one time axis.
func chartLanes(entries []activity.Entry) laneChart {
	if len(entries) == 0 {
		return laneChart{}
	}
	first, last := entries[0].Key.Millis, entries[len(entries)-1].Key.Millis
	for _, entry := range entries {
		first = min(first, entry.Key.Millis-entry.DurationMs)
	}
	turns, tools, modes, failures := lane{Name: "turns"}, lane{Name: "tools"}, lane{Name: "modes"}, lane{Name: "failures"}
	place := func(l *lane, title string, start, end int64) {
		span := max(last-first, 1)
		l.Marks = append(l.Marks, mark{title, percent(start-first, span), percent(end-start, span)})
	}
	for _, entry := range entries {
		title, end := kindOf(entry)+": "+textOf(entry), entry.Key.Millis
		switch entry.Type {
		case activity.Turn:
			place(&turns, title, end-entry.DurationMs, end)
		case activity.Tool:
			place(&tools, title, end, end)
		}
		if entry.Failed {
			place(&failures, title, end, end)
		}
	}
	for _, span := range trace.ModeSpans(entries, last) {
		place(&modes, span.Mode, span.Start, span.End)
	}
	return laneChart{clock(first), clock(last), []lane{turns, tools, modes, failures}}
}

func percent(part, whole int64) float64 { return float64(max(part, 0)*10_000/whole) / 100 }
