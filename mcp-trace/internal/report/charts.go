package report

import (
	"fmt"
	"slices"
	"time"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/cost"
	"omx/mcp-trace/internal/trace"
	"omx/shared/page"
)

// maxBars is how many days the chart shows.
const maxBars = 120

// Sizes and places are percentages of the chart.

type bar struct {
	Title  string
	Height float64
}

type dayChart struct {
	Top         string
	First, Last string
	Bars        []bar
}

// chartDays draws a bar for each day, idle ones too: its cost or, where no model has a price, its tokens.
func chartDays(days *cost.Cost) (chart dayChart) {
	if len(days.Rows) < 2 {
		return chart
	}
	size := func(sum cost.Sum) int64 { return int64(sum.Dollars() * 1e6) }
	label := costOf
	if days.Total.Dollars() == 0 {
		size = func(sum cost.Sum) int64 { return sum.Tokens }
		label = func(sum cost.Sum) string { return short(sum.Tokens) + " tokens" }
	}
	last, _ := time.Parse(time.DateOnly, days.Rows[len(days.Rows)-1].Key) // a day's key is a date
	byDay := make(map[string]cost.Sum)
	for _, row := range days.Rows {
		byDay[row.Key] = row.Sum
	}
	var shown []string
	var top cost.Sum
	for back := maxBars - 1; back >= 0; back-- {
		day := last.AddDate(0, 0, -back).Format(time.DateOnly)
		if day >= days.Rows[0].Key {
			shown = append(shown, day)
		}
		if size(byDay[day]) > size(top) {
			top = byDay[day]
		}
	}
	chart.Top, chart.First, chart.Last = label(top), shown[0], shown[len(shown)-1]
	for _, day := range shown {
		title := fmt.Sprintf("%s: %s, %s tokens", day, costOf(byDay[day]), short(byDay[day].Tokens))
		chart.Bars = append(chart.Bars, bar{title, percent(size(byDay[day]), max(1, size(top)))})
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
		title, end := kindOf(entry)+": "+page.Line(textOf(entry), 80), entry.Key.Millis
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
	lanes := []lane{turns, tools, modes, failures}
	return laneChart{localClock(first), localClock(last), slices.DeleteFunc(lanes, func(l lane) bool { return len(l.Marks) == 0 })}
}

func percent(part, whole int64) float64 { return float64(max(part, 0)*10_000/whole) / 100 }
